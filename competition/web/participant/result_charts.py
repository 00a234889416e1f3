"""The charts of the leaderboard, and of a team's submissions and report."""

from datetime import datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from competition.models import Competition, Submission, Team
from competition.services.submissions import boards
from competition.services.submissions.board_cache import kept_page
from competition.web.charts.bars import Bar, bar_chart
from competition.web.charts.scales import Axis
from competition.web.charts.series import Rule, Series, series_chart
from scoring.metrics import parse_metric

Record = tuple[datetime, float, str]  # when a best score was sent, the score and its team

_PLOTTED_TEAMS = 200
_FARTHEST = 1.5
_CURVES = {
    "roc": ("ROC curve", {"fpr": "False positive rate", "tpr": "True positive rate"}),
    "precision_recall": ("Precision against recall", {"recall": "Recall", "precision": "Precision"}),
}


@lru_cache(16)
def best_over_time(
    records: tuple[Record, ...], zone: ZoneInfo, metric: str, reference: float | None, target: float | None
) -> str:
    points = [(at, score, f"{team}: {score:.4f}") for at, score, team in records]
    return series_chart(
        "Best quiz score over time",
        [Series("Best score", points)],
        x=Axis("Sent", zone=zone),
        y=Axis(parse_metric(metric).label),
        style="step",
        rules=[Rule("Reference", reference), Rule("Target", target, "target")],
    )


def own_scores(competition: Competition, rows: list[Submission]) -> str:
    """Draw a team's shown quiz scores in the order of sending, once it has two. `rows` are newest first."""
    reference = boards.reference_score(competition, boards.QUIZ)
    shown = [
        (row.pk, row.quiz_score) for row in reversed(rows) if row.quiz_score is not None and not row.late
    ]
    points = [(place, score, f"No. {pk}: {score:.4f}") for place, (pk, score) in enumerate(shown, start=1)]
    title = "Your team’s quiz scores"
    # An error has no upper bound, and one on the wrong scale would flatten all others.
    if reference and not competition.headline.higher_is_better:
        near = [point for point in points if point[1] <= _FARTHEST * reference]
        if 2 <= len(near) < len(points):
            title, points = f"{title}, without {len(points) - len(near):,} far above the reference", near
    if len(points) < 2:
        return ""
    # Reaching 5 keeps the ticks whole.
    x, y = Axis("In the order sent", low=0, high=5), Axis(competition.headline.label)
    return series_chart(title, [Series("Quiz score", points)], x=x, y=y, rules=[Rule("Reference", reference)])


def quiz_against_test(competition: Competition, mine: boards.Row | None) -> str:
    top = kept_page(competition, board=boards.TEST, limit=_PLOTTED_TEAMS)
    # The weakest reference models would squeeze every team into a corner.
    others = [row for row in top.rows if row != mine and not (row.baseline and (row.improvement or 0) < 0)]
    ranked = [row for row in others if row.standing == Team.Standing.RANKED]

    def series(name: str, rows: list[boards.Row], tone: str) -> Series:
        points = [(row.quiz_score, row.score, row.team) for row in rows if row.quiz_score is not None]
        return Series(name, points, tone)

    label, title = competition.headline.label, "Quiz against test"
    if top.total > _PLOTTED_TEAMS:
        title += f", top {_PLOTTED_TEAMS}"
    return series_chart(
        title,
        [
            series("Teams", ranked, "first"),
            series("Unranked", [row for row in others if row.standing != Team.Standing.RANKED], "muted"),
            series("Your team", list(filter(None, [mine])), "target"),
        ],
        x=Axis(f"Quiz {label}"),
        y=Axis(f"Test {label}"),
        style="dot",
        diagonal=True,
    )


def report_charts(report: dict[str, Any]) -> list[str]:
    """Draw each chart that a team's report has the figures for."""
    charts: list[str] = []
    for name, (title, axes) in _CURVES.items():
        if curve := report["curves"].get(name):
            line = Series(title, list(zip(*(curve[key] for key in axes), strict=True)))
            x, y = (Axis(label, low=0) for label in axes.values())
            charts.append(series_chart(title, [line], x=x, y=y, diagonal=name == "roc"))
    values = report["metrics"]
    if heads := [name for name in values if name.startswith("head_")]:
        whole = max(heads).removeprefix("head_")  # RMSE before MAE
        parts = (("Popular items", f"head_{whole}", "first"), ("Long tail", f"tail_{whole}", "second"))
        bars = [Bar(label, values[key], tone) for label, key, tone in parts if values.get(key) is not None]
        charts.append(bar_chart("Head against tail", bars, y_label=parse_metric(whole).label))
    return charts
