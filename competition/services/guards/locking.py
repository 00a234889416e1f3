"""One lock a competition. Every rule that counts or compares is checked while holding it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from competition.models import Competition, User
from competition.services.guards import due_milestones, due_prizes
from competition.services.guards.errors import NotFound


@contextmanager
def locked(competition_id: int) -> Iterator[Competition]:
    """Open a transaction in which the competition, freshly read, is ours alone. Do no file work inside.

    PostgreSQL locks the row. SQLite has no row locks, but its immediate transactions run one at a time.
    A prize or a milestone that has fallen due is decided first, so no act can come between its date and its record.
    """
    with transaction.atomic():
        try:
            competition = Competition.objects.select_for_update(no_key=True).get(pk=competition_id)
        except Competition.DoesNotExist:
            raise NotFound("This competition has been deleted.") from None
        due_prizes.decide_ready(competition)
        due_milestones.advance(competition)
        yield competition


def lock_account(user: User) -> None:
    """Hold an account's row until the transaction ends. Take it before any competition's lock."""
    User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
