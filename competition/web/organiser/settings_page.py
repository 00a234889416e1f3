"""Texts, dates, limits and prizes. For a draft this is the last step, which opens it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse

from competition.models import Competition, Split
from competition.services.guards import audit
from competition.services.guards.access import find_row
from competition.services.guards.consequences import Unconfirmed, key_of
from competition.services.guards.errors import WrongState
from competition.services.results import prizes
from competition.services.setup import lifecycle, rules
from competition.web.organiser.rule_forms import PrizeForm, SettingsForm
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming, errors_shown_on, posted


@for_organisers("GET", "POST")
def edit_settings(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    form, question = SettingsForm(competition, posted(request)), None
    split = Split.objects.filter(competition=competition).values_list("folder", flat=True)
    # It stands for what opening would fix and for who could enter, so that a stale page cannot open.
    shown = key_of([*split, competition.entry])
    if form.is_valid():
        try:
            with errors_shown_on(form):
                return _save(request, form, shown)
        except Unconfirmed as unconfirmed:
            # Asked above the form itself, so that a change of mind loses nothing typed.
            question = unconfirmed
    form.catch_up()
    can_open = competition.is_draft and bool(split)
    return render_tab(request, "settings", form=form, question=question, shown=shown, can_open=can_open)


def _save(request: OrganiserRequest, form: SettingsForm, shown: str) -> HttpResponse:
    opening = "open" in request.POST
    if opening and request.competition.is_draft and request.POST.get("shown", shown) != shown:
        raise WrongState(
            "The split, or who can enter, changed after you opened this page, so nothing was saved. "
            "Check “Ready to open?”, then open."
        )
    with confirming(request):
        competition = rules.change(request.competition, request.user, **form.changes)
    if times := _times_now(competition, form.changes):
        messages.info(request, times)
    if opening:
        lifecycle.open_competition(competition, request.user)
        return go_to_tab(request, "invite")
    news = "The settings are saved." if form.changes else "Nothing was changed."
    return go_to_tab(request, "settings", news)


def _times_now(competition: Competition, changes: dict[str, Any]) -> str:
    """Give the times that result from a change of zone or of a time, which may not be those that the form showed."""
    names = [name for name in rules.TIMES if name in changes or "time_zone" in changes]
    times = [
        f"The {rules.LABELS[name]} is {audit.format_time(competition, at)}."
        for name in names
        if (at := getattr(competition, name))
    ]
    if "time_zone" in changes and any(getattr(competition, name) for name in names if name not in changes):
        times.insert(0, "A time that you did not edit is the same moment as before, shown in the new zone.")
    return " ".join(times)


@for_organisers("GET", "POST")
def progress_prizes(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    form = PrizeForm(competition, posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            name = form.cleaned_data["name"]
            prizes.add_progress_prize(competition, request.user, name, form.cleaned_data["moment"])
            return go_to_tab(request, "prizes", f"{name} is added.")
    return render_tab(request, "prizes", form=form, awards=prizes.progress_awards(competition))


@for_organisers("POST")
def remove_prize(request: OrganiserRequest, prize_id: int) -> HttpResponse:
    prizes.remove_progress_prize(
        find_row(request.competition.progress_prizes, prize_id, "prize"), request.user
    )
    return go_to_tab(request, "prizes")


@for_organisers("POST")
def decide_prize(request: OrganiserRequest, prize_id: int) -> HttpResponse:
    prize = find_row(request.competition.progress_prizes, prize_id, "prize")
    with confirming(request):
        prizes.decide_by_hand(prize, request.user)
    return go_to_tab(request, "prizes", f"{prize.name} is decided.")
