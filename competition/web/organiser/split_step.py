"""The second step of the set-up: choose what the competition is, and split."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse

from competition.models import Draft, Job
from competition.services.queue import jobs
from competition.services.setup import drafts, rules
from competition.web.organiser.plan_form import PlanForm, values_of, values_typed
from competition.web.organiser.presets import PRESETS, Inspection, obstacle
from competition.web.organiser.ratings_step import draft_of
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import errors_shown_on, posted
from scoring.tasks import TASKS


def _initial_values(request: OrganiserRequest, draft: Draft, inspection: Inspection) -> dict[str, Any]:
    """Return what the form shows: what was typed, a chosen preset, the last plan, or the first preset that fits."""
    if "changed" in request.GET:
        return values_typed(request.GET, request.GET["changed"])
    usable = [name for name, preset in PRESETS.items() if not preset.obstacle(inspection)]
    name = request.GET.get("preset", "")
    if name not in usable:
        if draft.split_settings and not obstacle(TASKS[draft.split_settings["task"]], inspection):
            return values_of(drafts.plan_of(draft.competition))
        name = usable[0]
    return values_of(PRESETS[name].plan) | {"preset": name}


@for_organisers("GET", "POST")
def choose_split(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    draft = draft_of(request, competition)
    if draft is None:
        return go_to_tab(request, "dashboard")
    if draft.is_import:
        return go_to_tab(request, "columns")
    if not (inspection := draft.inspection):
        return go_to_tab(request, "ratings")
    form = PlanForm(inspection, _initial_values(request, draft, inspection), posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            drafts.request_split(competition, request.user, form.plan(drafts.plan_of(competition).read))
            preset = PRESETS.get(form.cleaned_data["preset"])
            if preset and (kept := ", ".join(rules.apply_preset(competition, preset.rules))):
                messages.info(request, f"Your own settings are kept in place of the preset's: {kept}.")
            return go_to_tab(request, "report")
    offered = [(name, each, each.obstacle(inspection)) for name, each in PRESETS.items()]
    split_before = jobs.latest(competition, Job.Kind.SPLIT)
    return render_tab(request, "split", form=form, presets=offered, split_before=split_before)
