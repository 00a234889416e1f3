import pytest

from scoring.data.settings import SplitSettings
from scoring.folder.in_memory import split_ratings
from scoring.splits.report_words import report_text
from tests.scoring.splits.cases import DAY, SEED, START, Row, as_ratings, some_rows

# START is on 13 September 2020.
WORKED = [
    Row(user, item, rating, START + day * DAY)
    for day, rows in enumerate(
        [
            [("a", "x", 5), ("a", "y", 3), ("b", "x", 4), ("c", "x", 4), ("c", "z", 1), ("b", "y", 1)],
            [("b", "z", 2), ("d", "x", 5)],
            [("a", "z", 9), ("a", "w", 9), ("e", "w", 9), ("e", "x", 9)],
        ]
    )
    for user, item, rating in rows
]


def report(rows, **settings):
    return split_ratings(as_ratings(rows), SplitSettings(**settings), SEED).report()


def worked(**settings):
    return report(WORKED, protocol="temporal", cuts=("2020-09-14", "2020-09-15"), **settings)


def test_the_report_has_the_worked_figures():
    found = worked()
    assert [found["sizes"][key] for key in ("training", "probe", "quiz", "test", "users", "items")] == [
        6,
        2,
        2,
        2,
        5,
        4,
    ]
    assert found["cold"] == {
        "probe": {"users": 1, "items": 0, "rows": 1, "share": 0.5},
        "qualifying": {"users": 1, "items": 1, "rows": 3, "share": 0.75},
    }
    assert found["long_tail"] == {
        "items": 3,
        "head_items": 1,
        "head_share": 0.5,
        "median_count": 2,
        "items_rated_once": 1,
    }
    assert found["drift"] == pytest.approx(
        {
            "training_mean_rating": 3,
            "probe_mean_rating": 3.5,
            "rating_deviation": (97 / 8 - (25 / 8) ** 2) ** 0.5,
            "training_mean_popularity": (3 * 2 + 2 * 1) / 6,
            "probe_mean_popularity": (1 + 3) / 2,
        }
    )


def test_plots_are_of_public_rows():
    found = worked()
    assert [tuple(bar.values()) for bar in found["rating_histogram"]] == [
        (1, 2),
        (2, 1),
        (3, 1),
        (4, 2),
        (5, 2),
    ]
    assert [tuple(point.values()) for point in found["popularity_curve"]] == [(1, 3), (2, 2), (3, 1)]
    assert [tuple(bar.values()) for bar in found["time_histogram"]] == [
        ("2020-09-13", 6, 0),
        ("2020-09-14", 0, 2),
    ]


def test_times_that_are_not_published_are_not_plotted():
    assert worked(publish_times="none")["time_histogram"] == []


def test_many_different_ratings_are_put_in_bins():
    found = report([row._replace(rating=number / 7) for number, row in enumerate(some_rows())])
    bars = found["rating_histogram"]
    assert len(bars) == 20
    assert sum(bar["count"] for bar in bars) == found["sizes"]["training"] + found["sizes"]["probe"]


def test_a_small_and_cold_qualifying_set_gets_warnings_in_the_text_too():
    text = report_text(worked())
    assert "very small, with 4 ratings" in text and "mostly cold: 75%" in text
    assert "mostly cold" not in report_text(worked(), warnings=False)


def test_drift_in_ratings_gets_a_warning_and_a_random_hold_out_none():
    rows = [row._replace(rating=1 + (row.time - START) // (5 * DAY)) for row in some_rows(users=400)]
    assert any("unrepresentative in its ratings" in warning for warning in report(rows)["warnings"])
    assert report(rows, protocol="random")["warnings"] == []
