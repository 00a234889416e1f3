"""The form that corrects how a ratings file is read."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import QueryDict

from competition.models import Draft
from competition.services.guards import consequences
from competition.services.setup.setting_labels import LABELS
from scoring.data.settings import ReadSettings

_ROLES = [
    ("_", "Skip"),
    ("user", "User"),
    ("item", "Item"),
    ("rating", "Rating"),
    ("time", "Time"),
    ("event", "Event"),
]
_MOST_COLUMNS = 200  # each is a field, and Django refuses a form of over a thousand
_DETECT = ("", "Detect")


class ReadForm(forms.Form):
    date_order = forms.ChoiceField(
        choices=[_DETECT, ("dmy", "Day first: 31/01/2024"), ("mdy", "Month first: 01/31/2024")]
    )
    decimal = forms.ChoiceField(choices=[_DETECT, (".", "Point: 3.5"), (",", "Comma: 3,5")])
    encoding = forms.CharField(max_length=40, help_text="Such as cp1252. Empty: detect.")
    member = forms.CharField(max_length=300, help_text="Within an archive or a workbook.")
    layout = forms.ChoiceField(choices={"": "A table", "lists": "A user and then their items on each line"})
    time_from_order = forms.BooleanField(
        help_text="A later line, or a later place in a user's list, is a later time."
    )
    skip_bad_rows = forms.BooleanField(help_text="Drop the rows that cannot be read, and count them.")

    def __init__(self, draft: Draft, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=dict(draft.read_settings))
        for name, field in self.fields.items():
            field.label, field.required = LABELS[name], False
        preview: dict[str, Any] = draft.preview or {"columns": [], "header": None}
        roles = preview["columns"]
        header = preview["header"] or []
        # In the Prize's block format the item is shown first, and has no column of the file.
        names = [""] * (len(roles) - len(header)) + header
        self._columns = [f"column_{index}" for index in range(min(len(roles), _MOST_COLUMNS))]
        for number, (name, role, heading) in enumerate(zip(self._columns, roles, names, strict=False), 1):
            self.fields[name] = forms.ChoiceField(
                label=heading or f"Column {number}", choices=_ROLES, initial=role, required=False
            )

    def has_changed(self) -> bool:
        """Say whether anything was corrected. An untouched page from before a correction undoes nothing."""
        return super().has_changed() and self.data.get("shown") != self._key(lambda field: field.data)

    @property
    def shown(self) -> str:
        """A key that stands for the stored values, in a hidden field."""
        return self._key(lambda field: field.initial)

    def _key(self, value_of: Callable[[forms.BoundField], Any]) -> str:
        return consequences.key_of([str(value_of(field) or "") for field in self])

    def columns(self) -> list[forms.BoundField]:
        return [self[name] for name in self._columns]

    def clean(self) -> None:
        """Gather the columns' roles into the one setting `columns`."""
        roles = [self.cleaned_data.get(name) or "_" for name in self._columns]
        if self.cleaned_data.get("layout"):  # which has no columns to choose
            return
        if not set(self._columns) & set(self.changed_data):
            # Guessed columns stay guessed, and chosen ones go with the sheet that they were chosen for.
            if "member" not in self.changed_data:
                self.cleaned_data["columns"] = self.initial.get("columns")
            return
        self.cleaned_data["columns"] = ",".join(roles)
        for role, _ in _ROLES[1:]:
            if roles.count(role) > 1:
                raise forms.ValidationError(f"Only one column can be the {role}. Skip the other.")
        for role in ("user", "item"):
            if role not in roles:
                raise forms.ValidationError(f"Choose the column that holds the {role}.")

    def read_settings(self) -> ReadSettings:
        names = ("columns", *self.base_fields)
        return ReadSettings(**{name: value for name in names if (value := self.cleaned_data.get(name))})
