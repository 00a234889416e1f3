"""Milestones, and more time for one team."""

from django import forms
from django.http import HttpResponse
from django.utils import timezone

from competition.services.guards import names
from competition.services.guards.access import find_row
from competition.services.submissions import extensions, milestones
from competition.web.organiser.rule_forms import MomentForm
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.organiser.wall_clock import WallClockField
from competition.web.responses.form_handling import confirming, errors_shown_on, posted


class _MilestoneForm(MomentForm):
    name = forms.CharField(
        max_length=names.MAX_LENGTH,
        help_text="Such as “midterm”. It begins three columns of the grade sheet.",
    )


class _ExtensionForm(MomentForm):
    deadline = forms.ChoiceField(label="More time for", widget=forms.RadioSelect)
    at = WallClockField(label="Until")


@for_organisers("GET", "POST")
def list_milestones(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    form = _MilestoneForm(competition, posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            added = milestones.add(
                competition, request.user, form.cleaned_data["name"], form.cleaned_data["moment"]
            )
            return go_to_tab(request, "milestones", f"{added.name} is added.")
    rows, granted = competition.milestones.order_by("at", "pk"), extensions.listed(competition)
    return render_tab(request, "milestones", form=form, rows=rows, extensions=granted, now=timezone.now())


@for_organisers("GET", "POST")
def move_milestone(request: OrganiserRequest, milestone_id: int) -> HttpResponse:
    milestone = find_row(request.competition.milestones, milestone_id, "milestone")
    form = MomentForm(request.competition, posted(request), milestone.at)
    if form.is_valid():
        with errors_shown_on(form):
            with confirming(request):
                milestones.move(milestone, request.user, form.cleaned_data["moment"])
            return go_to_tab(request, "milestones", f"{milestone.name} has moved.")
    return render_tab(request, "move_milestone", here="milestones", form=form, milestone=milestone)


@for_organisers("POST")
def remove_milestone(request: OrganiserRequest, milestone_id: int) -> HttpResponse:
    milestone = find_row(request.competition.milestones, milestone_id, "milestone")
    milestones.remove(milestone, request.user)
    return go_to_tab(request, "milestones", f"{milestone.name} is removed.")


@for_organisers("GET", "POST")
def give_more_time(request: OrganiserRequest, team_id: int) -> HttpResponse:
    competition = request.competition
    team, form = find_row(competition.teams, team_id, "team"), _ExtensionForm(competition, posted(request))
    form.fields["deadline"].choices = offered = extensions.choices(competition)  # type: ignore[attr-defined]
    if form.is_valid():
        with errors_shown_on(form):
            with confirming(request):
                extensions.grant(
                    team, request.user, form.cleaned_data["deadline"], form.cleaned_data["moment"]
                )
            return go_to_tab(request, "milestones", f"{team.name} has more time.")
    return render_tab(request, "more_time", here="teams", form=form, team=team, offered=offered)


@for_organisers("POST")
def end_extension(request: OrganiserRequest, extension_id: int) -> HttpResponse:
    extension = find_row(extensions.listed(request.competition), extension_id, "extension")
    with confirming(request):
        extensions.end(extension, request.user)
    return go_to_tab(request, "milestones", f"The extension of {extension.team.name} has ended.")
