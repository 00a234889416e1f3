"""A participant's team: its name, its members and its invitations."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from competition.models import Team
from competition.services import access, teams
from competition.services.errors import Refusal, WrongState
from competition.web.pages import member, show
from competition.web.refusals import shown_on


class RenameForm(forms.Form):
    name = forms.CharField(
        label="Team name", max_length=teams.MAX_NAME_LENGTH, help_text="As it appears on the leaderboard."
    )


class InviteForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        help_text="They must have joined the competition. If they have team-mates, those come too.",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def team(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    competition, user = visit.competition, member(visit)
    rename, invite = RenameForm(initial={"name": visit.require_team().name}), InviteForm()
    if request.method != "POST":
        return _page(request, visit, rename, invite)
    match request.POST.get("action"):
        case "rename":
            if (rename := RenameForm(request.POST)).is_valid():
                with shown_on(rename):
                    teams.rename(competition, user, rename.cleaned_data["name"])
                    return _done(request, slug, "The team is renamed.")
        case "invite":
            if (invite := InviteForm(request.POST)).is_valid():
                with shown_on(invite):
                    guest = teams.invite(competition, user, invite.cleaned_data["username"]).guest
                    return _done(
                        request, slug, f"{guest.name} is invited, and can accept on their Team page."
                    )
        case "leave":
            teams.leave(competition, user)
            return _done(request, slug, "You have left, and are now a team of one.")
        case _:
            raise Refusal("The form did not say what to do. Reload the page and try again.")
    return _page(request, visit, rename, invite)


@require_POST
def answer(request: HttpRequest, slug: str, invitation_id: int) -> HttpResponse:
    visit = access.visit(slug, request.user)
    if request.POST.get("action") == "accept":
        try:
            host = teams.accept(visit.competition, member(visit), invitation_id)
        except WrongState as refusal:
            messages.error(request, str(refusal))
            page = _page(
                request, visit, RenameForm(initial={"name": visit.require_team().name}), InviteForm()
            )
            page.status_code = refusal.status
            return page
        return _done(request, slug, f"You are now part of {host.name}.")
    teams.drop_invitation(visit.competition, member(visit), invitation_id)
    return _done(request, slug, "The invitation is gone.")


def _done(request: HttpRequest, slug: str, news: str) -> HttpResponse:
    messages.success(request, news)
    return redirect("team", slug)


def _page(request: HttpRequest, visit: access.Visit, rename: RenameForm, invite: InviteForm) -> HttpResponse:
    own = visit.require_team()
    disqualified = own.standing == Team.Standing.DISQUALIFIED
    return show(
        request,
        visit,
        "team",
        rename=rename,
        invite=invite,
        members=list(own.memberships.select_related("user").order_by("pk")),
        received=own.invitations_received.prefetch_related("host__memberships__user").order_by("pk"),
        sent=own.invitations_sent.select_related("guest").order_by("pk"),
        why_fixed="A disqualified team cannot change."
        if disqualified
        else teams.why_fixed(visit.competition),
    )
