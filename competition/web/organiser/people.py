"""Who gets in: the invitation link, requests to join, and co-organisers."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from competition.models import Competition, User
from competition.services.accounts import users
from competition.services.entrants import entry
from competition.services.guards import access
from competition.services.guards.access import Visit
from competition.services.guards.errors import Gone, Refusal
from competition.web.organiser.pages import find, for_organisers, go_to, posted, show, signed_in
from competition.web.responses.context import is_local, site_url, url_for_others
from competition.web.responses.refusals import confirming, shown_on


class _OrganiserForm(forms.Form):
    username = forms.CharField(
        max_length=150, help_text="They can do all that you can, and their team becomes unranked."
    )


def invitation_link(request: HttpRequest, competition: Competition) -> str:
    return url_for_others(request) + reverse("invitation", args=[competition.invite_code])


@for_organisers("GET")
def invite(request: HttpRequest, visit: Visit) -> HttpResponse:
    if visit.competition.is_draft:
        return go_to("dashboard", visit.competition)
    link = invitation_link(request, visit.competition)
    is_guess = not link.startswith(f"{site_url(request)}/")
    return show(request, visit, "invite", link=link, is_local=is_local(link), is_guess=is_guess)


@for_organisers("POST")
def renew_link(request: HttpRequest, visit: Visit) -> HttpResponse:
    entry.renew_invitation_link(visit.competition, signed_in(request))
    messages.success(request, "This is the new link. The old one no longer works.")
    return go_to("invite", visit.competition)


def _approve_listed(request: HttpRequest, competition: Competition) -> HttpResponse:
    """Only those whom the page showed: nobody gets in unseen by asking a moment later."""
    listed = request.POST["approve"].split()
    waiting = [asked for asked in competition.join_requests.filter(declined=False) if str(asked.pk) in listed]
    for asked in waiting:
        entry.answer_request(asked, signed_in(request), approve=True)
    messages.success(
        request, f"{len(waiting)} {'person is' if len(waiting) == 1 else 'people are'} approved."
    )
    return go_to("people", competition)


@for_organisers("GET", "POST")
def people(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition, form = visit.competition, _OrganiserForm(posted(request))
    if "approve" in request.POST:
        return _approve_listed(request, competition)
    if form.is_valid():
        with shown_on(form):
            username = users.find_user(form.cleaned_data["username"]).username
            with confirming(request):
                entry.add_organiser(competition, signed_in(request), username)
            messages.success(request, f"{username} now organises {competition.title}.")
            return go_to("people", competition)
    requests = competition.join_requests.select_related("user").order_by("declined", "pk")
    return show(
        request,
        visit,
        "people",
        form=form,
        organisers=competition.organisers.order_by("username"),
        pager=Paginator(requests, 100).get_page(request.GET.get("page")),
    )


@for_organisers("POST")
def answer_request(request: HttpRequest, visit: Visit, request_id: int) -> HttpResponse:
    asked = find(visit.competition.join_requests.all(), request_id, "request to join")
    answer = request.POST.get("answer")
    if answer not in ("approve", "decline"):
        raise Refusal("Answer with approve or decline.")
    with confirming(request):
        entry.answer_request(asked, signed_in(request), approve=answer == "approve")
    messages.success(request, f"{asked.user.username} is {answer}d.")
    return go_to("people", visit.competition)


@for_organisers("POST")
def remove_organiser(request: HttpRequest, visit: Visit, user_id: int) -> HttpResponse:
    competition, user = visit.competition, signed_in(request)
    leaving = find(User.objects.all(), user_id, "account")
    if leaving not in competition.organisers.all():
        raise Gone("That person does not organise this competition.")
    entry.remove_organiser(competition, user, leaving)
    messages.success(request, f"{leaving.username} no longer organises {competition.title}.")
    return go_to("people", competition) if access.organises(user, competition) else redirect("home")


@for_organisers("POST")
def remove_participant(request: HttpRequest, visit: Visit, user_id: int) -> HttpResponse:
    leaving = find(User.objects.all(), user_id, "account")
    with confirming(request):
        entry.remove_participant(visit.competition, signed_in(request), leaving)
    messages.success(request, f"{leaving.username} is removed. To undo that, approve them under People.")
    return go_to("teams", visit.competition)
