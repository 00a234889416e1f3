"""Remembering the latest form that each browser sent to each address."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from competition.models import SentForm

# The two clicks of a double click get the same answer, cookies and all. After this the cookies are wiped.
SAME_ANSWER_FOR = timedelta(seconds=10)
_KEPT_FOR = timedelta(days=1)
# A form that has had no answer for this long has lost its process.
_PATIENCE = timedelta(seconds=60)


def claim(sender_and_address: str, contents: str) -> SentForm | None:
    """Return a new row for a form, or the answered row of its first sending. None while that is being handled."""
    rows = SentForm.objects.filter(sender_and_address=sender_and_address)
    in_hand = {"contents": contents, "sent_at__gt": timezone.now() - _PATIENCE}
    if earlier := rows.filter(contents=contents).exclude(answered_at=None).first():
        return earlier
    try:
        with transaction.atomic():
            rows.exclude(**in_hand).delete()
            return SentForm.objects.create(sender_and_address=sender_and_address, contents=contents)
    except IntegrityError:
        return None


def record_answer(form: SentForm, location: str, cookies: str) -> None:
    SentForm.objects.filter(pk=form.pk).update(answered_at=timezone.now(), location=location, cookies=cookies)


def release(form: SentForm) -> None:
    """Forget a form that did nothing, so that it can be sent again."""
    SentForm.objects.filter(pk=form.pk).delete()


def forget_old() -> None:
    """Wipe the cookies that are no longer needed, and remove the forms of more than a day ago."""
    now = timezone.now()
    with_cookies = SentForm.objects.filter(answered_at__lt=now - SAME_ANSWER_FOR).exclude(cookies="")
    old = SentForm.objects.filter(sent_at__lt=now - _KEPT_FOR)
    # Asked first, because on SQLite even a write that changes nothing waits for the lock.
    if with_cookies.exists():
        with_cookies.update(cookies="")
    if old.exists():
        old.delete()
