"""Accounts, by django-allauth. Mail is optional: without it, administrators hand out reset links."""

from email.utils import parseaddr
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from competition.runtime import env
from competition.settings import deployment, site
from scoring.data.errors import InputError


def _trusted_proxies() -> int:
    value = env.text("HOLDOUT_TRUSTED_PROXIES") or "0"
    if not value.isdecimal():
        raise InputError(
            f"HOLDOUT_TRUSTED_PROXIES must be the number of proxies in front of Holdout, such as 1, not {value!r}"
        )
    return int(value)


def _mail_server() -> dict[str, Any]:
    """Return Django's EMAIL_ settings. The message never quotes the value, which may hold a password."""
    url = env.text("HOLDOUT_EMAIL_URL")
    try:
        server = environ.Env.email_url_config(url)
    except (ImproperlyConfigured, ValueError):
        server = {}
    if not server or (url.startswith("smtp") and not server["EMAIL_HOST"]):
        raise InputError(
            "HOLDOUT_EMAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:587, with special characters "
            "percent-encoded"
        )
    return server


def _sender() -> str:
    sender = env.text("HOLDOUT_EMAIL_FROM") or "holdout@localhost"
    mailbox, _, domain = parseaddr(sender)[1].partition("@")
    if not mailbox or not domain or "\n" in sender:
        raise InputError(f"HOLDOUT_EMAIL_FROM must be an address such as holdout@example.org, not {sender!r}")
    return sender


def _sign_on_provider() -> dict[str, Any]:
    """Return allauth's settings for the OpenID provider."""
    client_id, secret = env.text("HOLDOUT_OIDC_CLIENT_ID"), env.text("HOLDOUT_OIDC_CLIENT_SECRET")
    if not (OIDC_ISSUER and client_id and secret):
        raise InputError(
            "single sign-on needs all of HOLDOUT_OIDC_ISSUER, HOLDOUT_OIDC_CLIENT_ID and HOLDOUT_OIDC_CLIENT_SECRET"
        )
    app = {"provider_id": OIDC_PROVIDER_ID, "name": OIDC_NAME, "client_id": client_id, "secret": secret}
    return {"OAUTH_PKCE_ENABLED": True, "APPS": [app | {"settings": {"server_url": OIDC_ISSUER}}]}


# The tables of single sign-on exist on every server, so that a backup restores on any.
INSTALLED_APPS = [*site.INSTALLED_APPS, "allauth", "allauth.account", "allauth.socialaccount"]
MIDDLEWARE = [*site.MIDDLEWARE, "allauth.account.middleware.AccountMiddleware"]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "competition.services.accounts.passwords.EndOldAccess"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

HAS_MAIL = bool(env.text("HOLDOUT_EMAIL_URL"))
_verify = env.switch("HOLDOUT_VERIFY_EMAIL")
if HAS_MAIL:
    if not deployment.PUBLIC_URL:
        # Otherwise the links in a message would name whatever host the request claimed.
        raise InputError("HOLDOUT_EMAIL_URL needs HOLDOUT_PUBLIC_URL, for the links in messages.")
    globals().update(_mail_server())
    DEFAULT_FROM_EMAIL = _sender()
    EMAIL_TIMEOUT = 20
elif _verify:
    raise InputError("HOLDOUT_VERIFY_EMAIL needs a mail server. Set HOLDOUT_EMAIL_URL.")
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

OIDC_ISSUER = env.url("HOLDOUT_OIDC_ISSUER", ("https", "http"), "https://login.example.edu").rstrip("/")
OIDC_NAME = env.text("HOLDOUT_OIDC_NAME") or "single sign-on"
OIDC_PROVIDER_ID = "sso"
if OIDC_ISSUER or env.text("HOLDOUT_OIDC_CLIENT_ID") or env.text("HOLDOUT_OIDC_CLIENT_SECRET"):
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": _sign_on_provider()}
SOCIALACCOUNT_ADAPTER = "competition.web.accounts.sign_on_adapter.SignOnAdapter"
# A link, not a form: the content security policy lets no form lead to another site.
SOCIALACCOUNT_LOGIN_ON_GET = True
PASSWORD_SIGN_UP = env.switch("HOLDOUT_PASSWORD_SIGN_UP") or not env.text("HOLDOUT_PASSWORD_SIGN_UP")

ACCOUNT_ADAPTER = "competition.web.accounts.adapter.Adapter"
ACCOUNT_FORMS = {
    "signup": "competition.web.accounts.password_forms.SignupForm",
    "change_password": "competition.web.accounts.password_forms.ChangePasswordForm",
    "set_password": "competition.web.accounts.password_forms.SetPasswordForm",
    "reset_password_from_key": "competition.web.accounts.password_forms.ResetPasswordKeyForm",
}
ACCOUNT_SIGNUP_FORM_CLASS = "competition.web.accounts.details_forms.DetailsForm"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
if _verify:
    ACCOUNT_SIGNUP_FIELDS.append("email*")
elif HAS_MAIL:
    ACCOUNT_SIGNUP_FIELDS.append("email")
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if _verify else "none"
ACCOUNT_PREVENT_ENUMERATION = "strict"  # two accounts may give one address, though only one can confirm it
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True  # only in the browser that has just given the password
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "competition.services.accounts.users.ResetKeys"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_USERNAME_BLACKLIST = ["automatic"]  # the audit log's name for the server itself
ACCOUNT_RATE_LIMITS = False  # competition.services.accounts.rate_limits has ours, and says why
ALLAUTH_TRUSTED_PROXY_COUNT = _trusted_proxies()
# In the database, so that all web processes share it and Redis may be lost.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "holdout_rate_limits",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
