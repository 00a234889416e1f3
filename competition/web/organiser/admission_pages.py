"""Who gets in: the invitation link, requests to join, and co-organisers."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from competition.http.site_address import is_local, site_url, url_for_others
from competition.models import User
from competition.services.entrants import admission
from competition.services.guards import access
from competition.services.guards.access import find_row
from competition.services.guards.errors import Gone, Refusal
from competition.services.guards.usernames import find_user
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming, errors_shown_on, posted
from competition.web.responses.pages import paginate


class _OrganiserForm(forms.Form):
    username = forms.CharField(
        max_length=150, help_text="They can do all that you can, and their team becomes unranked."
    )


def invitation_link(request: OrganiserRequest) -> str:
    return url_for_others(request) + reverse("invitation", args=[request.competition.invite_code])


@for_organisers("GET")
def show_link(request: OrganiserRequest) -> HttpResponse:
    if request.competition.is_draft:
        return go_to_tab(request, "dashboard")
    link = invitation_link(request)
    is_guess = not link.startswith(f"{site_url(request)}/")
    return render_tab(request, "invite", link=link, is_local=is_local(link), is_guess=is_guess)


@for_organisers("POST")
def renew_link(request: OrganiserRequest) -> HttpResponse:
    admission.renew_invitation_link(request.competition, request.user)
    return go_to_tab(request, "invite", "This is the new link. The old one no longer works.")


def _approve_listed(request: OrganiserRequest) -> HttpResponse:
    """Approve only those whom the page showed: nobody gets in unseen by asking a moment later."""
    listed, waiting = (
        request.POST["approve"].split(),
        request.competition.join_requests.filter(declined=False),
    )
    approved = [asked for asked in waiting if str(asked.pk) in listed]
    for asked in approved:
        admission.answer_request(asked, request.user, approve=True)
    who = "person is" if len(approved) == 1 else "people are"
    return go_to_tab(request, "people", f"{len(approved)} {who} approved.")


@for_organisers("GET", "POST")
def list_people(request: OrganiserRequest) -> HttpResponse:
    competition, form = request.competition, _OrganiserForm(posted(request))
    if "approve" in request.POST:
        return _approve_listed(request)
    if form.is_valid():
        with errors_shown_on(form):
            username = find_user(form.cleaned_data["username"]).username
            with confirming(request):
                admission.add_organiser(competition, request.user, username)
            return go_to_tab(request, "people", f"{username} now organises {competition.title}.")
    pager = paginate(
        request, competition.join_requests.select_related("user").order_by("declined", "pk"), 100
    )
    organisers = competition.organisers.order_by("username")
    return render_tab(request, "people", form=form, organisers=organisers, pager=pager)


@for_organisers("POST")
def answer_request(request: OrganiserRequest, request_id: int) -> HttpResponse:
    asked = find_row(request.competition.join_requests, request_id, "request to join")
    answer = request.POST.get("answer")
    if answer not in ("approve", "decline"):
        raise Refusal("Answer with approve or decline.")
    with confirming(request):
        admission.answer_request(asked, request.user, approve=answer == "approve")
    return go_to_tab(request, "people", f"{asked.user.username} is {answer}d.")


@for_organisers("POST")
def remove_organiser(request: OrganiserRequest, user_id: int) -> HttpResponse:
    competition, leaving = request.competition, find_row(User.objects, user_id, "account")
    if leaving not in competition.organisers.all():
        raise Gone("That person does not organise this competition.")
    admission.remove_organiser(competition, request.user, leaving)
    messages.success(request, f"{leaving.username} no longer organises {competition.title}.")
    return go_to_tab(request, "people") if access.organises(request.user, competition) else redirect("home")


@for_organisers("POST")
def remove_participant(request: OrganiserRequest, user_id: int) -> HttpResponse:
    leaving = find_row(User.objects, user_id, "account")
    with confirming(request):
        admission.remove_participant(request.competition, request.user, leaving)
    return go_to_tab(
        request, "teams", f"{leaving.username} is removed. To undo that, approve them under People."
    )
