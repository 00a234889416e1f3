"""Everyone's submissions and teams."""

from django import forms
from django.contrib import messages
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from competition.models import Competition, Submission, Team, User
from competition.models.folding import fold
from competition.services.accounts import users
from competition.services.entrants import eligibility
from competition.services.guards import access, failures
from competition.services.guards.access import find_row
from competition.services.submissions import rescoring
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming, errors_shown_on, posted
from competition.web.responses.pages import paginate, search_text


class _ReasonForm(forms.Form):
    reason = forms.CharField(
        max_length=500, widget=forms.Textarea({"rows": 3}), help_text="Every entrant can read it in the log."
    )


class _TeamFilter(forms.Form):
    team = forms.IntegerField()


def _teams_matching(competition: Competition, text: str) -> QuerySet[Team]:
    """Return the teams with this text in their name, or with a member whom a search for it finds."""
    if not text:
        return competition.teams.all()
    members = competition.memberships.select_related("user")
    with_a_match = {member.team_id for member in members if users.matches(member.user, text)}
    on_roster = {row.user_id for row in competition.roster.all() if users.matches_details(row, text)}
    with_a_match |= {member.team_id for member in members if member.user_id in on_roster}
    return competition.teams.filter(Q(folded_name__contains=fold(text)) | Q(pk__in=with_a_match))


@for_organisers("GET")
def list_submissions(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    can_repeat = Exists(failures.rescorable(competition).filter(pk=OuterRef("pk")))
    rows = competition.submissions.select_related("team").annotate(can_repeat=can_repeat).order_by("-pk")
    status, search, team = request.GET.get("status"), search_text(request), None
    if status in Submission.Status.values:
        rows = rows.filter(status=status)
    if search:
        rows = rows.filter(team__in=_teams_matching(competition, search))
    if (wanted := _TeamFilter(request.GET)).is_valid():
        team = find_row(competition.teams, wanted.cleaned_data["team"], "team")
        rows = rows.filter(team=team)
    pager, statuses = paginate(request, rows), Submission.Status.choices
    return render_tab(request, "submissions", pager=pager, statuses=statuses, search=search, team=team)


def _queue_again(request: OrganiserRequest, rows: QuerySet[Submission]) -> None:
    count = rescoring.score_again(request.competition, request.user, rows)
    messages.success(request, f"{count} submission{pluralize(count, ' was,s were')} queued again.")


@for_organisers("POST")
def score_again(request: OrganiserRequest, submission_id: int) -> HttpResponse:
    rows = request.competition.submissions
    _queue_again(request, rows.filter(pk=find_row(rows, submission_id, "submission").pk))
    return redirect(reverse("organiser:submissions", args=[request.competition.slug], query=request.GET))


@for_organisers("POST")
def score_failed_again(request: OrganiserRequest) -> HttpResponse:
    _queue_again(request, failures.rescorable_failures(request.competition))
    return go_to_tab(request, "dashboard")


@for_organisers("GET")
def list_teams(request: OrganiserRequest) -> HttpResponse:
    competition, search = request.competition, search_text(request)
    rows = (
        _teams_matching(competition, search)
        .exclude(standing=Team.Standing.REFERENCE)
        .select_related("best")
        .prefetch_related("memberships__user")
        .order_by(F("best_loss").asc(nulls_last=True), "best", "pk")
    )
    organisers = access.organisers_among(User.objects.all(), competition)
    with_organiser = competition.memberships.filter(user__in=organisers).values_list("team", flat=True)
    return render_tab(
        request,
        "teams",
        pager=paginate(request, rows),
        search=search,
        organisers=set(organisers),
        roster_names=dict(competition.roster.exclude(user=None).values_list("user", "full_name")),
        with_organiser=set(with_organiser),
    )


@for_organisers("GET", "POST")
def disqualify(request: OrganiserRequest, team_id: int) -> HttpResponse:
    team, form = find_row(request.competition.teams, team_id, "team"), _ReasonForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            eligibility.disqualify(team, request.user, form.cleaned_data["reason"])
            return go_to_tab(request, "teams", f"{team.name} is disqualified.")
    if not form.is_bound and team.is_disqualified:
        return go_to_tab(request, "teams")
    won = request.competition.progress_prizes.filter(submission__team=team)
    return render_tab(request, "disqualify", team=team, form=form, members=access.members(team), won=won)


@for_organisers("POST")
def reinstate(request: OrganiserRequest, team_id: int) -> HttpResponse:
    team = find_row(request.competition.teams, team_id, "team")
    with confirming(request):
        eligibility.reinstate(team, request.user)
    team.refresh_from_db()
    return go_to_tab(request, "teams", f"{team.name} is reinstated, and is {team.standing}.")


@for_organisers("POST")
def rank_again(request: OrganiserRequest, team_id: int) -> HttpResponse:
    team = find_row(request.competition.teams, team_id, "team")
    with confirming(request):
        eligibility.rank_again(team, request.user)
    return go_to_tab(request, "teams", f"{team.name} is ranked again.")
