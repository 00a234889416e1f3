"""A participant's team: its name, its members and its invitations."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from competition.models import User
from competition.services.entrants import merging, team_names, teams
from competition.services.guards import access, names, notices
from competition.services.guards.errors import Refusal, WrongState
from competition.web.responses import pages
from competition.web.responses.form_handling import errors_shown_on
from competition.web.responses.pages import CompetitionRequest, competition_view, redirect_to
from competition.web.responses.refusals import previous_page


class _RenameForm(forms.Form):
    name = forms.CharField(
        label="Team name", max_length=names.MAX_LENGTH, help_text="As it appears on the leaderboard."
    )


class _InviteForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        help_text="They must have joined the competition. If they have team-mates, those come too.",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
    )


class _DismissForm(forms.Form):
    up_to = forms.IntegerField()


def _member(request: CompetitionRequest) -> User:
    """Return the visitor, who must be in a team."""
    request.visit.require_team()
    return pages.signed_in(request)


@competition_view("GET", "POST")
def team(request: CompetitionRequest) -> HttpResponse:
    competition, user = request.competition, _member(request)
    if request.method != "POST":
        return _team_page(request)
    match request.POST.get("action"):
        case "rename":
            if (rename := _RenameForm(request.POST)).is_valid():
                with errors_shown_on(rename):
                    teams.rename(competition, user, rename.cleaned_data["name"])
                    return redirect_to(request, "team", "The team is renamed.")
            return _team_page(request, rename=rename)
        case "invite":
            if (invite := _InviteForm(request.POST)).is_valid():
                with errors_shown_on(invite):
                    guest = teams.invite(competition, user, invite.cleaned_data["username"]).guest
                    news = f"{guest.name} is invited, and can accept on their Team page."
                    return redirect_to(request, "team", news)
            return _team_page(request, invite=invite)
        case "leave":
            teams.leave(competition, user)
            return redirect_to(request, "team", "You have left, and are now a team of one.")
    raise Refusal("The form did not say what to do. Reload the page and try again.")


@competition_view("POST")
def answer_invitation(request: CompetitionRequest, invitation_id: int) -> HttpResponse:
    competition, user = request.competition, _member(request)
    if request.POST.get("action") != "accept":
        teams.drop_invitation(competition, user, invitation_id)
        return redirect_to(request, "team", "The invitation is gone.")
    try:
        host = teams.accept(competition, user, invitation_id, shown=request.POST.get("shown"))
    except WrongState as refusal:
        return _team_page(request, refusal=refusal)
    return redirect_to(request, "team", f"You are now part of {host.name}.")


@competition_view("POST")
def dismiss_notices(request: CompetitionRequest) -> HttpResponse:
    user = _member(request)
    if (form := _DismissForm(request.POST)).is_valid():
        notices.dismiss(request.competition, user, up_to=form.cleaned_data["up_to"])
    if back := previous_page(request):
        return redirect(back)
    return redirect_to(request, "team")


def _team_page(
    request: CompetitionRequest,
    rename: _RenameForm | None = None,
    invite: _InviteForm | None = None,
    refusal: Refusal | None = None,
) -> HttpResponse:
    competition, own = request.competition, request.visit.require_team()
    why_fixed = ""
    if request.visit.is_disqualified:
        why_fixed = "A disqualified team cannot change."
    else:
        try:
            merging.require_movable(competition, own)
            merging.require_free_choice(competition, User.objects.filter(pk=_member(request).pk))
        except WrongState as fixed:
            why_fixed = str(fixed)
    received = [] if why_fixed else own.invitations_received.select_related("host", "guest").order_by("pk")
    status = refusal.status if refusal else 200
    return pages.render_page(
        request,
        "competition/team",
        status,
        rename=rename or _RenameForm(initial={"name": own.name}),
        invite=invite or _InviteForm(),
        refusal=refusal,
        members=access.members(own),
        mergers=[merging.plan_merger(competition, invitation) for invitation in received],
        sent=own.invitations_sent.select_related("guest").order_by("pk"),
        why_fixed=why_fixed,
        name_is_mine=team_names.is_default_of(own.name, _member(request)),
    )
