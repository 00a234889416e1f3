"""A person's details, on the profile and the sign-up form. allauth imports this before its own forms exist."""

from copy import copy

from django import forms
from django.http import HttpRequest

from competition.models import User


class ProfileForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["full_name", "student_id"]
        help_texts = {
            "full_name": "Organisers see it; other participants do not. "
            "It is shown on competitions that you organise.",
            "student_id": "If your course asks for it.",
        }


def _optional(name: str) -> forms.Field:
    field = copy(ProfileForm.base_fields[name])
    field.label = f"{field.label} (optional)"
    return field


class DetailsForm(forms.Form):
    full_name = _optional("full_name")
    student_id = _optional("student_id")

    field_order = ["username", "password1", "password2", "email", "full_name", "student_id"]

    def signup(self, request: HttpRequest, user: User) -> None:
        user.full_name = self.cleaned_data.get("full_name", "")
        user.student_id = self.cleaned_data.get("student_id", "")
        user.save()
