"""Everyone's submissions and teams."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header

from competition.models import Competition, Submission, Team, User
from competition.models.folding import fold
from competition.services.entrants import grading, standings
from competition.services.guards import access
from competition.services.guards.access import Visit
from competition.services.submissions import moderation
from competition.web.organiser.pages import find, for_organisers, go_to, posted, show, signed_in
from competition.web.responses.refusals import confirming, shown_on

_PAGE = 50


class _ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=500, widget=forms.Textarea({"rows": 3}), help_text="Every entrant can read it in the log."
    )


class _TeamFilter(forms.Form):
    team = forms.IntegerField()


def _search(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:200]


def _teams_matching(competition: Competition, text: str) -> QuerySet[Team]:
    if not text:
        return competition.teams.all()
    wanted = fold(text)
    people = competition.memberships.values_list(
        "team", "user__folded_username", "user__full_name", "user__student_id"
    )
    with_a_match = {
        team_id
        for team_id, username, full_name, student_id in people
        if wanted in username or wanted in fold(full_name) or text == student_id
    }
    return competition.teams.filter(Q(folded_name__contains=wanted) | Q(pk__in=with_a_match))


@for_organisers("GET")
def submissions(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    can_repeat = Exists(moderation.rescorable(competition).filter(pk=OuterRef("pk")))
    rows = (
        competition.submissions.select_related("team", "user").annotate(can_repeat=can_repeat).order_by("-pk")
    )
    status, search, team = request.GET.get("status"), _search(request), None
    if status in Submission.Status.values:
        rows = rows.filter(status=status)
    if search:
        rows = rows.filter(team__in=_teams_matching(competition, search))
    if (wanted := _TeamFilter(request.GET)).is_valid():
        team = find(competition.teams.all(), wanted.cleaned_data["team"], "team")
        rows = rows.filter(team=team)
    pager = Paginator(rows, _PAGE).get_page(request.GET.get("page"))
    statuses = Submission.Status.choices
    return show(
        request, visit, "submissions", pager=pager, status=status, statuses=statuses, search=search, team=team
    )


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
    organisers = access.organisers_among(User.objects.all(), visit.competition)
    with_organiser = visit.competition.memberships.filter(user__in=organisers).values_list("team", flat=True)
    return show(
        request,
        visit,
        "teams",
        pager=pager,
        search=search,
        organisers=set(organisers),
        with_organiser=set(with_organiser),
    )


@for_organisers("GET", "POST")
def disqualify(request: HttpRequest, visit: Visit, team_id: int) -> HttpResponse:
    team, form = find(visit.competition.teams.all(), team_id, "team"), _ReasonForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            standings.disqualify(team, signed_in(request), form.cleaned_data["reason"])
            messages.success(request, f"{team.name} is disqualified.")
            return go_to("teams", visit.competition)
    if request.method != "POST" and team.standing == Team.Standing.DISQUALIFIED:
        return go_to("teams", visit.competition)
    won = visit.competition.progress_prizes.filter(submission__team=team)
    return show(request, visit, "disqualify", team=team, form=form, members=access.members(team), won=won)


@for_organisers("POST")
def reinstate(request: HttpRequest, visit: Visit, team_id: int) -> HttpResponse:
    team = find(visit.competition.teams.all(), team_id, "team")
    with confirming(request):
        standings.reinstate(team, signed_in(request))
    team.refresh_from_db()
    messages.success(request, f"{team.name} is reinstated, and is {team.standing}.")
    return go_to("teams", visit.competition)


@for_organisers("POST")
def rank_again(request: HttpRequest, visit: Visit, team_id: int) -> HttpResponse:
    team = find(visit.competition.teams.all(), team_id, "team")
    with confirming(request):
        standings.rank_again(team, signed_in(request))
    messages.success(request, f"{team.name} is ranked again.")
    return go_to("teams", visit.competition)


@for_organisers("POST")
def update_grade_details(request: HttpRequest, visit: Visit) -> HttpResponse:
    with confirming(request):
        grading.update_details(visit.competition, signed_in(request))
    messages.success(request, "The grade sheet has everyone's present name, student id and address.")
    return go_to("dashboard", visit.competition)


@for_organisers("GET")
def results(request: HttpRequest, visit: Visit) -> HttpResponse:
    disposition = content_disposition_header(True, f"{visit.competition.slug}-results.csv")
    return HttpResponse(
        grading.results_csv(visit.competition),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
