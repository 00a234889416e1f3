"""From the deadline on: extend, close, reveal, publish the bundle, delete."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from competition.models import State, Submission
from competition.services import bundles, deletion, flags, lifecycle, moderation, reveal, rules
from competition.services.access import Visit
from competition.web.organiser.pages import for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.rule_forms import DeadlineForm
from competition.web.refusals import shown_on


class _DeleteForm(forms.Form):
    slug = forms.CharField(label="Short name", widget=forms.TextInput({"autocomplete": "off"}))


@for_organisers("GET", "POST")
def extend(request: HttpRequest, visit: Visit) -> HttpResponse:
    form = DeadlineForm(visit.competition, posted(request))
    if form.is_valid():
        with shown_on(form):
            before = visit.competition.closes_at
            after = rules.change(visit.competition, signed_in(request), **form.changes).closes_at
            if before and after and after < before:
                messages.warning(request, "The deadline has moved, and is now earlier than it was.")
            else:
                messages.success(
                    request, "The deadline has moved." if form.changes else "Nothing was changed."
                )
            return go_to("dashboard", visit.competition)
    return show(request, visit, "extend", form=form)


@for_organisers("POST")
def close(request: HttpRequest, visit: Visit) -> HttpResponse:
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
