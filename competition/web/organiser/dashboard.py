"""The front of an organiser's pages, and the audit log."""

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse

from competition.models import Entry, Job, Submission, Team
from competition.services.guards import audit, failures
from competition.services.guards.access import Visit
from competition.services.queue import jobs
from competition.services.results import flags, prizes
from competition.services.submissions import boards
from competition.web.organiser.announcements import announce
from competition.web.organiser.pages import for_organisers, go_to, show
from competition.web.organiser.people import invitation_link

_FIRST_FEW = 10
announcements = announce  # its name in 0.1.0


@for_organisers("GET")
def dashboard(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    if competition.is_draft:
        return go_to("report" if jobs.latest(competition, Job.Kind.SPLIT) else "ratings", competition)
    rows = competition.submissions.select_related("team").order_by("pk")
    entrants = competition.submissions.filter(team__model="")
    queue, failed = rows.filter(status__in=Submission.PENDING), failures.mendable(competition)
    return show(
        request,
        visit,
        "dashboard",
        link=invitation_link(request, competition),
        people=competition.memberships.count(),
        teams=competition.teams.filter(model="").count(),
        statuses=dict(entrants.order_by().values_list("status").annotate(Count("pk"))),
        leader=boards.quiz_order(competition).filter(standing=Team.Standing.RANKED).first(),
        queue=Paginator(queue, _FIRST_FEW).page(1),
        failures=Paginator(failed.select_related("team").order_by("pk"), _FIRST_FEW).page(1),
        reveal_waits=competition.auto_reveal and failures.owed(competition).exists(),
        awards=prizes.progress_awards(competition),
        audience="anyone" if competition.entry == Entry.PUBLIC else "every participant",
        flags=flags.flags(competition),
        jobs={job.kind: job for job in competition.jobs.all()},
        winner=prizes.winner(competition),
    )


@for_organisers("GET")
def log(request: HttpRequest, visit: Visit) -> HttpResponse:
    events = audit.events(visit.competition, for_organiser=True)
    return show(request, visit, "log", pager=Paginator(events, 100).get_page(request.GET.get("page")))
