"""Django's settings, all taken from the environment."""

from competition.settings.deployment import *  # noqa: F403
from competition.settings.site import *  # noqa: F403
