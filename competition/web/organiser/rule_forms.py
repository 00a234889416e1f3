"""Forms for a competition's texts, dates and limits. They pass on only what the organiser changed."""

from copy import copy
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.http import QueryDict

from competition.models import Competition, Entry
from competition.services.guards.errors import CHANGED_MEANWHILE
from competition.services.setup import rules
from competition.services.setup.rules import TIMES
from competition.web.organiser.wall_clock import WallClockField, ZonedForm, zone_names
from competition.web.responses.markdown_preview import MarkdownField


def _as_typed(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(timespec="minutes")
    return "" if value is None else str(value)


def _count(name: str, label: str, help_text: str, least: int = 1) -> Any:
    """Make the field for one of a competition's counts, with the service's limit."""
    column: Any = Competition._meta.get_field(name)
    return column.formfield(
        label=label, help_text=help_text, min_value=least, max_value=rules.UPPER_LIMITS[name]
    )


class _PercentField(forms.FloatField):
    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else round(percent / 100, 12)


class _LongSelect(forms.Select):
    # Django's own renders two more templates for each option, and there are 600 time zones.
    template_name = "parts/long_select.html"


class ChangeForm(ZonedForm):
    """Each field carries the value that it showed, so that a page left open undoes nothing done since."""

    def __init__(self, competition: Competition, data: QueryDict | None = None) -> None:
        super().__init__(copy(data))  # a copy can be changed
        self.changes: dict[str, Any] = {}
        self._settings = list(self.fields)
        frozen = rules.frozen_settings(competition)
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
        self.show_times(competition.zone, {name: self.initial[name] for name in TIMES if name in self.fields})

    def clean(self) -> None:
        for name in self._settings:
            if name in self.errors or not self.is_edited(name) or self._was_overtaken(name):
                continue
            self.changes[name] = self.instant(name) if name in TIMES else self.cleaned_data[name]

    def _was_overtaken(self, name: str) -> bool:
        """Refuse a setting that has changed since the page was drawn. Saving once more then overrules that."""
        field, shown, now = self.fields[name], self.add_initial_prefix(name), self.initial[name]
        if shown not in self.data:
            return False
        if not all(field.has_changed(field.to_python(now), self.data.get(key)) for key in (shown, name)):
            return False
        self.data[shown] = _as_typed(now)  # type: ignore[index]
        present = f"{now:%Y-%m-%d %H:%M}" if isinstance(now, datetime) else f"“{now or ''}”"
        self.add_error(name, f"{CHANGED_MEANWHILE} {present}")
        return True

    def catch_up(self) -> None:
        """Bring the fields that were not touched up to date, before a sent form is drawn again."""
        # The typed times are in the zone on the form, so that and they stay together.
        kept = () if self.data.get("time_zone") == self.initial.get("time_zone") else ("time_zone", *TIMES)
        for name in self._settings:
            shown = self.add_initial_prefix(name)
            if shown in self.data and name not in (*kept, *self.errors) and not self.is_edited(name):
                self.data[name] = self.data[shown] = _as_typed(self.initial[name])  # type: ignore[index]


class DeadlineForm(ChangeForm):
    closes_at = WallClockField(label="Deadline", required=False, help_text="Leave it empty to close by hand.")
    # The zone that the page named, in case another organiser changes it meanwhile.
    time_zone = forms.CharField(widget=forms.HiddenInput, required=False)

    def clean(self) -> None:
        super().clean()
        self.changes.pop("time_zone", None)


class SettingsForm(ChangeForm, forms.ModelForm):
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name.replace("_", " ")) for name in zone_names()],
        widget=_LongSelect,
        help_text="The daily limit resets at its midnight. Changing it moves no time that is already saved.",
    )
    opens_at = WallClockField(
        label="Opening time", required=False, help_text="Leave it empty to release the data on opening."
    )
    closes_at = DeadlineForm.base_fields["closes_at"]
    merger_deadline = WallClockField(
        required=False, help_text="Teams are fixed from then, or else from the close."
    )
    auto_reveal = forms.BooleanField(
        label="Reveal automatically at the close",
        required=False,
        help_text="A reveal cannot be undone, and leaves no chance to extend the deadline or disqualify.",
    )
    entry = forms.ChoiceField(label="Who can enter", choices=Entry.choices, widget=forms.RadioSelect)
    hand_ins_due_at = WallClockField(
        label="Deadline for hand-ins",
        required=False,
        help_text="Leave it empty for the close. It can be later.",
    )
    hand_in_megabytes = _count(
        "hand_in_megabytes",
        "Size of hand-ins (MB)",
        "For a team's reports and code together. 0 takes none.",
        least=0,
    )
    forum_url = forms.CharField(
        label="Forum", max_length=500, required=False, help_text="An address where entrants ask questions."
    )
    daily_limit = _count("daily_limit", "Submissions a day", "For each team. 0 is no limit.", least=0)
    total_limit = _count("total_limit", "Submissions in total", "For each team. 0 is no limit.", least=0)
    max_team_size = _count("max_team_size", "Largest team", "1 makes everyone work alone.")
    max_finals = _count("max_finals", "Finals for each team", "The best of them on test counts.")
    target_improvement = _PercentField(
        label="Target improvement (%)",
        required=False,
        help_text="Over the reference model. It is drawn on the leaderboard.",
    )
    last_call_days = _count(
        "last_call_days",
        "Last call (days)",
        "The countdown starts when a team first meets the target on quiz.",
    )
    winner_needs_target = forms.BooleanField(
        label="The winner must also meet the target on test", required=False
    )

    class Meta:
        model = Competition
        fields = ["title", "description", "rules", "mail_domains", "requires_details"]
        field_classes = {"description": MarkdownField, "rules": MarkdownField}
        labels = {"requires_details": "Require a full name and a student id"}
        help_texts = {
            "mail_domains": "For entry by domain, such as example.edu. Its subdomains count too.",
            "requires_details": "No two entrants can then have the same id. A roster gives both by itself.",
            "description": "The first thing that entrants read. Markdown.",
            "rules": "Entrants accept these before they download. Markdown.",
        }


class MomentForm(ZonedForm):
    """A form with one time, `at`, in the competition's zone. Once valid, it has the `moment`."""

    at = WallClockField(label="Time")

    def __init__(self, competition: Competition, data: QueryDict | None, at: datetime | None = None) -> None:
        super().__init__(data)
        self.zone = competition.zone
        self.fields["at"].help_text = f"In {self.zone}."
        self.fields["at"] = self.fields.pop("at")  # last on the page
        self.show_times(self.zone, {"at": at})

    def clean(self) -> None:
        self.cleaned_data["moment"] = self.instant("at")


class PrizeForm(MomentForm):
    name = forms.CharField(max_length=120, help_text="Such as “Half-way prize”.")
    at = WallClockField(label="Judged at")
