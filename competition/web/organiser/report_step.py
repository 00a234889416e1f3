"""The third step of the set-up: follow the split, and read its report."""

from datetime import UTC, datetime
from typing import Any

from django.http import HttpResponse

from competition.models import Competition, Draft, Job, Split, Team
from competition.services.queue import jobs
from competition.services.setup.setting_labels import for_page
from competition.web.charts.bars import Bar, bar_chart, share_chart
from competition.web.charts.scales import Axis
from competition.web.charts.series import Series, series_chart
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from scoring.splits.report_words import report_warnings


def _set_charts(sizes: dict[str, Any]) -> list[str]:
    def parts(*names: str) -> list[Bar]:
        return [Bar(name.capitalize(), sizes[name], name) for name in names]

    if sizes["unit"] == "ratings":
        return [share_chart("The four sets, in ratings", parts("training", "probe", "quiz", "test"))]
    return [
        share_chart("The public sets, in rows", parts("training", "probe")),
        share_chart("The hidden sets, in users", parts("quiz", "test")),
    ]


def _plots(report: dict[str, Any]) -> list[str]:
    plots: list[str] = []
    if len(report["rating_histogram"]) > 1:
        bars = [Bar(f"{bar['rating']:.4g}", bar["count"]) for bar in report["rating_histogram"]]
        plots.append(bar_chart("Rating distribution", bars, x_label="Rating", y_label="Public rows"))
    tail = Series("Items", [(point["rank"], point["count"]) for point in report["popularity_curve"]])
    x, y = Axis("Item, by popularity", log=True), Axis("Training rows", log=True)
    plots.append(series_chart("The long tail", [tail], x=x, y=y))
    if periods := report["time_histogram"]:
        starts = [datetime.fromisoformat(period["date"]).replace(tzinfo=UTC) for period in periods]
        sets = [
            Series(name.capitalize(), [(at, p[name]) for at, p in zip(starts, periods, strict=True)], tone)
            for name, tone in (("training", "muted"), ("probe", "first"))
        ]
        plots.append(series_chart("Rows over time", sets, x=Axis("Date"), y=Axis("Rows", low=0)))
    return plots


@for_organisers("GET")
def split_report(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    job = jobs.latest(competition, Job.Kind.SPLIT)
    split = Split.objects.filter(competition=competition).first()
    if split is None:
        if job is None:
            return go_to_tab(request, "split")
        return render_tab(request, "report", job=job, polls=job.is_pending)
    references = competition.submissions.filter(team__standing=Team.Standing.REFERENCE)
    references = references.select_related("team").order_by("pk")
    context = {"split": split, "references": references, "polls": any(row.is_pending for row in references)}
    if report := split.report:
        context |= {"report": report, "set_charts": _set_charts(report["sizes"]), "plots": _plots(report)}
    return render_tab(request, "report", warnings=_warnings(competition, split), **context)


def _warnings(competition: Competition, split: Split) -> list[str]:
    """Return a split's warnings, less the task's caveat, which the page shows apart."""
    draft = Draft.objects.filter(competition=competition).first()
    # A draft's list takes in the report's. That of report.json names flags, so it is worked out afresh.
    warnings = (
        draft.warnings if draft else map(for_page, report_warnings(split.report) if split.report else ())
    )
    return [text for text in warnings if text != for_page(competition.posed_task.caveat)]
