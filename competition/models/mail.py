"""The outbox."""

from django.db import models
from django.utils import timezone


class OutgoingMail(models.Model):
    """A message to one address. The row is deleted once the mail server has taken it."""

    to = models.TextField()
    subject = models.TextField()
    # Erased when the server gives up, since it may hold a link that opens an account.
    body = models.TextField(blank=True)
    # A newer message on the same topic replaces one that is still here.
    topic = models.CharField(max_length=60, blank=True)
    # It goes to a whole class, and so waits behind mail that one person is waiting for.
    is_bulk = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # Rises with every claim. A worker may record a failure only while the number is still its own.
    attempts = models.PositiveIntegerField(default=0)
    # None once the server has given up. A claim moves it on, so a worker that dies needs no clearing up.
    next_attempt_at = models.DateTimeField(null=True, default=timezone.now)
    sending = models.BooleanField(default=False)
    error = models.TextField(blank=True)
