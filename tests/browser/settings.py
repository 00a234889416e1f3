"""The product's settings with a quick password hash, for servers on which many people sign up."""

from competition.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
