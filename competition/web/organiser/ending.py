"""From the deadline on: extend, close, reveal, publish the bundle, delete."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from competition.models import Competition, State, Submission
from competition.services.guards import audit
from competition.services.guards.access import Visit
from competition.services.results import bundles, flags, reveal
from competition.services.setup import deletion, lifecycle, rules
from competition.services.submissions import last_call, moderation
from competition.web.organiser.pages import for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.rule_forms import DeadlineForm
from competition.web.responses.refusals import confirming, shown_on


class _DeleteForm(forms.Form):
    slug = forms.CharField(label="Short name", widget=forms.TextInput({"autocomplete": "off"}))


def _deadline(competition: Competition) -> str:
    if competition.closes_at is None:
        return "Submissions go on until you close them."
    return f"Submissions end at {audit.moment(competition, competition.closes_at)}."


@for_organisers("POST")
def withdraw_last_call(request: HttpRequest, visit: Visit) -> HttpResponse:
    with confirming(request):
        last_call.withdraw(visit.competition, signed_in(request))
    messages.success(request, "The last call is withdrawn.")
    return go_to("dashboard", visit.competition)


@for_organisers("GET", "POST")
def extend(request: HttpRequest, visit: Visit) -> HttpResponse:
    form = DeadlineForm(visit.competition, posted(request))
    if form.is_valid():
        with shown_on(form):
            with confirming(request):
                competition = rules.change(visit.competition, signed_in(request), **form.changes)
            before, after = visit.competition.closes_at, competition.closes_at
            if not form.changes:
                messages.success(request, "Nothing was changed.")
            elif before and after and after < before:
                messages.warning(
                    request, f"The deadline is now earlier than it was. {_deadline(competition)}"
                )
            else:
                messages.success(request, f"The deadline has moved. {_deadline(competition)}")
            return go_to("dashboard", competition)
    return show(request, visit, "extend", form=form)


@for_organisers("POST")
def close(request: HttpRequest, visit: Visit) -> HttpResponse:
    with confirming(request):
        lifecycle.close(visit.competition, signed_in(request))
    return go_to("dashboard", visit.competition)


@for_organisers("GET", "POST")
def start_reveal(request: HttpRequest, visit: Visit) -> HttpResponse:
    """The page is the confirmation."""
    competition = visit.competition
    if request.method == "POST":
        reveal.start(competition, signed_in(request))
    if request.method == "POST" or competition.state != State.CLOSED or competition.reveal_started_at:
        return go_to("dashboard", competition)
    return show(
        request,
        visit,
        "reveal",
        failed=moderation.mendable_failures(competition).count(),
        queued=competition.submissions.filter(status__in=Submission.PENDING).count(),
        flags=len(flags.flags(competition)),
    )


@for_organisers("POST")
def publish_bundle(request: HttpRequest, visit: Visit) -> HttpResponse:
    bundles.publish(visit.competition, signed_in(request))
    return go_to("dashboard", visit.competition)


@for_organisers("GET", "POST")
def delete(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition, form = visit.competition, _DeleteForm(posted(request))
    form.fields["slug"].help_text = f"Type {competition.slug} to confirm."
    if form.is_valid():
        if form.cleaned_data["slug"] == competition.slug:
            deletion.delete_competition(competition, signed_in(request))
            messages.success(request, f"{competition.title} is deleted.")
            return redirect("home")
        form.add_error("slug", "That is not this competition's short name. Nothing was deleted.")
    return show(request, visit, "delete", form=form)
