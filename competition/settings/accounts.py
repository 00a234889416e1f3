"""Accounts, by django-allauth. Mail is optional: without it, administrators hand out reset links."""

import environ

from competition.settings import deployment, site
from scoring.errors import InputError

_env = environ.Env()

INSTALLED_APPS = [*site.INSTALLED_APPS, "allauth", "allauth.account"]
MIDDLEWARE = [*site.MIDDLEWARE, "allauth.account.middleware.AccountMiddleware"]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

HAS_MAIL = bool(_env.str("HOLDOUT_EMAIL_URL", ""))
_verify = _env.bool("HOLDOUT_VERIFY_EMAIL", False)
if HAS_MAIL:
    if not deployment.PUBLIC_URL:
        # Otherwise the links in a message would name whatever host the request claimed.
        raise InputError("HOLDOUT_EMAIL_URL needs HOLDOUT_PUBLIC_URL, for the links in messages.")
    globals().update(_env.email_url("HOLDOUT_EMAIL_URL"))
    DEFAULT_FROM_EMAIL = _env.str("HOLDOUT_EMAIL_FROM", "") or "holdout@localhost"
    EMAIL_TIMEOUT = 20
elif _verify:
    raise InputError("HOLDOUT_VERIFY_EMAIL needs a mail server. Set HOLDOUT_EMAIL_URL.")
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

ACCOUNT_ADAPTER = "competition.web.accounts.adapter.Adapter"
ACCOUNT_FORMS = {
    "signup": "competition.web.accounts.forms.SignupForm",
    "change_password": "competition.web.accounts.forms.ChangePasswordForm",
    "set_password": "competition.web.accounts.forms.SetPasswordForm",
    "reset_password_from_key": "competition.web.accounts.forms.ResetPasswordKeyForm",
}
ACCOUNT_SIGNUP_FORM_CLASS = "competition.web.accounts.signup.DetailsForm"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
if HAS_MAIL:
    ACCOUNT_SIGNUP_FIELDS.append("email*" if _verify else "email")
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if _verify else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Holdout] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_USERNAME_BLACKLIST = ["automatic"]  # the audit log's name for the server itself
# A lecture hall shares one address, so the limits by address leave room for several hundred people at once.
# Guessing a password meets the limit by account.
ACCOUNT_RATE_LIMITS = {
    "signup": "600/10m/ip",
    "login": "1000/5m/ip",
    "login_failed": "500/5m/ip,8/5m/key",
    "reset_password": "200/5m/ip,3/5m/key",
    "reset_password_from_key": "400/5m/ip",
}
ALLAUTH_TRUSTED_PROXY_COUNT = _env.int("HOLDOUT_TRUSTED_PROXIES", 0)
# The counts live in the database, so that all web processes share them and Redis may be lost.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "holdout_rate_limits",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
