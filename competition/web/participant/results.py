"""After the reveal: a team's full report. At any time: what lets anyone check the result."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from competition.http import sending
from competition.models import Job, Standing
from competition.services.guards import access, audit
from competition.services.guards.errors import NotFound, WrongState
from competition.services.queue import jobs
from competition.services.results import bundles
from competition.web.participant import plots
from competition.web.responses.context import PAGE_SIZE, show
from scoring.metrics import Metric, metric_names, parse_metric


@require_safe
def report(request: HttpRequest, slug: str, team_id: int) -> HttpResponse:
    visit = access.visit(slug, request.user)
    visit.require_board()
    competition = visit.competition
    if not competition.revealed_at:
        raise WrongState("Reports are made from the test set, so there are none until the reveal.")
    result = competition.standings.select_related("team", "submission").filter(team=team_id).first()
    if result is None:
        raise NotFound("That team is not on the final board.")
    job = jobs.latest(competition, Job.Kind.REPORTS)
    return show(
        request,
        visit,
        "report",
        result=result,
        members=result.team.memberships.select_related("user").order_by("pk"),
        being_written=result.report is None and job is not None and job.is_pending,
        figures=_figures(competition.task, result),
        charts=plots.of_report(result.report) if result.report else [],
    )


def _figures(task: str, result: Standing) -> list[tuple[Metric, float | None, int]]:
    """Each metric, its value and how many users it leaves out. PostgreSQL does not keep the order of keys."""
    if not result.report:
        return []
    values, left_out = result.report["metrics"], result.report["left_out"]
    names = [name for name in dict.fromkeys([*metric_names(task), *values]) if name in values]
    return [(parse_metric(name), values[name], left_out.get(name, 0)) for name in names]


@require_safe
def verify(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    competition = visit.competition
    events = audit.events(competition, for_organiser=False)
    return show(
        request,
        visit,
        "verify",
        command=f"holdout verify {slug}-bundle.zip --commitment {competition.commitment}",
        pager=Paginator(events, PAGE_SIZE).get_page(request.GET.get("page")) if visit.sees_board else None,
    )


@require_safe
def bundle(request: HttpRequest, slug: str) -> HttpResponseBase:
    visit = access.visit(slug, request.user)
    visit.require_board()
    return sending.send(request, bundles.download(visit.competition))
