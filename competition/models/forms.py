"""Forms that have been sent, so that sending one again does nothing twice."""

from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that a browser has sent. Both hashes are keyed, as a form may hold a password."""

    sender = models.CharField(max_length=64, db_index=True)
    contents = models.CharField(max_length=64, unique=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    # Where the answer led, and the cookies that it set. Empty while the form is being handled.
    answered_at = models.DateTimeField(null=True)
    location = models.TextField(blank=True)
    cookies = models.TextField(blank=True)
