"""Texts, dates, limits and prizes. For a draft this is the last step, which opens it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from competition.models import Split
from competition.services import lifecycle, prizes, rules
from competition.services.access import Visit
from competition.web.organiser.pages import find, for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.rule_forms import PrizeForm, SettingsForm
from competition.web.refusals import shown_on
from scoring.tasks import TASKS


@for_organisers("GET", "POST")
def settings(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition, user = visit.competition, signed_in(request)
    form = SettingsForm(competition, posted(request))
    if form.is_valid():
        with shown_on(form):
            rules.change(competition, user, **form.changes)
            if "open" in request.POST:
                lifecycle.open_competition(competition, user)
                return go_to("invite", competition)
            messages.success(request, "The settings are saved." if form.changes else "Nothing was changed.")
            return go_to("settings", competition)
    can_open = competition.is_draft and Split.objects.filter(competition=competition).exists()
    return show(request, visit, "settings", form=form, can_open=can_open, task=TASKS[competition.task])


@for_organisers("GET", "POST")
def progress_prizes(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    form = PrizeForm(competition, posted(request))
    if form.is_valid():
        with shown_on(form):
            name, at = form.cleaned_data["name"], form.cleaned_data["moment"]
            prizes.add_progress_prize(competition, signed_in(request), name, at)
            return go_to("prizes", competition)
    return show(request, visit, "prizes", form=form, awards=prizes.progress_awards(competition))


@for_organisers("POST")
def remove_prize(request: HttpRequest, visit: Visit, prize_id: int) -> HttpResponse:
    prize = find(visit.competition.progress_prizes.all(), prize_id, "prize")
    prizes.remove_progress_prize(prize, signed_in(request))
    return go_to("prizes", visit.competition)
