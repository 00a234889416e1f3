"""Handing the outbox to the mail server, with retries.

A message goes at least once. It goes twice only if the server took it and the worker never learnt so, and
then both copies have one Message-ID.
"""

import logging
import smtplib
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from competition import celery
from competition.models import OutgoingMail
from competition.runtime.logs import redact
from competition.services.queue import leases

# Seconds that one delivery may take in all. EMAIL_TIMEOUT bounds only each wait for the server.
TIME_LIMIT = 120
_CLAIM = timedelta(seconds=TIME_LIMIT + 60)
_FIRST_PAUSE = timedelta(seconds=5)
_LONGEST_PAUSE = timedelta(minutes=10)
_GIVE_UP_AFTER = timedelta(days=1)
_FORGET_AFTER = timedelta(days=7)
_GIVEN_UP = {"next_attempt_at": None, "sending": False, "body": ""}

log = logging.getLogger(__name__)


def due() -> QuerySet[OutgoingMail]:
    """Return the mail to try now. Neither retries nor mail to a whole class hold up a reset link."""
    now = timezone.now()
    fresh = OutgoingMail.objects.filter(next_attempt_at__lte=now, created_at__gt=now - _GIVE_UP_AFTER)
    return fresh.order_by("attempts", "is_bulk", "pk")


def failed_or_overdue() -> QuerySet[OutgoingMail]:
    """Return the mail that has failed, or that no worker has sent within a few minutes, latest first."""
    overdue = Q(created_at__lt=timezone.now() - _CLAIM)
    return OutgoingMail.objects.filter(~Q(error="") | overdue).defer("body").order_by("-pk")


def deliver_next() -> bool:
    """Claim one message and try to send it. False if there was none to take."""
    message = leases.claim(due(), _new_attempt)
    if message is None:
        return False
    try:
        _send(message)
    except Exception as error:
        _record_failure(message, error)
    else:
        OutgoingMail.objects.filter(pk=message.pk).delete()
    return True


def sweep() -> None:
    """Give up on old mail, forget old failures, and wake the worker for whatever is due."""
    now = timezone.now()
    stale = OutgoingMail.objects.filter(created_at__lte=now - _GIVE_UP_AFTER, next_attempt_at__isnull=False)
    forgotten = OutgoingMail.objects.filter(created_at__lte=now - _FORGET_AFTER)
    # Asking first spares SQLite a write lock at every sweep.
    if stale.exists():
        log.error("gave up on %d messages that could not be sent within a day", stale.update(**_GIVEN_UP))
    if forgotten.exists():
        forgotten.delete()
    if settings.HAS_MAIL and due().exists():
        celery.wake(celery.MAIL)


def _new_attempt(message: OutgoingMail) -> dict[str, object]:
    return {"attempts": message.attempts + 1, "sending": True, "next_attempt_at": timezone.now() + _CLAIM}


def _send(message: OutgoingMail) -> None:
    identity = salted_hmac("holdout.mail", f"{message.pk} {message.created_at}").hexdigest()
    headers = {
        "Message-ID": f"<{identity}@{urlsplit(settings.PUBLIC_URL).hostname or 'localhost'}>",
        "Auto-Submitted": "auto-generated",
    }
    email = EmailMessage(message.subject, message.body, to=[message.to], headers=headers)
    connection = get_connection()
    try:
        connection.open()
        connection.send_messages([email])
    finally:
        # A server that takes the message and then spoils the goodbye must not get it again.
        with suppress(OSError):
            connection.close()


def _describe(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    text = str(error) or type(error).__name__
    if isinstance(error, smtplib.SMTPResponseException):
        reply = error.smtp_error
        if isinstance(reply, bytes):
            reply = reply.decode(errors="replace")
        text = f"{error.smtp_code} {reply}"
    # A spam filter's reply may quote the link.
    return redact(" ".join(text.replace("\0", "").split()))[:300]


def _record_failure(message: OutgoingMail, error: Exception) -> None:
    cause = _describe(error)
    held = OutgoingMail.objects.filter(pk=message.pk, attempts=message.attempts, sending=True)
    # Only a bad address is hopeless. The server's operator may mend anything else.
    refusals = error.recipients.values() if isinstance(error, smtplib.SMTPRecipientsRefused) else []
    if any(code >= 500 for code, _ in refusals):
        log.error("the mail server refused message %d for good: %s", message.pk, cause)
        held.update(error=cause, **_GIVEN_UP)
        return
    log.warning("message %d was not sent, and will be tried again: %s", message.pk, cause)
    pause = min(_FIRST_PAUSE * 2 ** min(message.attempts - 1, 10), _LONGEST_PAUSE)
    held.update(error=cause, sending=False, next_attempt_at=timezone.now() + pause)
