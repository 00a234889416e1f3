"""The third step of the set-up: follow the split, and read its report."""

from datetime import UTC, datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.safestring import SafeString

from competition.models import Draft, Job, Split, Team
from competition.services.guards.access import Visit
from competition.services.queue import jobs
from competition.web.charts import Axis, Bar, Series, bar_chart, line_chart, share_chart
from competition.web.organiser.pages import for_organisers, go_to, show
from competition.web.organiser.wording import for_page
from scoring.splits import PROTOCOLS
from scoring.tasks import TASKS

Report = dict[str, Any]


def _set_charts(sizes: dict[str, Any]) -> list[SafeString]:
    def parts(*names: str) -> list[Bar]:
        return [Bar(name.capitalize(), sizes[name], name) for name in names]

    if sizes["unit"] == "ratings":
        return [share_chart("The four sets, in ratings", parts("training", "probe", "quiz", "test"))]
    return [
        share_chart("The public sets, in rows", parts("training", "probe")),
        share_chart("The hidden sets, in users", parts("quiz", "test")),
    ]


def _plots(report: Report) -> list[SafeString]:
    plots = []
    if len(report["rating_histogram"]) > 1:
        bars = [Bar(f"{bar['rating']:.4g}", bar["count"]) for bar in report["rating_histogram"]]
        plots.append(bar_chart("Rating distribution", bars, x_label="Rating", y_label="Public rows"))
    tail = Series("Items", [(point["rank"], point["count"]) for point in report["popularity_curve"]])
    plots.append(
        line_chart(
            "The long tail",
            [tail],
            x=Axis("Item, by popularity", log=True),
            y=Axis("Training rows", log=True),
        )
    )
    if periods := report["time_histogram"]:
        starts = [datetime.fromisoformat(period["date"]).replace(tzinfo=UTC) for period in periods]
        sets = [
            Series(name.capitalize(), [(at, p[name]) for at, p in zip(starts, periods, strict=True)], tone)
            for name, tone in (("training", "muted"), ("probe", "first"))
        ]
        plots.append(line_chart("Rows over time", sets, x=Axis("Date"), y=Axis("Rows", low=0)))
    return plots


@for_organisers("GET")
def report(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    job = jobs.latest(competition, Job.Kind.SPLIT)
    split = Split.objects.filter(competition=competition).first()
    if split is None:
        if job is None:
            return go_to("split", competition)
        problem = "" if job.is_pending else for_page(job.error)
        return show(request, visit, "report", job=job, polls=job.is_pending, problem=problem)
    draft = Draft.objects.filter(competition=competition).first()
    models = competition.submissions.filter(team__standing=Team.Standing.REFERENCE)
    references = list(models.select_related("team").order_by("pk"))
    warnings = dict.fromkeys([*(draft.warnings if draft else ()), *split.report["warnings"]])
    warnings.pop(TASKS[competition.task].caveat, None)  # the page shows it apart
    return show(
        request,
        visit,
        "report",
        report=split.report,
        resolution=split.resolution,
        task=TASKS[competition.task],
        protocol=PROTOCOLS[split.report["protocol"]],
        warnings=[for_page(text) for text in warnings],
        set_charts=_set_charts(split.report["sizes"]),
        plots=_plots(split.report),
        references=references,
        polls=any(row.is_pending for row in references),
    )
