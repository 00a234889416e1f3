"""Checking a bundle from the commitment down to the last rank."""

import json
import math
import re
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.progress import Progress, part, silent
from scoring.folder.side_tables import blaming
from scoring.folder.split_folder import SplitFolder
from scoring.metrics import parse_metric
from scoring.results.bundle import milestone_boards, records
from scoring.results.bundle.archive import (
    ALWAYS_HELD,
    CHAIN,
    HEAD,
    MILESTONE_FINALS,
    MILESTONES,
    Archive,
    JsonObject,
    open_archive,
)
from scoring.results.bundle.chain import Chain
from scoring.results.bundle.final_board import FinalBoard, check_repeats, number_text
from scoring.results.bundle.held import check_held
from scoring.results.commitment import ANSWER_KEYS, Rules, committed_files, compute_commitment
from scoring.results.ranking import DECIMALS, published_score

# Another machine may sum in another order, and so land on the other side of a rounding boundary.
_SLACK = 0.5 * 10**-DECIMALS + 1e-9


def verify_bundle(
    path: str | Path,
    *,
    commitment: str | None = None,
    receipts: Iterable[str | Path] = (),
    kept: Callable[[str], Path | None] = lambda commitment: None,
    progress: Progress = silent,
) -> JsonObject:
    """Check a bundle and sum it up, or raise an InputError that names what differs.

    Without `commitment`, as published at the opening, this only shows that the bundle agrees with itself.
    `receipts` are files or folders of an entrant's signed statements, and `kept` finds more by the commitment.
    """
    own = list(map(Path, receipts))
    # Windows cannot remove a file that Polars still has mapped, which must not fail a good bundle.
    with (
        open_archive(Path(path)) as archive,
        tempfile.TemporaryDirectory(prefix="holdout-", ignore_cleanup_errors=True) as scratch,
    ):
        head = records.read_head(archive)
        rules = _check_rules(head)
        _check_commitment(head, rules, commitment)
        teams = records.read_list(archive, "teams.json", records.Team)
        uploads = records.read_list(archive, "receipts.json", records.Receipt)
        rows = records.read_list(archive, "board.json", records.BoardRow)
        events = records.read_list(archive, "events.json", records.Event)
        board = FinalBoard(teams, uploads, rows)
        stages = (
            records.read_list(archive, MILESTONES, records.Milestone) if MILESTONES in archive.sizes else []
        )
        chain = _check_chain(archive, head, rules, board, stages, own)
        held = _check_files(archive, head.checksums, part(progress, 0, 0.2))
        folder = _unpacked_folder(archive, Path(scratch))
        finals = _Finals(archive, folder, rules, Path(scratch) / "final", board)
        finals.check(board, part(progress, 0.2, 0.6 if stages else 1))
        further: JsonObject = {}
        if stages:
            further["milestones"] = _check_milestones(finals, stages, uploads, part(progress, 0.6, 1))
        if chain:
            check_repeats(uploads, finals.digests)
            # Last, so that a receipt which a restore lost is reported only of a bundle that otherwise holds.
            further |= check_held(chain, [*own, *filter(None, [kept(head.commitment)])], board)
            further |= chain.summary(board.teams)
        return {
            "verified": True,
            "competition": head.competition,
            "commitment": head.commitment,
            "commitment_given": commitment is not None,
            "task": folder.task.name,
            "rules": rules.to_json(),
            "files_checked": held,
            "files_not_included": sorted(set(head.checksums) - set(held)),
            "teams": len(teams),
            "receipts": len(uploads),
            "finals": len(board.finals),
            "events": len(events),
            "board": _named_rows(board),
            **further,
        }


def _check_chain(
    archive: Archive,
    head: records.Head,
    rules: Rules,
    board: FinalBoard,
    milestones: list[records.Milestone],
    own: list[Path],
) -> Chain | None:
    if rules.version == 1:
        if own:
            raise InputError(
                "this competition opened before receipts were signed, so none can be checked. "
                "Compare yours with receipts.json in the bundle"
            )
        return None
    chain = Chain(records.read_list(archive, CHAIN, records.Link), head.commitment, rules.public_key)
    chain.check_receipts(board.receipts, board.teams.values())
    chain.check_milestones(milestones)
    return chain


def _named_rows(board: FinalBoard) -> list[JsonObject]:
    return [dict(iter(row), team=board.teams[row.team].name) for row in board.rows]


def _check_milestones(
    finals: "_Finals",
    milestones: list[records.Milestone],
    receipts: list[records.Receipt],
    progress: Progress,
) -> list[JsonObject]:
    found = []
    for step, milestone in enumerate(milestones):
        with milestone_boards.naming(milestone):
            board = milestone_boards.board_of(milestone, receipts)
            finals.check(board, part(progress, step / len(milestones), (step + 1) / len(milestones)))
            milestone_boards.check_quiz_ranks(milestone, board, finals.higher_is_better)
        found.append({"name": milestone.name, "at": milestone.at, "board": _named_rows(board)})
    return found


def _check_rules(head: records.Head) -> Rules:
    """Return the stated rules, and refuse any rule that this format does not have."""
    record, stated = head.rules, dict(iter(head.rules))
    key = stated.get("public_key") if head.format_version > 1 else ""
    if head.format_version > 1 and not (isinstance(key, str) and key):
        raise InputError(f"{HEAD}: the rules of format version {head.format_version} must have a public key")
    rules = Rules(record.metric, record.finals, record.leaderboard, str(key))
    known = rules.to_json()
    for name in sorted(stated | known):
        if stated.get(name) != known.get(name):
            raise InputError(
                f"the rule {name!r} differs: the bundle has {_rule_text(stated, name)}, "
                f"but this format has {_rule_text(known, name)}"
            )
    return rules


