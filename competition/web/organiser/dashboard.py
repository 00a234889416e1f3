"""The front of an organiser's pages, and the audit log."""

from collections import Counter

from django.core.paginator import Page, Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse

from competition.models import Competition, Entry, Job, Submission, Team
from competition.services.entrants import roster_claims
from competition.services.guards import audit, deadlines, failures
from competition.services.queue import jobs
from competition.services.results import flagging, prizes
from competition.services.submissions import boards
from competition.web.organiser.admission_pages import invitation_link
from competition.web.organiser.ratings_step import first_step
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.pages import paginate


def _first_few(rows: QuerySet[Submission]) -> Page:
    return Paginator(rows.select_related("team").order_by("pk"), 10).page(1)


def _count_by_status(competition: Competition) -> Counter[str]:
    """Count the teams' submissions. An index has the totals, and the few of the baselines are taken off."""

    def count(rows: QuerySet[Submission]) -> Counter[str]:
        return Counter(dict(rows.order_by().values_list("status").annotate(count=Count("*"))))

    baselines = list(competition.teams.filter(model__gt="").values_list("pk", flat=True))
    everything = competition.submissions.filter(status__in=Submission.Status.values)
    return count(everything) - count(Submission.objects.filter(team__in=baselines))


@for_organisers("GET")
def dashboard(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    if competition.is_draft:
        step = "report" if jobs.latest(competition, Job.Kind.SPLIT) else first_step(competition)
        return go_to_tab(request, step)
    audience = "anyone" if competition.entry == Entry.PUBLIC else "every participant"
    return render_tab(
        request,
        "dashboard",
        link=invitation_link(request),
        people=competition.memberships.count(),
        teams=competition.teams.filter(model="").count(),
        statuses=_count_by_status(competition),
        leader=boards.quiz_order(competition).filter(standing=Team.Standing.RANKED).first(),
        queue=_first_few(competition.submissions.pending()),
        failures=_first_few(failures.rescorable_failures(competition)),
        reveal_waits=competition.auto_reveal and failures.awaited_failures(competition).exists(),
        extension=deadlines.past_the_close(competition).order_by("until").last(),
        absent=roster_claims.not_joined(competition).count(),
        awards=prizes.progress_awards(competition),
        audience=audience,
        flags=flagging.find_flags(competition),
        jobs={job.kind: job for job in competition.jobs.all()},
        winner=prizes.winner(competition),
    )


@for_organisers("GET")
def audit_log(request: OrganiserRequest) -> HttpResponse:
    events = audit.events(request.competition, for_organiser=True)
    return render_tab(request, "log", pager=paginate(request, events, 100))
