"""Everyone's submissions and teams."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from competition.models import Competition, Membership, Submission, Team
from competition.services import grading, moderation
from competition.services.access import Visit
from competition.web.organiser.pages import find, for_organisers, go_to, posted, show, signed_in
from competition.web.refusals import shown_on

_PAGE = 50


class _ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=500, widget=forms.Textarea({"rows": 3}), help_text="Every entrant can read it in the log."
    )


def _search(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:200]


def _teams_matching(competition: Competition, text: str) -> QuerySet[Team]:
    if not text:
        return competition.teams.all()
    people = Membership.objects.filter(competition=competition).filter(
        Q(user__username__icontains=text) | Q(user__full_name__icontains=text) | Q(user__student_id=text)
    )
    return competition.teams.filter(Q(name__icontains=text) | Q(pk__in=people.values("team")))


@for_organisers("GET")
def submissions(request: HttpRequest, visit: Visit) -> HttpResponse:
    rows = visit.competition.submissions.select_related("team", "user").order_by("-pk")
    status, search = request.GET.get("status"), _search(request)
    if status in Submission.Status.values:
        rows = rows.filter(status=status)
    if search:
        rows = rows.filter(team__in=_teams_matching(visit.competition, search))
    pager = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    statuses = Submission.Status.choices
    return show(request, visit, "submissions", pager=pager, status=status, statuses=statuses, search=search)


def _queue_again(request: HttpRequest, visit: Visit, rows: QuerySet[Submission]) -> None:
    count = moderation.score_again(visit.competition, signed_in(request), rows)
    messages.success(request, f"{count} submission{' was' if count == 1 else 's were'} queued again.")


@for_organisers("POST")
def score_again(request: HttpRequest, visit: Visit, submission_id: int) -> HttpResponse:
    rows = visit.competition.submissions.all()
    _queue_again(request, visit, rows.filter(pk=find(rows, submission_id, "submission").pk))
    return redirect(reverse("organiser:submissions", args=[visit.competition.slug], query=request.GET))


@for_organisers("POST")
def score_failed_again(request: HttpRequest, visit: Visit) -> HttpResponse:
    _queue_again(request, visit, moderation.mendable_failures(visit.competition))
    return go_to("dashboard", visit.competition)


@for_organisers("GET")
def teams(request: HttpRequest, visit: Visit) -> HttpResponse:
    search = _search(request)
    rows = (
        _teams_matching(visit.competition, search)
        .exclude(standing=Team.Standing.REFERENCE)
        .select_related("best")
        .prefetch_related("memberships__user")
        .order_by(F("best_loss").asc(nulls_last=True), "best", "pk")
    )
    pager = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    return show(request, visit, "teams", pager=pager, search=search)


@for_organisers("GET", "POST")
def disqualify(request: HttpRequest, visit: Visit, team_id: int) -> HttpResponse:
    team, form = find(visit.competition.teams.all(), team_id, "team"), _ReasonForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            moderation.disqualify(team, signed_in(request), form.cleaned_data["reason"])
            messages.success(request, f"{team.name} is disqualified.")
            return go_to("teams", visit.competition)
    return show(request, visit, "disqualify", team=team, form=form)


@for_organisers("POST")
def reinstate(request: HttpRequest, visit: Visit, team_id: int) -> HttpResponse:
    team = find(visit.competition.teams.all(), team_id, "team")
    moderation.reinstate(team, signed_in(request))
    messages.success(request, f"{team.name} is reinstated.")
    return go_to("teams", visit.competition)


@for_organisers("GET")
def results(request: HttpRequest, visit: Visit) -> HttpResponse:
    disposition = content_disposition_header(True, f"{visit.competition.slug}-results.csv")
    return HttpResponse(
        grading.results_csv(visit.competition),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
