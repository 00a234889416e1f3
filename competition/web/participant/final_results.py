"""After the reveal: a team's full report. At any time: what lets anyone check the result."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase

from competition.http.sending import send_file
from competition.models import Job
from competition.services.guards import access, audit
from competition.services.guards.errors import NotFound, WrongState
from competition.services.queue import jobs
from competition.services.results import bundles, reports
from competition.web.participant.result_charts import report_charts
from competition.web.responses.pages import CompetitionRequest, competition_view, paginate, render_page
from scoring.metrics import Metric, parse_metric
from scoring.tasks.base import Task


@competition_view("GET")
def team_report(request: CompetitionRequest, team_id: int) -> HttpResponse:
    request.visit.require_board()
    competition = request.competition
    if not competition.revealed_at:
        raise WrongState("Reports are made from the test set, so there are none until the reveal.")
    result = competition.standings.select_related("team", "submission").filter(team=team_id).first()
    if result is None:
        raise NotFound("That team is not on the final board.")
    reports.ask_for(result)
    context: dict[str, Any] = {"result": result, "members": access.members(result.team)}
    if result.report:
        context |= {
            "figures": _figures(competition.posed_task, result.report),
            "charts": report_charts(result.report),
        }
    return render_page(
        request, "competition/report", job=jobs.latest(competition, Job.Kind.REPORTS), **context
    )


def _figures(task: Task, report: dict[str, Any]) -> list[tuple[Metric, float | None, int]]:
    """Return each metric, its value and how many users it leaves out."""
    values, left_out = report["metrics"], report["left_out"]
    # PostgreSQL does not keep the order of keys.
    names = [
        name for name in dict.fromkeys([*task.metrics.own, *task.metrics.names(), *values]) if name in values
    ]
    return [(parse_metric(name), values[name], left_out.get(name, 0)) for name in names]


@competition_view("GET")
def verify(request: CompetitionRequest) -> HttpResponse:
    competition = request.competition
    command = f"holdout verify {competition.slug}-bundle.zip --commitment {competition.commitment}"
    if is_signed := bool(competition.signing_key):
        command += f" --receipt {competition.slug}-receipts.json"
    events = audit.events(competition, for_organiser=False) if request.visit.sees_board else []
    return render_page(
        request, "competition/verify", command=command, is_signed=is_signed, pager=paginate(request, events)
    )


@competition_view("GET")
def bundle(request: CompetitionRequest) -> HttpResponseBase:
    request.visit.require_board()
    return send_file(request, bundles.download(request.competition))
