"""The few look-ups that nearly every request makes, in SQL."""

from django.db import connection

from competition.models import (
    Competition,
    JoinRequest,
    Link,
    Milestone,
    ProgressPrize,
    Submission,
    Team,
    User,
)
from competition.models.by_sql import exists, one

_PERSON_IN_COMPETITION = "user_id = %s AND competition_id = %s"


def competition_named(slug: str) -> Competition | None:
    return None if "\0" in slug else one(Competition, "slug = %s", slug)


def competition_for_update(pk: int) -> Competition | None:
    """Read a competition, and on PostgreSQL lock its row."""
    return one(Competition, "id = %s" + " FOR NO KEY UPDATE" * connection.features.has_select_for_update, pk)


def team_of(user_id: int, competition_id: int) -> Team | None:
    membership = f"SELECT team_id FROM competition_membership WHERE {_PERSON_IN_COMPETITION}"
    return one(Team, f"id = ({membership})", user_id, competition_id)


def is_named_organiser(user_id: int, competition_id: int) -> bool:
    return exists(Competition.organisers.through, _PERSON_IN_COMPETITION, user_id, competition_id)


def join_request(user_id: int, competition_id: int) -> JoinRequest | None:
    return one(JoinRequest, _PERSON_IN_COMPETITION, user_id, competition_id)


def token_owner(digest: str) -> User | None:
    return one(User, "is_active AND id = (SELECT user_id FROM competition_token WHERE digest = %s)", digest)


def submission(pk: int) -> Submission | None:
    """Read a submission with its competition."""
    if not 0 < pk < 2**63 or not (row := one(Submission, "id = %s", pk)):
        return None
    if not (competition := one(Competition, "id = %s", row.competition_id)):
        return None
    row.competition = competition
    if link := one(Link, "submission_id = %s", pk):
        row.link = link
    return row


def last_link(competition_id: int) -> Link | None:
    return one(Link, "competition_id = %s ORDER BY number DESC LIMIT 1", competition_id)


def has_dates_ahead(competition_id: int) -> bool:
    """Say whether a competition has a prize that is not decided, or a milestone that is not settled."""
    undecided = exists(ProgressPrize, "competition_id = %s AND decided_at IS NULL", competition_id)
    return undecided or exists(Milestone, "competition_id = %s AND NOT is_settled", competition_id)
