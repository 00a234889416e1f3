"""Remembering, for a day, the forms that browsers have sent."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from competition.models import SentForm

# The two clicks of a double click get the same answer, cookies and all. After this the cookies are wiped.
SAME_ANSWER_FOR = timedelta(seconds=10)
_KEPT_FOR = timedelta(days=1)
# A form that has had no answer for this long has lost its process.
_ABANDONED_AFTER = timedelta(seconds=60)


def claim(sender: str, contents: str) -> SentForm | None:
    """Return a new row for a form, or the answered row of its first sending. None while that is being handled."""
    same = SentForm.objects.filter(contents=contents)
    if earlier := same.exclude(answered_at=None).first():
        return earlier
    try:
        with transaction.atomic():
            same.filter(answered_at=None, sent_at__lt=timezone.now() - _ABANDONED_AFTER).delete()
            # After another form, an earlier one's answer may no longer be true.
            others = SentForm.objects.filter(sender=sender).exclude(contents=contents)
            others.exclude(cookies="").update(cookies="")
            return SentForm.objects.create(sender=sender, contents=contents)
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
