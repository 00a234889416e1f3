"""allauth's forms, with shorter help and Holdout's checks, and a form that asks for the password again."""

from typing import Any

from allauth.account import forms as allauth_forms
from django import forms
from django.http import HttpRequest

from competition.models import User
from competition.services.accounts import passwords, rate_limits
from competition.web.responses.form_handling import refusals_as_invalid

_HELP = {
    "username": "Letters, digits and @ . + - _. It is your team's name until you choose another.",
    "password1": "At least 8 characters, and not a common one.",
}


@refusals_as_invalid()
def _checked_password(user: User, password: str) -> str:
    passwords.require_password(user, password)
    return password


class _ShorterHelp:
    """Replaces the help, and drops placeholders that repeat the labels."""

    fields: dict[str, forms.Field]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs.pop("placeholder", None)
            field.help_text = _HELP.get(name, field.help_text)


class SignupForm(_ShorterHelp, allauth_forms.SignupForm):
    def validate_unique_email(self, value: str) -> str:
        """Accept any address: a refusal, or a pretended sign-up, would show that it has an account."""
        return value


class ChangePasswordForm(_ShorterHelp, allauth_forms.ChangePasswordForm):
    def clean_oldpassword(self) -> str:
        return _checked_password(self.user, self.cleaned_data["oldpassword"])

    def save(self) -> None:
        # Limited, because each change sends a notice.
        rate_limits.count_attempt({rate_limits.PASSWORD_CHANGES_BY_ACCOUNT: self.user.pk})
        super().save()


class SetPasswordForm(_ShorterHelp, allauth_forms.SetPasswordForm):
    pass


class ResetPasswordKeyForm(_ShorterHelp, allauth_forms.ResetPasswordKeyForm):
    pass


class PasswordCheckForm(forms.Form):
    """A base for acts that a borrowed session must not be enough for. `actor` types their own password."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, actor: User) -> None:
        super().__init__(request.POST or None)
        self.actor = actor
        self.fields["password"] = self.fields.pop("password")  # last on the page

    def clean_password(self) -> str:
        return _checked_password(self.actor, self.cleaned_data["password"])
