"""What the forms of a plan share."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from django import forms

from competition.models import Leaderboard

UNSET: tuple[Any, ...] = (None, "", (), [])


class ListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(word for part in super().clean(value).split(",") if (word := part.strip()))


class TicksField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class JudgingForm(forms.Form):
    """The fields that a split of ratings and an import both have."""

    task = forms.ChoiceField()
    metric = forms.ChoiceField(help_text="It orders the leaderboard.")
    leaderboard = forms.ChoiceField(
        choices={name: name.capitalize() for name in Leaderboard.values},
        help_text="The Ladder shows only significant improvements, which makes quiz harder to overfit.",
    )
    empty = forms.ChoiceField(choices={"": "Is left out of the mean", "zero": "Counts 0"})
    relevant = forms.FloatField(help_text="The lowest rating that counts as a hit.")
    gain = forms.ChoiceField(choices={"exponential": "Exponential", "linear": "Linear"})
    clip = forms.BooleanField()

    def offer(self, name: str, choices: Mapping[str, str], help_text: str = "") -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]
        self.fields[name].help_text = help_text or self.fields[name].help_text

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in UNSET}

    def settings_of(self, kind: Any) -> Any:
        """Make one of the classes of settings from the fields that have its names."""
        given = self.given()
        return kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})


def first_offered(choices: list[str], *wanted: Any) -> str:
    return next((name for name in wanted if name in choices), choices[0])
