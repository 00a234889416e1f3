import random
from datetime import UTC, datetime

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


def test_under_temporal_a_pair_belongs_to_the_period_in_which_it_first_occurs():
    for seed in range(10):
        rng = random.Random(seed)
        rows = [
            Row(str(rng.randrange(8)), str(rng.randrange(12)), line, START + rng.randrange(30))
            for line in range(200)
        ]
        cuts = [datetime.fromtimestamp(START + second, UTC).isoformat() for second in (10, 20)]
        expected, earlier = [], set()
        for period in range(3):
            own = [row for row in rows if (row.time - START) // 10 == period]
            expected.append(survivors([row for row in own if row[:2] not in earlier], times=True))
            earlier |= {row[:2] for row in own}
        sets = sets_of(rows, protocol="temporal", cuts=cuts)
        found = [sorted(row.rating for row in sets[name]) for name in ("training", "probe", "qualifying")]
        assert found == expected


def test_under_temporal_later_repeats_change_no_set_and_are_counted(tmp_path):
    rows = [Row(str(n % 5), str(n // 5), 3, START + n) for n in range(50)]
    again = [row._replace(time=START + 1000) for row in rows[:7]]
    plain = split_into(tmp_path / "a", rows, protocol="temporal")
    repeated = split_into(tmp_path / "b", again + rows, protocol="temporal")
    changed = {name for name, digest in plain.checksums.items() if repeated.checksums[name] != digest}
    assert changed == {"public/report.json", "public/manifest.json"}
    assert repeated.report["sizes"] == plain.report["sizes"] | {"later_repeats": 7}
    assert any(warning.startswith("7 rows were set aside") for warning in repeated.warnings)
