"""allauth's forms with shorter help, and without placeholders that repeat the labels."""

from typing import Any

from allauth.account import forms as allauth_forms
from django import forms

_HELP = {
    "username": "Letters, digits and @ . + - _. It is your team's name until you choose another.",
    "password1": "At least 8 characters, and not a common one.",
}


class _Plain:
    fields: dict[str, forms.Field]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs.pop("placeholder", None)
            field.help_text = _HELP.get(name, field.help_text)


class SignupForm(_Plain, allauth_forms.SignupForm):
    pass


class ChangePasswordForm(_Plain, allauth_forms.ChangePasswordForm):
    pass


class SetPasswordForm(_Plain, allauth_forms.SetPasswordForm):
    pass


class ResetPasswordKeyForm(_Plain, allauth_forms.ResetPasswordKeyForm):
    pass
