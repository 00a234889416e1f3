"""Going to the OpenID provider and coming back. Its libraries are imported only on a server that has one."""

import logging

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from competition.services.guards.errors import NotFound, Unavailable

log = logging.getLogger(__name__)


@require_safe
def sign_on(request: HttpRequest, provider_id: str, step: str) -> HttpResponse:
    """Run allauth's view `login` or `callback`."""
    if not settings.OIDC_ISSUER or provider_id != settings.OIDC_PROVIDER_ID:
        raise NotFound("This server has no such single sign-on.")
    from allauth.socialaccount.providers.openid_connect import views
    from requests import RequestException

    try:
        return getattr(views, step)(request, provider_id)
    except RequestException as error:
        log.error("cannot read the OpenID configuration of HOLDOUT_OIDC_ISSUER: %s", type(error).__name__)
        raise Unavailable(
            f"The server cannot reach {settings.OIDC_NAME} just now. Try again shortly."
        ) from None


def ways_in(request: HttpRequest) -> dict[str, object]:
    """Tell every template how people sign up and log in here."""
    name = settings.OIDC_NAME if settings.OIDC_ISSUER else ""
    return {"sign_on_name": name, "password_sign_up": settings.PASSWORD_SIGN_UP}
