"""Signing statements, each of which names the one before it. Call whatever adds one under the lock."""

from datetime import UTC, datetime

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from competition.models import Competition, Link, State, Submission
from competition.services.guards import lookups
from scoring.results import signing
from scoring.results.commitment import hash_of

# What anyone who sees the board may save. The others name one team's upload, or tell no more than the board.
PUBLIC_KINDS = ("milestone", "extension", "close", "reopening", "reveal", "restore")


def sign(competition: Competition, kind: str, **facts: object) -> None:
    """Add a statement, unless the competition is a draft or opened under version 1 of the commitment."""
    _append(competition, kind, timezone.now(), facts)


def sign_receipt(competition: Competition, row: Submission) -> None:
    kind = "late" if row.late else "baseline" if row.team.model else "receipt"
    facts = {"submission": row.pk, "team": row.team_id, "sha256": row.sha256, "size": row.size}
    _append(competition, kind, row.created_at, facts, row)


def _append(
    competition: Competition, kind: str, at: datetime, facts: dict[str, object], row: Submission | None = None
) -> None:
    if not competition.signing_key:
        return
    last = lookups.last_link(competition.pk)
    number, previous = (last.number + 1, hash_of(last.to_json())) if last else (1, competition.commitment)
    statement = {
        "commitment": competition.commitment,
        "number": number,
        "previous": previous,
        "kind": kind,
        "at": at,
    }
    statement = {name: _as_json(value) for name, value in (statement | facts).items()}
    signature = signing.sign(competition.signing_key, statement)
    competition.links.create(
        statement=statement, signature=signature, number=number, kind=kind, at=at, submission=row
    )


def _as_json(value: object) -> object:
    return value.astimezone(UTC).isoformat(timespec="microseconds") if isinstance(value, datetime) else value


def follow_the_clock(competition: Competition, *, was_closed: bool) -> bool:
    """Sign the close or a reopening, if the chain does not have it yet. Return whether the competition is closed."""
    is_closed = competition.state == State.CLOSED
    if competition.signing_key and competition.closes_at and is_closed and not competition.reveal_started_at:
        last = competition.links.filter(kind__in=("close", "reopening")).order_by("-number").first()
        if last is None or last.kind != "close" or last.at < competition.closes_at:
            sign(competition, "close", deadline=competition.closes_at)
    elif was_closed and competition.state == State.OPEN:
        sign(competition, "reopening", deadline=competition.closes_at)
    return is_closed


def with_unsigned_close() -> QuerySet[Competition]:
    """Return the competitions whose deadline has passed since their lock was last taken."""
    signed = Link.objects.filter(competition=OuterRef("pk"), kind="close", at__gte=OuterRef("closes_at"))
    closed = Competition.objects.filter(closes_at__lte=timezone.now(), reveal_started_at=None)
    return closed.exclude(signing_key="").filter(~Exists(signed))
