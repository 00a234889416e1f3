"""Checking a bundle from the commitment down to the last rank."""

import json
import math
import re
import tempfile
from functools import cache
from itertools import count
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.progress import Progress, part, silent
from scoring.folder.split_folder import SplitFolder
from scoring.metrics import parse_metric
from scoring.results.bundle import records
from scoring.results.bundle.archive import ALWAYS_HELD, HEAD, Archive, JsonObject, open_archive
from scoring.results.bundle.final_board import FinalBoard, number_text
from scoring.results.commitment import ANSWER_KEYS, Rules, committed_files, compute_commitment
from scoring.results.ranking import DECIMALS, published_score

# Another machine may sum in another order, and so land on the other side of a rounding boundary.
_SLACK = 0.5 * 10**-DECIMALS + 1e-9


def verify_bundle(
    path: str | Path, *, commitment: str | None = None, progress: Progress = silent
) -> JsonObject:
    """Check a bundle and sum it up, or raise an InputError that names what differs.

    Without `commitment`, as published at the opening, this only shows that the bundle agrees with itself.
    """
    # Windows cannot remove a file that Polars still has mapped, which must not fail a good bundle.
    with (
        open_archive(Path(path)) as archive,
        tempfile.TemporaryDirectory(prefix="holdout-", ignore_cleanup_errors=True) as scratch,
    ):
        head = records.read_head(archive)
        rules = _check_rules(head.rules)
        _check_commitment(head, rules, commitment)
        teams = records.read_list(archive, "teams.json", records.Team)
        receipts = records.read_list(archive, "receipts.json", records.Receipt)
        rows = records.read_list(archive, "board.json", records.BoardRow)
        events = records.read_list(archive, "events.json", records.Event)
        board = FinalBoard(teams, receipts, rows)
        held = _check_files(archive, head.checksums, part(progress, 0, 0.2))
        folder = _unpacked_folder(archive, Path(scratch))
        _check_scores(archive, folder, board, rules, Path(scratch) / "final", part(progress, 0.2, 1))
        higher_is_better = parse_metric(rules.metric).higher_is_better
        board.check_finals(rules, higher_is_better)
        board.check_rows(higher_is_better)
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
            "receipts": len(receipts),
            "finals": len(board.finals),
            "events": len(events),
            "board": [dict(iter(row), team=board.teams[row.team].name) for row in rows],
        }


def _check_rules(record: records.StatedRules) -> Rules:
    """Return the stated rules, and refuse any rule that this format does not have."""
    rules = Rules(record.metric, record.finals, record.leaderboard)
    stated, known = dict(iter(record)), rules.to_json()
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


def _check_scores(
    archive: Archive, folder: SplitFolder, board: FinalBoard, rules: Rules, scratch: Path, progress: Progress
) -> None:
    members = _final_members(archive, board.finals)
    for step, receipt in enumerate(board.finals):
        progress("Scoring final submissions", step / len(board.finals))
        who = f"submission {receipt.submission} of {board.team_name(receipt.team)}"
        name = members[str(receipt.submission)]
        if archive.sizes[name] != receipt.size or archive.sha256(name) != receipt.sha256:
            raise InputError(f"the predictions in {name} differ from those on the receipt for {who}")
        try:
            predictions = folder.read_submission(archive.extract(name, scratch), accepted=True)
        except InputError as error:
            raise InputError(f"{name}, {who}, cannot be scored: ", error.message) from None
        for on, stated in (("quiz", receipt.quiz_score), ("test", receipt.test_score)):
            if on == "quiz" and stated is None and rules.leaderboard == "ladder":
                continue  # It did not pass the Ladder, so no quiz score was shown.
            (score,) = folder.score(predictions, on, [rules.metric]).values()
            if not _agree(stated, score):
                raise InputError(
                    f"the {on} score of {who} differs: the bundle has {number_text(stated)}, "
                    f"but its predictions score {number_text(published_score(score))}"
                )
    progress("Scoring final submissions", 1.0)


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
