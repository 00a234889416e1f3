"""Times typed on a wall clock, in a zone where the clocks may change."""

from datetime import UTC, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"Factory", "localtime"})


def _on_the_wall(at: datetime | None, zone: ZoneInfo) -> datetime | None:
    """Return what a clock in the zone shows, to the minute."""
    return at and at.astimezone(zone).replace(tzinfo=None, second=0, microsecond=0)


def _instants(wall: datetime, zone: ZoneInfo) -> list[datetime]:
    """Return when a clock shows this time: never if the clocks skip it, and twice if they go back over it."""
    candidates = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(at for at in candidates if _on_the_wall(at, zone) == wall)


class WallClockField(forms.Field):
    """A naive time. Django's own field would read it in the server's zone."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")

    def to_python(self, value: Any) -> datetime | None:
        if not value or isinstance(value, datetime):
            return value or None
        try:
            wall = datetime.fromisoformat(value.strip())
        except ValueError:
            wall = None
        if wall is None or wall.tzinfo or not 1970 <= wall.year < 9000:
            raise forms.ValidationError("Give a date and a time, such as 2030-06-30 23:59.")
        return wall.replace(second=0, microsecond=0)


class ZonedForm(forms.Form):
    """Reads its wall-clock fields in one zone, and asks which is meant of a time that comes twice."""

    zone: ZoneInfo

    def show_times(self, zone: ZoneInfo, stored: dict[str, datetime | None]) -> None:
        """Show the stored times as clocks in `zone` do. Set `self.zone`, in which typed ones are read, first."""
        for name, at in stored.items():
            self.initial[name] = _on_the_wall(at, zone)
            try:
                wall = self.fields[name].to_python(self[name].value())
            except forms.ValidationError:
                continue
            if wall and len(both := _instants(wall, self.zone)) == 2 and not self.fields[name].disabled:
                self._ask_which(name, both, at)

    def _ask_which(self, name: str, both: list[datetime], stored: datetime | None) -> None:
        self.fields[f"{name}_which"] = forms.ChoiceField(
            label=f"{self.fields[name].label}: which of the two?",
            choices=[
                (at.isoformat(), f"{at.astimezone(self.zone):%H:%M %Z}, {when} the clocks go back")
                for at, when in zip(both, ("before", "after"), strict=True)
            ],
            widget=forms.RadioSelect,
            required=False,
            show_hidden_initial=True,
            initial=stored and stored.astimezone(UTC).replace(second=0, microsecond=0).isoformat(),
            error_messages={"invalid_choice": "Choose again, since the time has changed."},
        )

    def is_edited(self, name: str) -> bool:
        return bool({name, f"{name}_which"} & set(self.changed_data))

    def instant(self, name: str) -> datetime | None:
        """Return the moment that a field names. If it names none, or two, the field gets an error."""
        wall = self.cleaned_data.get(name)
        if wall is None:
            return None
        match _instants(wall, self.zone):
            case [only]:
                return only
            case []:
                problem = (
                    f"does not exist in {self.zone}, because the clocks go forward. Choose another time."
                )
            case _:
                if which := self.cleaned_data.get(f"{name}_which"):
                    return datetime.fromisoformat(which)
                problem = f"comes twice in {self.zone}, because the clocks go back. Choose which you mean."
        self.add_error(name, f"{wall:%H:%M} on {wall.day} {wall:%B %Y} {problem}")
        return None
