"""Applications, middleware, templates and static files."""

INSTALLED_APPS = [
    "competition",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "competition.web.responses.policy.PolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "competition.web.responses.repeats.FormAnswerMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "competition.http.receiving.BodyMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "competition.web.responses.refusals.RefusalMiddleware",
    "competition.web.responses.repeats.RepeatedFormMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "competition.web.accounts.sign_on_pages.ways_in",
            ],
            "builtins": [
                "django.templatetags.static",
                "competition.web.filters.figures",
                "competition.web.filters.prose",
                "competition.web.filters.moments",
            ],
        },
    }
]
ROOT_URLCONF = "competition.urls"
SESSION_ENGINE = "competition.models.sessions"
AUTH_USER_MODEL = "competition.User"
CSRF_FAILURE_VIEW = "competition.web.responses.refusals.stale_form"
# PolicyMiddleware sends this over HTTPS only: on plain HTTP browsers ignore it and log an error.
SECURE_CROSS_ORIGIN_OPENER_POLICY = None

STATIC_URL = "/static/"
# Served straight from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_TZ = True
