"""Where single sign-on departs from django-allauth's defaults."""

import hashlib
import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest

from competition.services.accounts import addresses, sign_on

log = logging.getLogger(__name__)


class SignOnAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> Any:
        # A subject is unique only at its issuer, and a server may change to another.
        account = sociallogin.account
        account.uid = hashlib.sha256(ascii((settings.OIDC_ISSUER, account.uid)).encode()).hexdigest()
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Find or make the account. allauth then has only to log it in."""
        sociallogin.state["process"] = AuthProcess.LOGIN
        verified = next((each.email.lower() for each in sociallogin.email_addresses if each.verified), "")
        if not sociallogin.is_existing:
            suggested = sociallogin.user
            full_name = f"{suggested.first_name} {suggested.last_name}".strip()
            with transaction.atomic():
                user = sign_on.account_for(verified, suggested.username or suggested.email, full_name)
                sociallogin.user = sociallogin.account.user = user
                sociallogin.account.save()
        if verified:
            sign_on.record_address(sociallogin.user, verified)
        elif not addresses.is_confirmed(sociallogin.user):
            messages.warning(
                request,
                f"Your address was not verified by {settings.OIDC_NAME}, so it does not count here. "
                "If a course has you on its roster, use your personal link.",
            )

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> NoReturn:
        """Go back to the log-in page, with the cause."""
        cause = "It may have taken too long. Try again."
        if "error" in request.GET:
            cause = "It was refused or cancelled there."
        elif exception:
            log.error("single sign-on failed: %s", type(exception).__name__)
            cause = "The provider could not be reached, or refused this server. Try again, or tell the administrator."
        messages.error(request, f"You were not logged in with {settings.OIDC_NAME}. {cause}")
        wanted = (extra_context or {}).get("state", {}).get("next", "/")
        raise ImmediateHttpResponse(redirect_to_login(wanted))
