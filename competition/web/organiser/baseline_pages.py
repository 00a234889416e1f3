"""Named baselines, and which row of the board is the reference."""

from django import forms
from django.http import HttpRequest, HttpResponse

from competition.http.receiving import receives_files, uploaded_file
from competition.models import Split
from competition.services.guards import names
from competition.services.guards.access import find_row
from competition.services.submissions import accepting, baselines
from competition.web.organiser.tabs import (
    OrganiserRequest,
    for_organisers,
    go_to_tab,
    organiser_visit,
    render_tab,
)
from competition.web.responses.form_handling import confirming, errors_shown_on, posted
from competition.web.responses.repeats import sent_once


class _NameForm(forms.Form):
    name = forms.CharField(max_length=names.MAX_LENGTH, help_text="As it appears on the leaderboard.")


def _limit(request: HttpRequest, slug: str) -> int:
    return accepting.size_limit(organiser_visit(slug, request.user).competition)


@receives_files(_limit)
@sent_once
@for_organisers("GET", "POST")
def list_baselines(request: OrganiserRequest) -> HttpResponse:
    competition, form = request.competition, _NameForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            row = baselines.add(competition, request.user, form.cleaned_data["name"], uploaded_file(request))
            return go_to_tab(
                request, "baselines", f"The file of {row.team.name} has arrived. Its outcome is below."
            )
    rows = list(baselines.listed(competition))
    limit = Split.objects.filter(competition=competition).values_list("submission_limit", flat=True).first()
    return render_tab(
        request, "baselines", form=form, rows=rows, pending=any(row.is_pending for row in rows), limit=limit
    )


@for_organisers("POST")
def remove_baseline(request: OrganiserRequest, baseline_id: int) -> HttpResponse:
    team = find_row(baselines.listed(request.competition), baseline_id, "baseline").team
    with confirming(request):
        baselines.remove(team, request.user)
    return go_to_tab(request, "baselines", f"{team.name} is removed.")


@for_organisers("POST")
def toggle_reference(request: OrganiserRequest, baseline_id: int) -> HttpResponse:
    """Make a baseline the reference or, if the form says `undo`, go back to the task's own model."""
    team = find_row(baselines.listed(request.competition), baseline_id, "baseline").team
    with confirming(request):
        baselines.set_reference(request.competition, request.user, None if "undo" in request.GET else team)
    return go_to_tab(request, "baselines", "The reference has changed.")
