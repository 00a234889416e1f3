"""Where Holdout departs from django-allauth's defaults."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from competition.models import User
from competition.services.accounts import addresses, passwords, users
from competition.services.entrants import roster_claims
from competition.web.accounts.client_network import network_of
from competition.web.responses.form_handling import refusals_as_invalid

# Arriving on the next page says the first two, and `set_password` the others.
_UNSAID = {
    f"account/messages/{name}.txt" for name in ("logged_in", "logged_out", "password_changed", "password_set")
}


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.PASSWORD_SIGN_UP

    def add_message(
        self, request: Any, level: int, message_template: str | None = None, *args: Any, **kw: Any
    ) -> None:
        if message_template not in _UNSAID:
            super().add_message(request, level, message_template, *args, **kw)

    @refusals_as_invalid()
    def clean_username(self, username: str, shallow: bool = False) -> str:
        super().clean_username(username, shallow=True)
        users.require_free_name(username)
        return username

    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        super().save_user(request, user, form, commit=False)
        if commit:
            users.save_new(user)
        return user

    @refusals_as_invalid()
    def authenticate(self, request: HttpRequest, **credentials: str) -> User | None:
        return passwords.authenticate(credentials["username"], credentials["password"], network_of(request))

    def get_login_stages(self) -> list[str]:
        return ["competition.web.accounts.email_address.ConfirmationStage"]

    def set_password(self, user: User, password: str) -> None:
        news = f"The new password of {user.username} is set."
        if passwords.change(user, password):
            news += " Your API tokens are revoked: make a new one for each script that used them."
        messages.success(self.request, news)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("profile")

    @transaction.atomic
    def confirm_email(self, request: HttpRequest, email_address: EmailAddress) -> bool:
        former = email_address.user.email
        confirmed = super().confirm_email(request, email_address)
        if confirmed:
            addresses.tell_former_address(email_address.user, former)
            roster_claims.claim_everywhere(email_address.user)
        return confirmed
