"""The front of an organiser's pages, with announcements and the audit log."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse

from competition.models import Job, Submission, Team
from competition.services import audit, boards, flags, jobs, moderation, prizes
from competition.services.access import Visit
from competition.web.organiser.pages import for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.people import invitation_link
from competition.web.organiser.rule_forms import MarkdownField
from competition.web.refusals import shown_on

_FIRST_FEW = 10


class _AnnouncementForm(forms.Form):
    body = MarkdownField(label="Announcement", max_length=5000, help_text="Shown on the overview. Markdown.")


@for_organisers("GET")
def dashboard(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    if competition.is_draft:
        return go_to("report" if jobs.latest(competition, Job.Kind.SPLIT) else "ratings", competition)
    rows = competition.submissions.select_related("team").order_by("pk")
    entrants = competition.submissions.filter(team__model="")
    queue, failures = rows.filter(status__in=Submission.PENDING), moderation.mendable_failures(competition)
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
        failures=Paginator(failures.select_related("team").order_by("pk"), _FIRST_FEW).page(1),
        flags=flags.flags(competition),
        jobs={job.kind: job for job in competition.jobs.all()},
        winner=prizes.winner(competition),
    )


@for_organisers("GET", "POST")
def announcements(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition, form = visit.competition, _AnnouncementForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            moderation.announce(competition, signed_in(request), form.cleaned_data["body"])
            messages.success(request, "The announcement is on the overview.")
            return go_to("announcements", competition)
    pager = Paginator(competition.announcements.order_by("-pk"), 20).get_page(request.GET.get("page"))
    return show(request, visit, "announcements", form=form, pager=pager)


@for_organisers("GET")
def log(request: HttpRequest, visit: Visit) -> HttpResponse:
    events = audit.events(visit.competition, for_organiser=True)
    return show(request, visit, "log", pager=Paginator(events, 100).get_page(request.GET.get("page")))
