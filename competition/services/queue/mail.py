"""Putting mail in the outbox. No caller waits for the mail server: `mail_delivery` talks to it."""

from django.conf import settings
from django.db import transaction

from competition import celery
from competition.models import OutgoingMail


def send(to: list[str], subject: str, body: str, *, topic: str = "") -> None:
    """Queue a plain-text message to each address, separately. Blank and repeated addresses are skipped.

    Inside a transaction, the mail goes only if that commits. Without mail settings this does nothing.
    With a `topic`, it replaces earlier mail on that topic that has not gone yet.
    """
    _queue(dict.fromkeys(to, body), subject, topic=topic)


def send_to_many(bodies: dict[str, str], subject: str) -> None:
    """Queue a message of its own to each address, behind any mail that somebody is waiting for."""
    _queue(bodies, subject, is_bulk=True)


def _queue(bodies: dict[str, str], subject: str, *, topic: str = "", is_bulk: bool = False) -> None:
    if not settings.HAS_MAIL or not any(bodies):
        return
    subject = " ".join(f"[Holdout] {subject}".split())
    signature = f"\n\n-- \nHoldout, at {settings.PUBLIC_URL}/\n"
    with transaction.atomic():
        if topic:
            OutgoingMail.objects.filter(topic=topic).delete()
        OutgoingMail.objects.bulk_create(
            OutgoingMail(
                to=address, subject=subject, body=body.strip() + signature, topic=topic, is_bulk=is_bulk
            )
            for address, body in bodies.items()
            if address
        )
        celery.wake_on_commit(celery.MAIL)
