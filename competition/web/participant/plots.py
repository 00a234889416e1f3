"""The charts of the leaderboard and of a team's report."""

from datetime import datetime
from typing import Any

from competition.models import Competition, Team
from competition.services.submissions import boards
from competition.web.charts import Axis, Bar, Rule, Series, bar_chart, line_chart, scatter_chart
from scoring.metrics import parse_metric

_PLOTTED_TEAMS = 200


def best_over_time(
    competition: Competition, records: list[tuple[datetime, float, str]], page: boards.Page
) -> str:
    points = [(at, score, f"{team}: {score:.4f}") for at, score, team in records]
    return line_chart(
        "Best quiz score over time",
        [Series("Best score", points)],
        x=Axis("Sent", zone=competition.zone),
        y=Axis(competition.headline.label),
        step=True,
        rules=[Rule("Reference", page.reference), Rule("Target", page.target, "target")],
    )


def quiz_against_test(competition: Competition, mine: boards.Row | None) -> str:
    top = boards.page(competition, board=boards.TEST, limit=_PLOTTED_TEAMS)
    # The weakest reference models would squeeze every team into a corner.
    others = [row for row in top.rows if row != mine and not (row.baseline and (row.improvement or 0) < 0)]
    ranked = [row for row in others if row.standing == Team.Standing.RANKED]

    def series(name: str, rows: list[boards.Row], tone: str) -> Series:
        points = [(row.quiz_score, row.score, row.team) for row in rows if row.quiz_score is not None]
        return Series(name, points, tone)

    label = competition.headline.label
    return scatter_chart(
        "Quiz against test" + (f", top {_PLOTTED_TEAMS}" if top.total > _PLOTTED_TEAMS else ""),
        [
            series("Teams", ranked, "first"),
            series("Unranked", [row for row in others if row.standing != Team.Standing.RANKED], "muted"),
            series("Your team", [mine] if mine else [], "target"),
        ],
        x=Axis(f"Quiz {label}"),
        y=Axis(f"Test {label}"),
        diagonal=True,
    )


def of_report(report: dict[str, Any]) -> list[str]:
    """Each chart that the report has the figures for."""
    charts: list[str] = []
    for name, title, (x, x_label), (y, y_label) in (
        ("roc", "ROC curve", ("fpr", "False positive rate"), ("tpr", "True positive rate")),
        ("precision_recall", "Precision against recall", ("recall", "Recall"), ("precision", "Precision")),
    ):
        if curve := report["curves"].get(name):
            line = Series(title, list(zip(curve[x], curve[y], strict=True)))
            charts.append(
                line_chart(title, [line], x=Axis(x_label, 0), y=Axis(y_label, 0), diagonal=name == "roc")
            )
    return charts + _head_against_tail(report["metrics"])[:1]


def _head_against_tail(values: dict[str, float | None]) -> list[str]:
    charts: list[str] = []
    for name in sorted(values, reverse=True):  # RMSE before MAE
        if not name.startswith("head_"):
            continue
        whole = name.removeprefix("head_")
        parts = (("Popular items", name, "first"), ("Long tail", f"tail_{whole}", "second"))
        bars = [
            Bar(label, value, tone) for label, key, tone in parts if (value := values.get(key)) is not None
        ]
        charts.append(bar_chart("Head against tail", bars, y_label=parse_metric(whole).label))
    return charts
