"""Whatever is uploaded, the answer is a score or an InputError."""

import math
import random

import pytest

from scoring.data.errors import InputError
from tests.scoring.tasks import test_forms, test_lists
from tests.scoring.tasks.folders import rating_folder, sampled_folder, submit, topn_folder

TOKENS = [
    *(b",", b"\n", b'"', b" ", b";", b":", b"\t", b"\r", b"\0", b"\xff", b"[", b"]", b"0", b"-", b".", b"e"),
    *(b"nan", b"1e308", b"9" * 25, b"007", b"user", b"items", b"rank", b"Q0", b"12:\n", b",,", "٣".encode()),
]
SAMPLED = "user,item,score\n1,12,3\n1,30,2\n1,50,1\n2,12,0\n2,30,0.5\n2,45,-1\n"


def mutated(rng, data):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, lines = rng.randrange(len(data) + 1), data.splitlines(keepends=True) or [b""]
        token = rng.choice(TOKENS)
        data = rng.choice(
            [
                data[:at] + token + data[at:],
                data[:at] + token + data[at + rng.randrange(4) :],
                data[:at],
                data + rng.choice(lines),
                b"".join(rng.sample(lines, rng.randint(1, len(lines)))),
                data.replace(rng.choice(TOKENS[:7]), token),
            ]
        )
    return data


def fuzz(folder, samples, seed, rounds):
    rng = random.Random(seed)
    samples = [sample.encode() for sample in samples if isinstance(sample, str)]
    scored = 0
    for _ in range(rounds):
        data = mutated(rng, rng.choice(samples))
        try:
            predictions = submit(folder, data)
        except InputError as error:
            assert 0 < len(str(error)) < 600, data
        except BaseException as error:
            error.add_note(repr(data))
            raise
        else:
            scored += 1
            assert len(predictions.digest) == 64
            assert all(map(math.isfinite, folder.score(predictions, "quiz").values())), data
    return scored


CASES = {
    "rating": (rating_folder, [*test_forms.FORMS.values(), *test_forms.ONE_COLUMN.values()]),
    "kept ids": (lambda root: rating_folder(root, items={7: "007"}), test_forms.FORMS.values()),
    "sampled": (sampled_folder, [SAMPLED, SAMPLED.replace("score", "rank")]),
    "topn": (topn_folder, test_lists.FORMS.values()),
}


@pytest.mark.parametrize("case", CASES)
def test_a_damaged_submission_is_scored_or_refused(tmp_path, case):
    make, samples = CASES[case]
    assert 0 < fuzz(make(tmp_path), samples, seed=1, rounds=150) < 150
