"""Judging a bundle's milestones again, each as a final board of the teams as they then stood."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from scoring.data.errors import InputError
from scoring.results.bundle.final_board import FinalBoard, number_text
from scoring.results.bundle.records import FrozenTeam, Milestone, Receipt, moment
from scoring.results.ranking import Entry, standings


@contextmanager
def naming(milestone: Milestone) -> Iterator[None]:
    """Say which milestone a difference is in."""
    try:
        yield
    except InputError as error:
        raise InputError(f"at the milestone {milestone.name!r}, ", error.message) from None


def board_of(milestone: Milestone, receipts: list[Receipt]) -> FinalBoard:
    """Return a milestone's board with its own receipts, which must be all those that came in time, and no other."""
    by_number, at = {receipt.submission: receipt for receipt in receipts}, moment(milestone.at)
    counted = Counter(number for team in milestone.teams for number in team.sent)
    for number, receipt in by_number.items():
        if not counted[number] and moment(receipt.received_at) < at:
            raise InputError(f"submission {number} came in time, but no team has it")
    own = [receipt for team in milestone.teams for receipt in _receipts_of(team, by_number)]
    return FinalBoard([*milestone.teams], own, milestone.board)


def _receipts_of(team: FrozenTeam, by_number: dict[int, Receipt]) -> Iterator[Receipt]:
    test_scores, deadline = (
        {final.submission: final.test_score for final in team.finals},
        moment(team.deadline),
    )
    if strange := {*test_scores, *team.chosen} - {*team.sent} or {*team.sent} - by_number.keys():
        raise InputError(f"team {team.name!r} names submission {min(strange)}, which it has no receipt for")
    for number in team.sent:
        if moment(by_number[number].received_at) >= deadline:
            raise InputError(f"submission {number} of team {team.name!r} came after its deadline")
        as_then = {"team": team.id, "chosen": number in team.chosen, "final": number in test_scores}
        yield by_number[number].model_copy(update=as_then | {"test_score": test_scores.get(number)})


def check_quiz_ranks(milestone: Milestone, board: FinalBoard, higher_is_better: bool) -> None:
    """Refuse quiz ranks that do not follow from the receipts' quiz scores."""
    entries = [
        Entry(receipt.submission, receipt.team, receipt.quiz_score)
        for receipt in board.receipts
        if receipt.status == "scored" and board.teams[receipt.team].standing == "ranked"
    ]
    ranks = {entry.team: rank for rank, entry in enumerate(standings(entries, higher_is_better), 1)}
    for team in milestone.teams:
        if team.quiz_rank != ranks.get(team.id):
            raise InputError(
                f"the quiz rank of team {team.name!r} differs: the bundle has {number_text(team.quiz_rank)}, "
                f"but the quiz scores give {number_text(ranks.get(team.id))}"
            )
