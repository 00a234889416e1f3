"""Django's settings, all taken from the environment."""

from competition.settings.deployment import *  # noqa: F403
from competition.settings.site import *  # noqa: F403

# isort: split
# Last, because it extends the lists of applications and middleware.
from competition.settings.accounts import *  # noqa: F403
