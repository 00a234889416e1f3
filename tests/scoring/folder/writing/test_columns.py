import pytest

from tests.scoring.splits.cases import START, Row, read_csv, split_into


def published(tmp_path, column, values, **settings):
    """How a column is spelled in all four sets, when 60 entries cycle through some values."""
    rows = [
        Row(str(n % 6), str(n), 3, START)._replace(**{column: values[n % len(values)]}) for n in range(60)
    ]
    split_into(tmp_path / "out", rows, protocol="random", **settings)
    names = ("public/training", "public/probe", "secret/quiz", "secret/test")
    return {row.get(column) for name in names for row in read_csv(tmp_path / "out" / f"{name}.csv")}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["4.0", "0"], {"4", "0"}),
        (["4", "3.5"], {"4.0", "3.5"}),
        (["0.1", "-9.87", "-0.0"], {"0.1", "-9.87", "0.0"}),
        (["16777217", "1"], {"16777217", "1"}),
    ],
)
def test_ratings_keep_their_values_in_one_spelling(tmp_path, given, expected):
    assert published(tmp_path, "rating", given) == expected


@pytest.mark.parametrize(
    ("times", "given", "expected"),
    [
        ("day", ["2020-01-01T23:30:00-02:00", "1969-12-31T23:59:59Z"], {"2020-01-02", "1969-12-31"}),
        ("day", ["2020-02-28T12:00:00Z", "2020-03-01T12:00:00Z"], {"2020-02-28", "2020-03-01"}),
        ("exact", [START], {"2020-09-13T12:26:40Z"}),
        (
            "exact",
            [START * 1000, START * 1000 + 250],
            {"2020-09-13T12:26:40.000Z", "2020-09-13T12:26:40.250Z"},
        ),
        ("exact", ["1969-12-31T23:59:59.000001Z"], {"1969-12-31T23:59:59.000001Z"}),
        ("none", [START], {None}),
    ],
)
def test_times_are_iso_8601_in_utc(tmp_path, times, given, expected):
    assert published(tmp_path, "time", given, publish_times=times) == expected


def test_kept_ids_stay_the_same_text(tmp_path):
    ids = ["007", "7", "12345678901234567890123", 'say "hi", twice', "Zoë"]
    assert published(tmp_path, "user", ids, keep_ids=True) == set(ids)
