"""The fields that Holdout adds to the sign-up form. allauth imports this before its own forms exist."""

from django import forms
from django.http import HttpRequest

from competition.models import User

FOR_ORGANISERS = (
    "Organisers see it; other participants do not. It is shown on competitions that you organise."
)


class DetailsForm(forms.Form):
    full_name = forms.CharField(
        label="Full name (optional)", max_length=150, required=False, help_text=FOR_ORGANISERS
    )
    student_id = forms.CharField(
        label="Student id (optional)", max_length=50, required=False, help_text="If your course asks for it."
    )

    field_order = ["username", "password1", "password2", "email", "full_name", "student_id"]

    def signup(self, request: HttpRequest, user: User) -> None:
        user.full_name = self.cleaned_data.get("full_name", "")
        user.student_id = self.cleaned_data.get("student_id", "")
        user.save()
