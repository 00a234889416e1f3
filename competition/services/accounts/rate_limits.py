"""Rate limits for accounts, counted as rows so that all web processes share them.

allauth's own limits keep a list for each address under a lock, and refuse whoever waits a second for that
lock. A lecture hall shares one address, so it was refused far below the limit. Here nobody waits for anybody.
"""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from competition.models import Attempt
from competition.services.guards.errors import OverLimit


@dataclass(frozen=True)
class Limit:
    """At most so many attempts in so many minutes. The name completes "Too many …"."""

    name: str
    attempts: int
    minutes: int

    def key(self, subject: object) -> str:
        # Hashed, since a username box sometimes gets a password.
        return salted_hmac(f"holdout.limit.{self.name}", ascii(subject), algorithm="sha256").hexdigest()


# The limits by network leave room for several hundred people at once. A guesser meets those by account.
SIGN_UPS_BY_NETWORK = Limit("sign-ups from your network", 600, 10)
LOG_INS_BY_NETWORK = Limit("log-ins from your network", 1000, 5)
FAILED_LOG_INS_BY_NETWORK = Limit("failed log-ins from your network", 500, 5)
FAILED_LOG_INS_BY_NAME = Limit("failed log-ins with this username", 8, 5)
WRONG_PASSWORDS_BY_ACCOUNT = Limit("wrong passwords", 8, 5)
PASSWORD_CHANGES_BY_ACCOUNT = Limit("changes of password", 5, 5)
RESET_REQUESTS_BY_NETWORK = Limit("requests for a reset link from your network", 200, 5)
RESET_REQUESTS_BY_ADDRESS = Limit("requests for a reset link to this address", 3, 5)
RESETS_BY_NETWORK = Limit("password resets from your network", 400, 5)
CONFIRMATIONS_BY_ACCOUNT = Limit("requests for a confirmation link", 5, 10)
CONFIRMATIONS_BY_ADDRESS = Limit("confirmation links to this address", 10, 10)


def count_attempt(subjects: dict[Limit, object]) -> dict[Limit, Attempt]:
    """Count one attempt against each limit, or raise OverLimit and count none.

    The rows are written before they are counted, so that guesses sent together cannot all pass. For that,
    call this outside a transaction.
    """
    now = timezone.now()
    with transaction.atomic():
        counted = {
            limit: Attempt.objects.create(
                key=limit.key(subject), expires_at=now + timedelta(minutes=limit.minutes)
            )
            for limit, subject in subjects.items()
        }
    for limit, attempt in counted.items():
        if Attempt.objects.filter(key=attempt.key, expires_at__gt=now).count() > limit.attempts:
            uncount(*counted.values())
            raise OverLimit(f"Too many {limit.name}. Wait {limit.minutes} minutes, then try again.")
    return counted


def uncount(*attempts: Attempt) -> None:
    Attempt.objects.filter(pk__in=[attempt.pk for attempt in attempts]).delete()


def clear(limit: Limit, subject: object) -> None:
    Attempt.objects.filter(key=limit.key(subject)).delete()


def delete_expired() -> None:
    Attempt.objects.filter(expires_at__lte=timezone.now()).delete()
