"""One lock a competition. Every rule that counts or compares is checked while holding it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from competition.models import Competition, User
from competition.models.competitions import random_name
from competition.services.guards import chain, due_milestones, due_prizes, lookups
from competition.services.guards.errors import NotFound


@contextmanager
def locked(competition_id: int, *, leaves_boards: bool = False) -> Iterator[Competition]:
    """Open a transaction in which the competition, freshly read, is ours alone. Do no file work inside.

    PostgreSQL locks the row. SQLite has no row locks, but its immediate transactions run one at a time.
    A prize, a milestone or a close that has fallen due is recorded first, so no act can come between the two.
    Readers take the boards to have changed, unless the act `leaves_boards` as they are.
    """
    with transaction.atomic():
        if not (competition := lookups.competition_for_update(competition_id)):
            raise NotFound("This competition has been deleted.")
        if lookups.has_dates_ahead(competition_id):
            due_prizes.decide_ready(competition)
            due_milestones.advance(competition)
        was_closed = chain.follow_the_clock(competition, was_closed=False)
        yield competition
        if not competition.pk:  # it has been deleted
            return
        chain.follow_the_clock(competition, was_closed=was_closed)
        if not leaves_boards:
            competition.board_mark = random_name()
            Competition.objects.filter(pk=competition_id).update(board_mark=competition.board_mark)


def lock_account(user: User) -> None:
    """Hold an account's row until the transaction ends. Take it before any competition's lock."""
    User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
