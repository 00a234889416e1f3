"""Texts, dates, limits and prizes. For a draft this is the last step, which opens it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from competition.models import Competition, Split
from competition.services.guards import audit
from competition.services.guards.access import Visit
from competition.services.guards.consequences import Unconfirmed, key_of
from competition.services.guards.errors import WrongState
from competition.services.results import prizes
from competition.services.setup import lifecycle, rules
from competition.web.organiser.pages import find, for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.rule_forms import PrizeForm, SettingsForm
from competition.web.responses.refusals import confirming, shown_on
from scoring.tasks import TASKS

_TIMES = ("opens_at", "closes_at", "merger_deadline")


@for_organisers("GET", "POST")
def settings(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    form = SettingsForm(competition, posted(request))
    question = None
    if form.is_valid():
        try:
            with shown_on(form):
                return _save(request, competition, form)
        except Unconfirmed as unconfirmed:
            question = (
                unconfirmed  # asked above the form itself, so that a change of mind loses nothing typed
            )
    can_open = competition.is_draft and Split.objects.filter(competition=competition).exists()
    task = TASKS[competition.task]
    form.catch_up()
    shown = _summary(competition)
    return show(
        request, visit, "settings", form=form, question=question, shown=shown, can_open=can_open, task=task
    )


def _summary(competition: Competition) -> str:
    """Return a key for what opening would fix and for who could enter, so that a stale page cannot open."""
    split = Split.objects.filter(competition=competition).values_list("folder", flat=True)
    return key_of([*split, competition.entry])


def _save(request: HttpRequest, competition: Competition, form: SettingsForm) -> HttpResponse:
    if (
        "open" in request.POST
        and competition.is_draft
        and request.POST.get("shown") not in (None, _summary(competition))
    ):
        raise WrongState(
            "The split, or who can enter, changed after you opened this page, so nothing was saved. "
            "Check “Ready to open?”, then open."
        )
    with confirming(request):
        competition = rules.change(competition, signed_in(request), **form.changes)
    if times := _times_now(competition, form.changes):
        messages.info(request, times)
    if "open" in request.POST:
        lifecycle.open_competition(competition, signed_in(request))
        return go_to("invite", competition)
    messages.success(request, "The settings are saved." if form.changes else "Nothing was changed.")
    return go_to("settings", competition)


def _times_now(competition: Competition, changes: dict[str, Any]) -> str:
    """Give the times that result from a change of zone or of a time, which may not be those that the form showed."""
    names = [name for name in _TIMES if name in changes or "time_zone" in changes]
    times = [
        f"The {rules.LABELS[name]} is {audit.moment(competition, at)}."
        for name in names
        if (at := getattr(competition, name))
    ]
    if "time_zone" in changes and any(getattr(competition, name) for name in names if name not in changes):
        times.insert(0, "A time that you did not edit is the same moment as before, shown in the new zone.")
    return " ".join(times)


@for_organisers("GET", "POST")
def progress_prizes(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    form = PrizeForm(competition, posted(request))
    if form.is_valid():
        with shown_on(form):
            name, at = form.cleaned_data["name"], form.cleaned_data["moment"]
            prizes.add_progress_prize(competition, signed_in(request), name, at)
            messages.success(request, f"{name} is added.")
            return go_to("prizes", competition)
    return show(request, visit, "prizes", form=form, awards=prizes.progress_awards(competition))


@for_organisers("POST")
def remove_prize(request: HttpRequest, visit: Visit, prize_id: int) -> HttpResponse:
    prize = find(visit.competition.progress_prizes.all(), prize_id, "prize")
    prizes.remove_progress_prize(prize, signed_in(request))
    return go_to("prizes", visit.competition)


@for_organisers("POST")
def decide_prize(request: HttpRequest, visit: Visit, prize_id: int) -> HttpResponse:
    prize = find(visit.competition.progress_prizes.all(), prize_id, "prize")
    with confirming(request):
        prizes.decide_by_hand(prize, signed_in(request))
    messages.success(request, f"{prize.name} is decided.")
    return go_to("prizes", visit.competition)
