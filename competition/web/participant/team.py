"""A participant's team: its name, its members and its invitations."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from competition.services.entrants import merging, team_names, teams
from competition.services.guards import access, notices
from competition.services.guards.errors import Refusal, WrongState
from competition.web.responses.context import member, show
from competition.web.responses.refusals import previous_page, shown_on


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


class _DismissForm(forms.Form):
    up_to = forms.IntegerField()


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
    if request.POST.get("action") != "accept":
        teams.drop_invitation(visit.competition, member(visit), invitation_id)
        return _done(request, slug, "The invitation is gone.")
    try:
        host = teams.accept(visit.competition, member(visit), invitation_id, shown=request.POST.get("shown"))
    except WrongState as refusal:
        rename = RenameForm(initial={"name": visit.require_team().name})
        page = _page(request, visit, rename, InviteForm(), refusal=refusal)
        page.status_code = refusal.status
        return page
    return _done(request, slug, f"You are now part of {host.name}.")


@require_POST
def dismiss_notices(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    user = member(visit)
    if (form := _DismissForm(request.POST)).is_valid():
        notices.dismiss(visit.competition, user, up_to=form.cleaned_data["up_to"])
    return redirect(previous_page(request) or reverse("team", args=[slug]))


def _done(request: HttpRequest, slug: str, news: str) -> HttpResponse:
    messages.success(request, news)
    return redirect("team", slug)


def _page(
    request: HttpRequest,
    visit: access.Visit,
    rename: RenameForm,
    invite: InviteForm,
    refusal: Refusal | None = None,
) -> HttpResponse:
    own, user = visit.require_team(), member(visit)
    why_fixed = (
        "A disqualified team cannot change." if visit.is_disqualified else teams.why_fixed(visit.competition)
    )
    received = [] if why_fixed else own.invitations_received.select_related("host", "guest").order_by("pk")
    return show(
        request,
        visit,
        "team",
        rename=rename,
        invite=invite,
        refusal=refusal,
        members=list(own.memberships.select_related("user").order_by("pk")),
        mergers=[merging.foresee(visit.competition, invitation) for invitation in received],
        sent=own.invitations_sent.select_related("guest").order_by("pk"),
        why_fixed=why_fixed,
        name_is_mine=team_names.is_default_of(own.name, user),
    )
