"""Judging a bundle's receipts again: which submissions are final, and the board that they give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from scoring.data.errors import InputError
from scoring.results.bundle.records import BoardRow, Receipt, Team
from scoring.results.commitment import Rules
from scoring.results.ranking import Entry, select_finals, standings


class FinalBoard:
    """The board that a bundle states, with the teams and receipts that it must follow from."""

    def __init__(self, teams: list[Team], receipts: list[Receipt], rows: list[BoardRow]) -> None:
        _require_distinct("teams.json", "id", (team.id for team in teams))
        _require_distinct("receipts.json", "submission", (receipt.submission for receipt in receipts))
        self.teams = {team.id: team for team in teams}
        self.receipts, self.rows = receipts, rows
        self.finals = [receipt for receipt in receipts if receipt.final]
        for name, records in (("receipts.json", receipts), ("board.json", rows)):
            for record in records:
                if record.team not in self.teams:
                    raise InputError(f"{name} names team {record.team}, which is not in teams.json")

    def team_name(self, team: int) -> str:
        return f"team {self.teams[team].name!r}"

    def check_finals(self, rules: Rules, higher_is_better: bool) -> None:
        """Refuse finals that do not follow from each team's standing, choices and quiz scores."""
        by_team = defaultdict(list)
        for receipt in self.receipts:
            by_team[receipt.team].append(receipt)
            if receipt.test_score is not None and not receipt.final:
                raise InputError(f"submission {receipt.submission} has a test score but is not a final")
        for team, receipts in by_team.items():
            eligible = self.teams[team].standing != "disqualified"
            scored = [receipt for receipt in receipts if eligible and receipt.status == "scored"]
            entries = [
                Entry(receipt.submission, team, receipt.quiz_score, predictions_of(receipt, rules))
                for receipt in scored
            ]
            chosen = [receipt.submission for receipt in scored if receipt.chosen]
            due = select_finals(
                entries, chosen, rules.finals, higher_is_better, rules.leaderboard == "ladder"
            )
            stated = [receipt.submission for receipt in receipts if receipt.final]
            if set(stated) != set(due):
                raise InputError(
                    f"the finals of {self.team_name(team)} differ: the bundle has submissions "
                    f"{_numbers(stated)}, but the team's standing, choices and quiz scores give {_numbers(due)}"
                )

    def check_rows(self, higher_is_better: bool) -> None:
        """Refuse rows that do not follow from the finals' test scores."""
        entries = [Entry(final.submission, final.team, final.test_score) for final in self.finals]
        order = standings(entries, higher_is_better)
        ranked = [entry.team for entry in order if self.teams[entry.team].standing == "ranked"]
        ranks = {team: rank for rank, team in enumerate(ranked, 1)}
        for number, (row, entry) in enumerate(zip_longest(self.rows, order), 1):
            if entry is None:
                raise InputError(
                    f"row {number} of the board, {self.team_name(row.team)}, has no final behind it"
                )
            team = self.team_name(entry.team)
            if row is None:
                raise InputError(f"the board leaves out {team}, which belongs in row {number}")
            if row.team != entry.team:
                raise InputError(
                    f"the ranks differ: row {number} of the board has {self.team_name(row.team)}, "
                    f"but the test scores put {team} there"
                )
            for field, stated, due in (
                ("submission", row.submission, entry.submission),
                ("score", row.score, entry.score),
                ("rank", row.rank, ranks.get(entry.team)),
            ):
                if stated != due:
                    raise InputError(
                        f"the {field} of {team} differs: the board has {number_text(stated)}, "
                        f"but the finals give {number_text(due)}"
                    )


def predictions_of(receipt: Receipt, rules: Rules) -> int | None:
    """Return the first of its team's submissions to have the same predictions, if finals must be distinct."""
    return None if rules.version == 1 else receipt.same_as or receipt.submission


def check_repeats(receipts: list[Receipt], digests: Mapping[int, str]) -> None:
    """Refuse a `same_as` that the quiz scores, or the predictions in the bundle, tell against."""
    by_number = {receipt.submission: receipt for receipt in receipts}
    scores: dict[int, float] = {}
    first_by_digest: dict[tuple[int, str], int] = {}
    digest_by_first: dict[int, str] = {}
    for receipt in receipts:
        number, first = receipt.submission, receipt.same_as or receipt.submission
        holds = first in by_number and (by_number[first].team, by_number[first].same_as) == (
            receipt.team,
            None,
        )
        if receipt.quiz_score is not None:
            holds &= scores.setdefault(first, receipt.quiz_score) == receipt.quiz_score
        if digest := digests.get(number):
            holds &= digest_by_first.setdefault(first, digest) == digest
            if (other := first_by_digest.setdefault((receipt.team, digest), first)) != first:
                raise InputError(
                    f"submissions {other} and {number} have the same predictions, and are not marked so"
                )
        if not holds:
            raise InputError(f"submission {number} is marked as a repeat of {first}, which it is not")


def number_text(value: float | None) -> str:
    return "none" if value is None else str(value)


def _require_distinct(name: str, field: str, values: Iterable[int]) -> None:
    for value, copies in Counter(values).items():
        if copies > 1:
            raise InputError(f"{name} has {copies} entries with {field} {value}")


def _numbers(submissions: Iterable[int]) -> str:
    return ", ".join(map(str, sorted(submissions))) or "none"
