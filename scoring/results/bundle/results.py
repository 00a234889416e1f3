"""Judging a bundle's receipts again: which submissions are final, and the board that they give."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, zip_longest

from scoring.data.errors import InputError
from scoring.results.bundle.records import Record
from scoring.results.commitment import Rules
from scoring.results.ranking import Entry, finals, standings


@dataclass(frozen=True)
class Results:
    teams: dict[int, Record]
    receipts: list[Record]
    board: list[Record]

    @classmethod
    def of(cls, teams: list[Record], receipts: list[Record], board: list[Record]) -> "Results":
        _require_distinct("teams.json", teams, "id")
        _require_distinct("receipts.json", receipts, "submission")
        by_id = {team["id"]: team for team in teams}
        for name, records in (("receipts.json", receipts), ("board.json", board)):
            for record in records:
                if record["team"] not in by_id:
                    raise InputError(f"{name} names team {record['team']}, which is not in teams.json")
        return cls(by_id, receipts, board)

    @property
    def finals(self) -> list[Record]:
        return [receipt for receipt in self.receipts if receipt["final"]]

    def team_name(self, record: Record) -> str:
        return f"team {self.teams[record['team']]['name']!r}"

    def check_finals(self, rules: Rules, higher_is_better: bool) -> None:
        by_team = defaultdict(list)
        for receipt in self.receipts:
            by_team[receipt["team"]].append(receipt)
            if receipt["test_score"] is not None and not receipt["final"]:
                raise InputError(f"submission {receipt['submission']} has a test score but is not a final")
        for team, receipts in by_team.items():
            counts = self.teams[team]["standing"] != "disqualified"
            scored = [receipt for receipt in receipts if counts and receipt["status"] == "scored"]
            due = finals(
                [Entry(receipt["submission"], team, receipt["quiz_score"]) for receipt in scored],
                [receipt["submission"] for receipt in scored if receipt["chosen"]],
                rules.finals,
                higher_is_better,
                rules.leaderboard == "ladder",
            )
            stated = sorted(receipt["submission"] for receipt in receipts if receipt["final"])
            if stated != sorted(due):
                raise InputError(
                    f"the finals of {self.team_name(receipts[0])} differ: the bundle has submissions "
                    f"{_numbers(stated)}, but the team's standing, choices and quiz scores give {_numbers(due)}"
                )

    def check_board(self, higher_is_better: bool) -> None:
        entries = [Entry(final["submission"], final["team"], final["test_score"]) for final in self.finals]
        ranks = count(1)
        due = [
            {
                "team": entry.team,
                "submission": entry.submission,
                "score": entry.score,
                "rank": next(ranks) if self.teams[entry.team]["standing"] == "ranked" else None,
            }
            for entry in standings(entries, higher_is_better)
        ]
        for number, (stated, row) in enumerate(zip_longest(self.board, due), 1):
            if stated is None:
                raise InputError(f"the board leaves out {self.team_name(row)}, which belongs in row {number}")
            if row is None:
                raise InputError(
                    f"row {number} of the board, {self.team_name(stated)}, has no final behind it"
                )
            self._check_row(number, stated, row)

    def _check_row(self, number: int, stated: Record, row: Record) -> None:
        if stated["team"] != row["team"]:
            raise InputError(
                f"the ranks differ: row {number} of the board has {self.team_name(stated)}, "
                f"but the test scores put {self.team_name(row)} there"
            )
        for field in ("submission", "score", "rank"):
            if stated[field] != row[field]:
                raise InputError(
                    f"the {field} of {self.team_name(row)} differs: the board has {shown(stated[field])}, "
                    f"but the finals give {shown(row[field])}"
                )


def shown(value: float | None) -> str:
    return "none" if value is None else str(value)


def _require_distinct(name: str, records: list[Record], field: str) -> None:
    for value, copies in Counter(record[field] for record in records).items():
        if copies > 1:
            raise InputError(f"{name} has {copies} entries with {field} {value}")


def _numbers(submissions: Iterable[int]) -> str:
    return ", ".join(map(str, sorted(submissions))) or "none"
