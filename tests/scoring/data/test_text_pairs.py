"""Matching pairs of text ids by their hashes, against a dictionary."""

import numpy as np
import polars as pl
import pytest

from scoring.data import text_pairs
from scoring.data.errors import InputError
from scoring.data.text_pairs import TextPairs
from scoring.tasks.questions.pairs import Pairs


@pytest.mark.parametrize("seed", range(5))
def test_values_are_put_in_order_only_if_the_pairs_are_the_same(seed):
    rng = np.random.default_rng(seed)
    # Users and items share their ids, so a hash that ignored which is which would be found out.
    pairs = [(f"x{key // 30}", f"x{key % 30}") for key in rng.choice(900, 500, replace=False)]
    value = dict(zip(pairs, rng.random(500), strict=True))
    published = TextPairs(*map(pl.Series, zip(*pairs, strict=True)))

    def matched(sent):
        values = np.array([value.get(pair, 0) for pair in sent])
        return published.values_in_order(*map(pl.Series, zip(*sent, strict=True)), values)

    for sent in (pairs, [pairs[at] for at in rng.permutation(500)]):
        assert matched(sent).tolist() == [value[pair] for pair in pairs]
        for wrong in (
            sent[1:],
            [sent[1], *sent[1:]],
            [("y", "x1"), *sent[1:]],
            [pair[::-1] for pair in sent],
        ):
            assert matched(wrong) is None


def test_hashes_that_differ_only_in_their_last_bits_are_sorted_too():
    rng = np.random.default_rng(0)
    hashes = rng.integers(2**64, size=20, dtype=np.uint64)[rng.integers(20, size=200)] ^ np.arange(
        200, dtype=np.uint64
    )
    ordered, order = text_pairs._sort(hashes)
    assert ordered.tolist() == hashes[order].tolist() == sorted(hashes.tolist())


def test_a_file_that_is_not_quite_plain_is_read_and_refused_as_any_other(tmp_path):
    question = Pairs("qualifying.csv", pl.Series(["a", "b"]), pl.Series(["x", "y"]), scale=(1, 5))

    def read(rows):
        (path := tmp_path / "p.csv").write_text(f"user,item,prediction\n{rows}")
        return question.read(path, max_bytes=1000)[1].score.tolist()

    assert read("b,y,2\na,x,4\n") == read('"b", y,2\na ,x,4\n') == read("# mine\nb,y,2\n\na,x,4") == [4, 2]
    with pytest.raises(InputError, match="line 3: user a, item y is not in"):
        read("b,y,2\na,y,4\n")
