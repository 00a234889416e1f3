"""Giving, correcting and changing one's e-mail address. The page that a link opens is allauth's."""

from allauth.account.stages import EmailVerificationStage, LoginStageController
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from competition.models import User
from competition.services.accounts import addresses
from competition.web.accounts.password_forms import PasswordCheckForm
from competition.web.responses.form_handling import errors_shown_on
from competition.web.responses.pages import SignedInRequest


class _AddressForm(PasswordCheckForm):
    email = forms.EmailField(
        label="E-mail address", max_length=254, widget=forms.EmailInput(attrs={"autocomplete": "email"})
    )


class ConfirmationStage(EmailVerificationStage):
    """Holds a log-in back until the account has a confirmed address, where the server requires one."""

    def handle(self) -> tuple[HttpResponse | None, bool]:
        user = self.login.user
        # The provider vouches for whoever comes by single sign-on, and they may have no password to go on with.
        is_required = settings.ACCOUNT_EMAIL_VERIFICATION == "mandatory"
        if (
            not is_required
            or "sociallogin" in (self.login.signal_kwargs or ())
            or addresses.is_confirmed(user)
        ):
            return None, True
        addresses.resend_confirmation(user)
        return redirect("account_email_verification_sent"), True


def _ask_for_address(request: HttpRequest, user: User, template: str) -> HttpResponse:
    form = _AddressForm(request, user)
    if settings.HAS_MAIL and form.is_valid():
        address = form.cleaned_data["email"].lower()
        with errors_shown_on(form):
            if addresses.request_change(user, address):
                messages.success(request, f"A link is on its way to {address}.")
            else:
                messages.success(request, f"Your address stays {address}.")
            return redirect(request.path)
    context = {
        "form": form,
        "person": user,
        "has_mail": settings.HAS_MAIL,
        "new_address": addresses.new_address(user),
    }
    return render(request, template, context)


@login_required
@require_http_methods(["GET", "POST"])
def change_address(request: SignedInRequest) -> HttpResponse:
    return _ask_for_address(request, request.user, "account/email_change.html")


@never_cache
@require_http_methods(["GET", "POST"])
def await_confirmation(request: HttpRequest) -> HttpResponse:
    """Show a held-back log-in where its link went, and take an address if that is wrong or missing."""
    stage = LoginStageController.enter(request, ConfirmationStage.key)
    if stage is None or stage.login.user is None:
        return render(request, "account/verification_sent.html")
    return _ask_for_address(request, stage.login.user, "account/verification_sent.html")
