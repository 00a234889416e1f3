"""From the deadline on: extend, close, reveal, publish the bundle, delete."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from competition.models import State
from competition.services.guards import audit, deadlines, failures
from competition.services.results import bundles, flagging, reveal
from competition.services.setup import deletion, lifecycle, rules
from competition.services.submissions import last_call
from competition.web.organiser.rule_forms import DeadlineForm
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming, errors_shown_on, posted


class _DeleteForm(forms.Form):
    slug = forms.CharField(label="Short name", widget=forms.TextInput({"autocomplete": "off"}))


@for_organisers("POST")
def withdraw_last_call(request: OrganiserRequest) -> HttpResponse:
    with confirming(request):
        last_call.withdraw(request.competition, request.user)
    return go_to_tab(request, "dashboard", "The last call is withdrawn.")


@for_organisers("GET", "POST")
def move_deadline(request: OrganiserRequest) -> HttpResponse:
    form = DeadlineForm(request.competition, posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return _save_deadline(request, form)
    return render_tab(request, "extend", form=form)


def _save_deadline(request: OrganiserRequest, form: DeadlineForm) -> HttpResponse:
    with confirming(request):
        changed = rules.change(request.competition, request.user, **form.changes)
    if not form.changes:
        return go_to_tab(request, "dashboard", "Nothing was changed.")
    before, after = request.competition.closes_at, changed.closes_at
    end = f"end at {audit.format_time(changed, after)}" if after else "go on until you close them"
    if before and after and after < before:
        messages.warning(request, f"The deadline is now earlier than it was. Submissions {end}.")
        return go_to_tab(request, "dashboard")
    return go_to_tab(request, "dashboard", f"The deadline has moved. Submissions {end}.")


@for_organisers("POST")
def close_now(request: OrganiserRequest) -> HttpResponse:
    with confirming(request):
        lifecycle.close(request.competition, request.user)
    return go_to_tab(request, "dashboard")


@for_organisers("GET", "POST")
def start_reveal(request: OrganiserRequest) -> HttpResponse:
    """Start the reveal. Its page is the confirmation."""
    competition = request.competition
    if request.method == "POST":
        reveal.start(competition, request.user)
    elif competition.state == State.CLOSED and not competition.reveal_started_at:
        queued = competition.submissions.pending().count()
        failed = failures.rescorable_failures(competition).count()
        flags, extensions = len(flagging.find_flags(competition)), deadlines.past_the_close(competition)
        return render_tab(request, "reveal", failed=failed, queued=queued, flags=flags, extensions=extensions)
    return go_to_tab(request, "dashboard")


@for_organisers("POST")
def publish_bundle(request: OrganiserRequest) -> HttpResponse:
    bundles.publish(request.competition, request.user)
    return go_to_tab(request, "dashboard")


@for_organisers("GET", "POST")
def delete_competition(request: OrganiserRequest) -> HttpResponse:
    competition, form = request.competition, _DeleteForm(posted(request))
    form.fields["slug"].help_text = f"Type {competition.slug} to confirm."
    if form.is_valid():
        if form.cleaned_data["slug"] == competition.slug:
            deletion.delete_competition(competition, request.user)
            messages.success(request, f"{competition.title} is deleted.")
            return redirect("home")
        form.add_error("slug", "That is not this competition's short name. Nothing was deleted.")
    return render_tab(request, "delete", form=form)
