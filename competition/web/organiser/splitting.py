"""The second step of the set-up: choose what the competition is, and split."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from competition.models import Competition, Draft, Job
from competition.services.guards.access import Visit
from competition.services.queue import jobs
from competition.services.setup import drafts, rules
from competition.web.organiser import presets
from competition.web.organiser.pages import for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.plan_form import PlanForm, values_of, values_typed
from competition.web.organiser.presets import PRESETS, Inspection
from competition.web.organiser.reading import draft_of
from competition.web.organiser.wording import for_page
from competition.web.responses.refusals import shown_on
from scoring.data.errors import InputError


def _values(request: HttpRequest, draft: Draft, inspection: Inspection) -> dict[str, Any]:
    if "changed" in request.GET:
        return values_typed(request.GET, request.GET["changed"])
    usable = presets.usable_presets(inspection)
    name = request.GET.get("preset", "")
    if name not in usable:
        if draft.split_settings and not presets.obstacle(draft.split_settings["task"], inspection):
            return values_of(drafts.plan_of(draft.competition))
        name = usable[0]
    return values_of(PRESETS[name].plan_for(inspection)) | {"preset": name}


def _start(request: HttpRequest, competition: Competition, form: PlanForm) -> None:
    user = signed_in(request)
    try:
        drafts.request_split(competition, user, form.plan(drafts.plan_of(competition).read))
    except InputError as error:
        raise InputError(for_page(error)) from None
    preset = PRESETS.get(form.cleaned_data["preset"])
    if preset and (kept := rules.suggest(competition, preset.rules)):
        messages.info(request, f"Your own settings are kept in place of the preset's: {', '.join(kept)}.")


@for_organisers("GET", "POST")
def split(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    draft = draft_of(request, competition)
    if draft is None or not draft.inspection:
        return go_to("ratings" if draft else "dashboard", competition)
    form = PlanForm(draft.inspection, _values(request, draft, draft.inspection), posted(request))
    if form.is_valid():
        with shown_on(form):
            _start(request, competition, form)
            return go_to("report", competition)
    return show(
        request,
        visit,
        "split",
        form=form,
        presets=[
            (name, preset, presets.obstacle(preset.plan.split.task, draft.inspection))
            for name, preset in PRESETS.items()
        ],
        split_before=jobs.latest(competition, Job.Kind.SPLIT) is not None,
    )
