"""Milestones, their boards, and more time for one team."""

from collections.abc import Iterable
from datetime import datetime

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import AwareDatetime, Field

from competition.api.auth import TOKEN_OPTIONAL, caller, organised, with_board
from competition.api.schemas import REFUSALS, Answer, Asked, Text, answers
from competition.models import Extension, FrozenTeam, Milestone, Team
from competition.services.guards.access import find_row
from competition.services.submissions import extensions, milestones

router = Router()


class MomentIn(Asked):
    at: AwareDatetime


class MilestoneIn(MomentIn):
    name: Text


class ExtensionIn(Asked):
    team_id: int
    deadline: Text = Field(description="`close`, `hand-ins` or a milestone's name")
    until: AwareDatetime


class MilestoneOut(Answer):
    id: int
    name: str
    at: datetime
    is_frozen: bool
    is_settled: bool = Field(description="All that was sent in time is scored, so it has its board")


class FrozenRowOut(Answer):
    """`rank` and `test_score` are null until the reveal."""

    team: str
    baseline: bool
    quiz_rank: int | None
    quiz_score: float | None
    rank: int | None
    test_score: float | None

    @classmethod
    def of(cls, row: FrozenTeam) -> "FrozenRowOut":
        return cls.from_row(row, {"team": row.name, "baseline": row.standing == Team.Standing.REFERENCE})


class ExtensionOut(Answer):
    id: int
    team: str
    deadline: str
    until: datetime

    @classmethod
    def of(cls, row: Extension) -> "ExtensionOut":
        return cls.from_row(row, {"team": row.team.name, "deadline": str(row.milestone or row.deadline)})


@router.get("/competitions/{slug}/milestones", response=answers(list[MilestoneOut], 403), **TOKEN_OPTIONAL)
def list_milestones(request: HttpRequest, slug: str) -> Iterable[Milestone]:
    """The deadlines before the close, earliest first."""
    return with_board(request, slug).competition.milestones.order_by("at", "pk")


@router.get(
    "/competitions/{slug}/milestones/{milestone_id}/board",
    response=answers(list[FrozenRowOut], 403),
    **TOKEN_OPTIONAL,
)
def get_milestone_board(request: HttpRequest, slug: str, milestone_id: int) -> list[FrozenRowOut]:
    """The teams as they stood at a milestone, best first: on quiz, or after the reveal on test."""
    competition = with_board(request, slug).competition
    milestone = find_row(competition.milestones, milestone_id, "milestone")
    return [FrozenRowOut.of(row) for row in milestones.board(competition, milestone)]


@router.post("/competitions/{slug}/milestones", response=answers(MilestoneOut, *REFUSALS, status=201))
def add_milestone(request: HttpRequest, slug: str, milestone: MilestoneIn) -> Status[Milestone]:
    """For organisers: add a deadline between now and the close."""
    return Status(
        201, milestones.add(organised(request, slug), caller(request), milestone.name, milestone.at)
    )


@router.patch("/competitions/{slug}/milestones/{milestone_id}", response=answers(MilestoneOut, *REFUSALS))
def move_milestone(request: HttpRequest, slug: str, milestone_id: int, moment: MomentIn) -> Milestone:
    """For organisers: give a milestone another time. One that has passed is frozen afresh then."""
    milestone = find_row(organised(request, slug).milestones, milestone_id, "milestone")
    return milestones.move(milestone, caller(request), moment.at)


@router.delete(
    "/competitions/{slug}/milestones/{milestone_id}", response=answers(None, *REFUSALS, status=204)
)
def remove_milestone(request: HttpRequest, slug: str, milestone_id: int) -> Status[None]:
    """For organisers: remove a milestone that has not passed."""
    milestones.remove(
        find_row(organised(request, slug).milestones, milestone_id, "milestone"), caller(request)
    )
    return Status(204, None)


@router.get("/competitions/{slug}/extensions", response=answers(list[ExtensionOut], 403))
def list_extensions(request: HttpRequest, slug: str) -> list[ExtensionOut]:
    """For organisers: the teams that have been given more time."""
    return [ExtensionOut.of(row) for row in extensions.listed(organised(request, slug))]


@router.post("/competitions/{slug}/extensions", response=answers(ExtensionOut, *REFUSALS, status=201))
def grant_extension(request: HttpRequest, slug: str, extension: ExtensionIn) -> Status[ExtensionOut]:
    """For organisers: give one team more time. Entrants see it in the log."""
    team = find_row(organised(request, slug).teams, extension.team_id, "team")
    return Status(
        201, ExtensionOut.of(extensions.grant(team, caller(request), extension.deadline, extension.until))
    )


@router.delete(
    "/competitions/{slug}/extensions/{extension_id}", response=answers(None, *REFUSALS, status=204)
)
def end_extension(request: HttpRequest, slug: str, extension_id: int) -> Status[None]:
    """For organisers: end an extension now."""
    extensions.end(
        find_row(extensions.listed(organised(request, slug)), extension_id, "extension"), caller(request)
    )
    return Status(204, None)
