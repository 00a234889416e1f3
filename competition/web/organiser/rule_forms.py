"""Forms for a competition's texts, dates and limits. They pass on only what the organiser changed."""

from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.http import QueryDict

from competition.models import Competition, Entry
from competition.services.setup import rules
from competition.web.organiser.times import WallClockField, ZonedForm
from competition.web.responses.preview import MarkdownArea


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"Factory", "localtime"})


class MarkdownField(forms.CharField):
    widget = MarkdownArea({"rows": 6})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class _PercentField(forms.FloatField):
    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else round(percent / 100, 12)


class ChangeForm(ZonedForm):
    """Each field carries the value that it showed, so that a page left open undoes nothing done since."""

    def __init__(self, competition: Competition, data: QueryDict | None = None) -> None:
        super().__init__(data.copy() if data is not None else None, label_suffix="")
        self.changes: dict[str, Any] = {}
        self._settings = list(self.fields)
        frozen = rules.frozen(competition)
        for name, field in self.fields.items():
            self.initial[name] = getattr(competition, name)
            if isinstance(field, _PercentField) and self.initial[name] is not None:
                self.initial[name] = round(self.initial[name] * 100, 10)
            # One that froze after the page was drawn stays live, so that a change is refused, not dropped.
            field.disabled = name in frozen and self.add_initial_prefix(name) not in self.data
            field.show_hidden_initial = not field.disabled
            if name in frozen:
                field.help_text = f"Fixed: {frozen[name]}."
        chosen = self.data.get("time_zone")
        self.zone = ZoneInfo(chosen) if chosen in zone_names() else competition.zone
        times = [name for name, field in self.fields.items() if isinstance(field, WallClockField)]
        self.show_times(competition.zone, {name: getattr(competition, name) for name in times})

    def clean(self) -> None:
        for name in self._settings:
            if name in self.errors or not self.is_moved(name) or self._was_overtaken(name):
                continue
            is_time = isinstance(self.fields[name], WallClockField)
            self.changes[name] = self.instant(name) if is_time else self.cleaned_data[name]

    def _was_overtaken(self, name: str) -> bool:
        """Whether the setting has changed since the page was drawn. Saving once more then overrules that."""
        field, shown, now = self.fields[name], self.add_initial_prefix(name), self.initial[name]
        if shown not in self.data:
            return False
        if not all(field.has_changed(field.to_python(now), self.data.get(key)) for key in (shown, name)):
            return False
        self.data[shown] = "" if now is None else str(now)  # type: ignore[index]
        present = f"{now:%Y-%m-%d %H:%M}" if isinstance(now, datetime) else f"“{now or ''}”"
        self.add_error(
            name, f"This changed after you opened the page. Save again to overrule that. It is now {present}"
        )
        return True

    def catch_up(self) -> None:
        """Before a sent form is drawn again, bring the fields that were not touched up to date."""
        if not self.is_bound:
            return
        same_zone = self.data.get("time_zone") == self.initial.get("time_zone")
        for name in self._settings:
            now, shown = self.initial[name], self.add_initial_prefix(name)
            # The typed times are in the zone on the form, so that and the others stay together.
            needs_zone = name == "time_zone" or isinstance(self.fields[name], WallClockField)
            if (
                shown not in self.data
                or name in self.errors
                or self.is_moved(name)
                or (needs_zone and not same_zone)
            ):
                continue
            text = now.isoformat(timespec="minutes") if isinstance(now, datetime) else str(now)
            self.data[name] = self.data[shown] = "" if now is None else text  # type: ignore[index]


class DeadlineForm(ChangeForm):
    closes_at = WallClockField(label="Deadline", required=False, help_text="Leave it empty to close by hand.")
    # The zone that the page named, in case another organiser changes it meanwhile.
    time_zone = forms.CharField(widget=forms.HiddenInput, required=False)

    def clean(self) -> None:
        super().clean()
        self.changes.pop("time_zone", None)


class SettingsForm(ChangeForm):
    title = forms.CharField(max_length=120)
    description = MarkdownField(
        max_length=50_000, required=False, help_text="The first thing that entrants read. Markdown."
    )
    rules = MarkdownField(
        max_length=50_000, required=False, help_text="Entrants accept these before they download. Markdown."
    )
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name.replace("_", " ")) for name in zone_names()],
        help_text="The daily limit resets at its midnight. Changing it moves no time that is already saved.",
    )
    opens_at = WallClockField(
        label="Opening time", required=False, help_text="Leave it empty to release the data on opening."
    )
    closes_at = WallClockField(label="Deadline", required=False, help_text="Leave it empty to close by hand.")
    merger_deadline = WallClockField(
        required=False, help_text="Teams are fixed from then, or else from the close."
    )
    auto_reveal = forms.BooleanField(
        label="Reveal automatically at the close",
        required=False,
        help_text="A reveal cannot be undone, and leaves no chance to extend the deadline or disqualify.",
    )
    entry = forms.ChoiceField(label="Who can enter", choices=Entry.choices, widget=forms.RadioSelect)
    daily_limit = forms.IntegerField(
        label="Submissions a day", min_value=0, max_value=10**6, help_text="For each team. 0 is no limit."
    )
    total_limit = forms.IntegerField(
        label="Submissions in total", min_value=0, max_value=10**6, help_text="For each team. 0 is no limit."
    )
    max_team_size = forms.IntegerField(
        label="Largest team", min_value=1, max_value=1000, help_text="1 makes everyone work alone."
    )
    max_finals = forms.IntegerField(
        label="Finals for each team", min_value=1, max_value=100, help_text="The best of them on test counts."
    )
    target_improvement = _PercentField(
        label="Target improvement (%)",
        required=False,
        help_text="Over the reference model. It is drawn on the leaderboard.",
    )
    last_call_days = forms.IntegerField(
        label="Last call (days)",
        required=False,
        min_value=1,
        help_text="The countdown starts when a team first meets the target on quiz.",
    )
    winner_needs_target = forms.BooleanField(
        label="The winner must also meet the target on test", required=False
    )

    def dates(self) -> list[forms.BoundField]:
        times = ("opens_at", "closes_at", "merger_deadline")
        names = ["time_zone", *(name + ending for name in times for ending in ("", "_which"))]
        return [self[name] for name in names if name in self.fields]


class PrizeForm(ZonedForm):
    name = forms.CharField(max_length=120, help_text="Such as “Half-way prize”.")
    at = WallClockField(label="Judged at")

    def __init__(self, competition: Competition, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.zone = competition.zone
        self.fields["at"].help_text = f"In {self.zone}."
        self.show_times(self.zone, {"at": None})

    def clean(self) -> None:
        self.cleaned_data["moment"] = self.instant("at")
