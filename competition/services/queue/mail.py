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
    addresses = [address for address in dict.fromkeys(to) if address]
    if not settings.HAS_MAIL or not addresses:
        return
    subject = " ".join(f"[Holdout] {subject}".split())
    body = f"{body.strip()}\n\n-- \nHoldout, at {settings.PUBLIC_URL}/\n"
    with transaction.atomic():
        if topic:
            OutgoingMail.objects.filter(topic=topic).delete()
        OutgoingMail.objects.bulk_create(
            OutgoingMail(to=address, subject=subject, body=body, topic=topic) for address in addresses
        )
        celery.wake_on_commit(celery.MAIL)