def _rule_text(rules: JsonObject, name: str) -> str:
    return json.dumps(rules[name]) if name in rules else "no such rule"


def _check_commitment(head: records.Head, rules: Rules, given: str | None) -> None:
    if not set(ANSWER_KEYS) <= head.checksums.keys() or committed_files(head.checksums) != head.checksums:
        raise InputError(f"{HEAD}: the checksums must be those of the public files and the two answer keys")
    computed = compute_commitment(head.salt, head.checksums, rules)
    if computed != head.commitment:
        raise InputError(
            f"the commitment differs: the bundle states {head.commitment[:64]}, but its salt, checksums "
            f"and rules (metric {rules.metric}, {rules.finals} finals, {rules.leaderboard} board) give "
            f"{computed}. One of them was changed."
        )
    if given is not None and given.strip().lower() != computed:
        if not re.fullmatch(r"[0-9a-fA-F]{64}", given.strip()):
            raise InputError(f"a commitment is 64 hexadecimal digits, and {given[:80]!r} is not")
        raise InputError(
            f"the commitment differs: you gave {given.strip()}, but the bundle's is {computed}. It belongs "
            "to another competition, or the files or rules were changed after the opening."
        )


def _check_files(archive: Archive, checksums: dict[str, str], progress: Progress) -> list[str]:
    """Check the split's files against their checksums, and return the names of those in the bundle."""
    held = [name for name in archive.sizes if re.match(r"(public|secret)/[^.]", name)]
    for name in ALWAYS_HELD:
        archive.require(name)
    for step, name in enumerate(held):
        progress("Checking files", step / len(held))
        if name not in checksums:
            raise InputError(f"the bundle holds {name}, which the commitment does not cover")
        if (digest := archive.sha256(name)) != checksums[name]:
            raise InputError(
                f"{name} differs from the file that was committed to: its SHA-256 is {digest}, "
                f"not {checksums[name][:64]}"
            )
    return sorted(held)


def _unpacked_folder(archive: Archive, scratch: Path) -> SplitFolder:
    """Return the split, which unpacks each file on first use. No name from the bundle becomes a path."""
    numbers = count()
    return SplitFolder(cache(lambda name: archive.extract(name, scratch / str(next(numbers)))))


class _Finals:
    """The files of a bundle's finals. Each is scored once, however many boards it is on."""

    def __init__(
        self, archive: Archive, folder: SplitFolder, rules: Rules, scratch: Path, final_board: FinalBoard
    ) -> None:
        self.archive, self._folder, self._rules, self._scratch = archive, folder, rules, scratch
        self.higher_is_better = parse_metric(rules.metric).higher_is_better
        earlier = (re.match(rf"{MILESTONE_FINALS}/([^.]+).*", name) for name in archive.sizes)
        self._members = {match[1]: match[0] for match in earlier if match}
        self._members |= _final_members(archive, final_board.finals)
        self._scores: dict[int, dict[str, float]] = {}
        self.digests: dict[int, str] = {}

    def check(self, board: FinalBoard, progress: Progress) -> None:
        """Refuse a board whose scores, finals or rows do not follow from the files."""
        for step, receipt in enumerate(board.finals):
            progress("Scoring final submissions", step / len(board.finals))
            who = f"submission {receipt.submission} of {board.team_name(receipt.team)}"
            if receipt.submission not in self._scores:
                self._scores[receipt.submission] = self._score(receipt, who)
            for on, score in self._scores[receipt.submission].items():
                stated = receipt.quiz_score if on == "quiz" else receipt.test_score
                if not _agree(stated, score):
                    raise InputError(
                        f"the {on} score of {who} differs: the bundle has {number_text(stated)}, "
                        f"but its predictions score {number_text(published_score(score))}"
                    )
        progress("Scoring final submissions", 1.0)
        board.check_finals(self._rules, self.higher_is_better)
        board.check_rows(self.higher_is_better)

    def _score(self, receipt: records.Receipt, who: str) -> dict[str, float]:
        archive, name = self.archive, self._members.get(str(receipt.submission))
        if name is None:
            raise InputError(f"the bundle lacks the file of {who}")
        if archive.sizes[name] != receipt.size or archive.sha256(name) != receipt.sha256:
            raise InputError(f"the predictions in {name} differ from those on the receipt for {who}")
        with blaming(f"{name}, {who}, cannot be scored"):
            predictions = self._folder.read_submission(archive.extract(name, self._scratch), accepted=True)
        self.digests[receipt.submission] = predictions.digest
        # One that did not pass the Ladder had no quiz score shown.
        held_back = receipt.quiz_score is None and self._rules.leaderboard == "ladder"
        return {
            on: score
            for on in (("test",) if held_back else ("quiz", "test"))
            for score in self._folder.score(predictions, on, [self._rules.metric]).values()
        }


def _final_members(archive: Archive, finals: list[records.Receipt]) -> dict[str, str]:
    """Return the name of each final's file, by the submission's number as text."""
    due = {str(receipt.submission) for receipt in finals}
    members: dict[str, str] = {}
    for name in archive.sizes:
        if match := re.match(r"finals/([^.]+)", name):
            if match[1] not in due or match[1] in members:
                raise InputError(f"the bundle holds {name}, but no receipt marks it as a final")
            members[match[1]] = name
    if missing := due - members.keys():
        raise InputError(f"the bundle lacks the file of final submission {min(missing, key=int)}")
    return members


def _agree(stated: float | None, score: float) -> bool:
    if stated is None or not math.isfinite(score):
        return stated is None and not math.isfinite(score)
    return stated == published_score(stated) and abs(stated - score) <= _SLACK + 1e-12 * abs(score)
