import random

import pytest

from scoring.splits.duplicates import drop_repeats
from tests.scoring.splits.cases import START, Row, as_ratings, sets_of, split_into


def rows_with_repeats(seed):
    """Each row's rating is its line, so that the survivors can be told."""
    rng = random.Random(seed)
    return [
        Row(str(rng.randrange(8)), str(rng.randrange(12)), line, START + rng.randrange(3))
        for line in range(200)
    ]


def survivors(rows, times):
    ordered = sorted(rows, key=lambda row: row.time) if times else rows
    return sorted(row.rating for row in {row[:2]: row for row in ordered}.values())


@pytest.mark.parametrize("times", [True, False])
def test_the_latest_of_a_repeated_pair_stays_and_else_the_last_in_the_file(times):
    for seed in range(10):
        rows = rows_with_repeats(seed)
        expected = survivors(rows, times)
        kept, dropped = drop_repeats(as_ratings(rows, times=times))
        assert (kept.rating.tolist(), dropped) == (expected, 200 - len(expected))
        sets = sets_of(rows, protocol="random", times=times)
        assert sorted(row.rating for row in sets["training"] + sets["probe"] + sets["qualifying"]) == expected


def test_the_report_counts_repeats(tmp_path):
    rows = rows_with_repeats(0)
    assert split_into(tmp_path / "out", rows).report["sizes"]["repeats"] == 200 - len(
        {row[:2] for row in rows}
    )
