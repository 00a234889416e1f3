"""The few look-ups that nearly every request makes, in SQL. Having the ORM write it took a fifth of a request."""

from typing import TypeVar

from django.db import connection
from django.db.models import Model

from competition.models import Competition, Link, Submission, Team, User

Row = TypeVar("Row", bound=Model)


def _one(model: type[Row], condition: str, *values: object) -> Row | None:
    rows = model._default_manager.raw(f"SELECT * FROM {model._meta.db_table} WHERE {condition}", values)
    return next(iter(rows), None)


def competition_named(slug: str) -> Competition | None:
    return None if "\0" in slug else _one(Competition, "slug = %s", slug)


def competition_for_update(pk: int) -> Competition | None:
    """Read a competition, and on PostgreSQL lock its row."""
    return _one(Competition, "id = %s" + " FOR NO KEY UPDATE" * connection.features.has_select_for_update, pk)


def team_of(user_id: int, competition_id: int) -> Team | None:
    membership = "SELECT team_id FROM competition_membership WHERE user_id = %s AND competition_id = %s"
    return _one(Team, f"id = ({membership})", user_id, competition_id)


def token_owner(digest: str) -> User | None:
    return _one(User, "is_active AND id = (SELECT user_id FROM competition_token WHERE digest = %s)", digest)


def submission(pk: int) -> Submission | None:
    """Read a submission with its competition."""
    if not 0 < pk < 2**63 or not (row := _one(Submission, "id = %s", pk)):
        return None
    if not (competition := _one(Competition, "id = %s", row.competition_id)):
        return None
    row.competition = competition
    if link := _one(Link, "submission_id = %s", pk):
        row.link = link
    return row


def last_link(competition_id: int) -> Link | None:
    return _one(Link, "competition_id = %s ORDER BY number DESC LIMIT 1", competition_id)


def has_dates_ahead(competition_id: int) -> bool:
    """Say whether a competition has a prize that is not decided, or a milestone that is not settled."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM competition_progressprize WHERE competition_id = %s AND decided_at IS NULL UNION ALL "
            "SELECT 1 FROM competition_milestone WHERE competition_id = %s AND NOT is_settled",
            [competition_id] * 2,
        )
        return bool(cursor.fetchall())
