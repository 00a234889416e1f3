"""A faulty submission of pairs is refused with the count, the first few lines and the likely cause."""

import gzip

import pytest

from scoring.data.errors import InputError
from scoring.folder.split_folder import submission_limit
from tests.scoring.tasks.folders import (
    PROBE,
    QUIZ,
    ROWS,
    TEST,
    VALUES,
    csv,
    rating_folder,
    refusal,
    sampled_folder,
    submit,
)
from tests.scoring.tasks.test_forms import CLEAN, HEADER, zipped

FAULTS = {
    "missing": (
        csv(HEADER, ROWS[1:3] + ROWS[4:]),
        "2 pairs of qualifying.csv are missing: user 1, item 12 (its line 2); user 2, item 45 (its line 5). "
        "Were users or items with no training row dropped",
    ),
    "repeated": (
        csv(HEADER, ROWS + ROWS[1:3]),
        "line 8: user 1, item 30 is on line 3 too (2 such rows; next on line 9). Give each pair once",
    ),
    "repeated in place of another": (
        csv(HEADER, [*ROWS[:5], ROWS[0]]),
        "line 7: user 1, item 12 is on line 2 too. Give",
    ),
    "unknown": (
        CLEAN + "77,1203,3\n",
        "line 8: user 77, item 1203 is not in qualifying.csv. Predict only the pairs of qualifying.csv",
    ),
    "known ids in an unknown pair": (CLEAN.replace("3,7,", "3,45,"), "line 6: user 3, item 45 is not in"),
    "an id that would wrap around": (CLEAN.replace("3,7,", "4294967299,7,"), "line 6: user 4294967299, item"),
    "a negative id": (CLEAN.replace("3,7,", "-3,7,"), "line 6: user -3, item 7 is not in"),
    "a fraction for an id": (CLEAN.replace("3,7,", "3,7.5,"), "line 6: user 3, item 7.5 is not in"),
    "no id": (
        CLEAN.replace("3,7,", "3,,"),
        "line 6: user 3, item (empty) is not in qualifying.csv. Every row",
    ),
    "lines count blank rows": (CLEAN.replace("\n3,7,", "\n\n\n3,8,"), "line 8: user 3, item 8"),
    "NaN": (
        CLEAN.replace("2.0", "NaN").replace("5.0", "nan"),
        "line 3: the prediction for user 1, item 30 is 'nan', which is not a number (2 such rows; next on "
        "line 6). Models often give NaN",
    ),
    "infinity": (CLEAN.replace("2.0", "-inf"), "line 3: the prediction for user 1, item 30 is '-inf', which"),
    "overflow": (CLEAN.replace("2.0", "1e999"), "which is not finite. Did the model diverge"),
    "text": (
        CLEAN.replace("2.0", "tensor(2.)"),
        "line 3: the prediction for user 1, item 30 is 'tensor(2.)'",
    ),
    "empty": (CLEAN.replace("2.0", ""), "line 3: the prediction for user 1, item 30 is empty. A merge"),
    "far above": (
        CLEAN.replace("2.0", "45.01"),
        "line 3: the prediction 45.01 is more than 10 widths outside the rating scale of 1 to 5",
    ),
    "far below": (CLEAN.replace("2.0", "-39.01"), "line 3: the prediction -39.01 is more than 10 widths"),
    "swapped": (
        csv(HEADER, [(item, user, value) for user, item, value in ROWS]),
        "line 2: user 12, item 1 is not in qualifying.csv (6 such rows; next on lines 3, 4, 5). "
        "Are the user and item columns swapped?",
    ),
    "made for probe": (
        csv(HEADER, PROBE),
        "line 2: user 1, item 45 is not in qualifying.csv (4 such rows; next on lines 3, 4, 5). "
        "Were these predictions made for probe.csv?",
    ),
    "other ids": (csv(HEADER, [(u + 100, i, p) for u, i, p in ROWS]), "Were they made for another split"),
    "cut between lines": (csv(HEADER, ROWS[:4]), "(its line 7). Was the file cut off?"),
    "cut in a number": (CLEAN[: CLEAN.index("3.25") + 3], "The file stops at line 4. Was the file cut off?"),
    "cut in an id": (
        CLEAN[: CLEAN.index("2,45") + 3],
        "line 5: the prediction for user 2, item 4 is empty. Was",
    ),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-12], "cut off"),
    "two files in a zip": (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "b.csv"),
    "too few values": (
        csv("", zip(VALUES[1:])),
        "has 5 predictions and no ids, but qualifying.csv has 6 rows",
    ),
    "too many values": (csv("", zip([*VALUES, 3])), "has 7 predictions and no ids"),
    "values for probe": (csv("", zip(VALUES[:4])), "Were these predictions made for probe.csv?"),
    "reordered values": (csv(",0", zip([0, 2, 1, 3, 4, 5], VALUES, strict=True)), "line 4: row number 1 is"),
    "a short block": (
        "7:\n5\n12:\n4.5\n30:\n2\n3.5\n3\n45:\n1\n",
        "line 4: the block of item 12 has 1 prediction, but qualifying.csv has 2 for it (2 such blocks)",
    ),
    "an unknown block": ("7:\n5\n13:\n4.5\n3\n", "line 4: item 13 is not in qualifying.csv (2 such rows"),
    "blocks for probe": ("12:\n1\n2\n30:\n4\n45:\n3\n", "Were these predictions made for probe.csv?"),
    "qualifying itself": (
        csv("user,item,time", [(u, i, "2020-01-31") for u, i, _ in ROWS]),
        "no column of pred",
    ),
    "two candidates": (csv("user,item,a,b", [(*row, 3) for row in ROWS]), "could be in 'a' or 'b'"),
    "a rating and another": (csv("user,item,rating,svd", [(*row, 3) for row in ROWS]), "'rating' or 'svd'"),
    "no item column": (csv("user,prediction", [(u, p) for u, _, p in ROWS]), "there is no item column"),
    "ranks": (csv("user,item,rank", ROWS), "asks for predicted ratings, not ranks"),
    "only a header": (HEADER + "\n", "no rows"),
    "nothing": ("", "empty"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return rating_folder(tmp_path_factory.mktemp("rating"))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(folder, fault):
    content, message = FAULTS[fault]
    assert message in refusal(folder, content)


def test_no_refusal_offers_a_flag_that_a_participant_does_not_have(folder):
    assert [fault for fault, (content, _) in FAULTS.items() if " --" in refusal(folder, content)] == []


def test_a_refusal_is_the_same_whether_the_faulty_row_is_quiz_or_test(folder, tmp_path):
    twin = rating_folder(tmp_path, quiz=TEST, test=QUIZ)
    for content, _ in FAULTS.values():
        assert refusal(twin, content) == refusal(folder, content)


def test_predictions_for_qualifying_are_told_apart_on_probe(folder):
    assert refusal(folder, CLEAN, "probe").endswith("Were these predictions made for qualifying.csv?")


def test_sampled_predictions_for_probe_are_told_apart(tmp_path):
    message = refusal(sampled_folder(tmp_path), csv(HEADER, [(1, 12, 0), (1, 45, 0), (1, 50, 0)]))
    assert message.endswith("Were these predictions made for probe_candidates.csv?")


def test_the_size_limit_follows_from_the_rows_and_holds_once_unpacked(folder):
    limit = submission_limit(folder.manifest)
    assert limit == 2**20 + 6 * 300
    padded = CLEAN + "\n" * (limit - len(CLEAN))
    assert submit(folder, padded).scores.score.tolist() == VALUES
    assert "larger than the limit of 1.002 MiB" in refusal(folder, padded + "\n")
    assert "1.002 MiB once unpacked" in refusal(folder, gzip.compress(padded.encode() + b"\n"))


def test_far_too_many_rows_are_refused_before_they_are_matched(folder):
    assert "limit of 100,012 rows" in refusal(folder, HEADER + "\n" + "1,12,3\n" * 100_013)


def test_an_endless_line_after_a_clean_header_is_refused(folder):
    assert "longer than the limit of 1 MiB" in refusal(folder, HEADER + "\n1,12," + "0" * (2**20 + 10))


def test_a_file_that_is_not_there_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        folder.read_submission(tmp_path / "absent.csv")
