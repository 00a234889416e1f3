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
from scoring.results.bundle.archive import Archive, open_archive
from scoring.results.bundle.records import ALWAYS_HELD, HEAD, Record, parse_head, parse_list
from scoring.results.bundle.results import Results, shown
from scoring.results.commitment import ANSWER_KEYS, Rules, commit, committed_files
from scoring.results.ranking import DECIMALS, published

# Another machine may sum in another order, and so land on the other side of a rounding boundary.
_SLACK = 0.5 * 10**-DECIMALS + 1e-9


def verify_bundle(path: str | Path, *, commitment: str | None = None, progress: Progress = silent) -> Record:
    """Check a bundle and sum it up, or raise an InputError that names what differs.

    Without `commitment`, as published at the opening, this only shows that the bundle agrees with itself.
    """
    # Windows cannot remove a file that Polars still has mapped, which must not fail a good bundle.
    with (
        open_archive(Path(path)) as archive,
        tempfile.TemporaryDirectory(prefix="holdout-", ignore_cleanup_errors=True) as scratch,
    ):
        head = parse_head(archive.read(HEAD))
        rules = _check_commitment(head, commitment)
        teams, receipts, board, events = (
            parse_list(name, archive.read(name))
            for name in ("teams.json", "receipts.json", "board.json", "events.json")
        )
        results = Results.of(teams, receipts, board)
        held = _check_files(archive, head["checksums"], part(progress, 0, 0.2))
        folder = _unpacked_folder(archive, Path(scratch))
        _check_scores(archive, folder, results, rules, Path(scratch) / "final", part(progress, 0.2, 1))
        higher_is_better = parse_metric(rules.metric).higher_is_better
        results.check_finals(rules, higher_is_better)
        results.check_board(higher_is_better)
        return {
            "verified": True,
            "competition": head["competition"],
            "commitment": head["commitment"],
            "commitment_given": commitment is not None,
            "task": folder.task.name,
            "rules": rules.to_json(),
            "files_checked": held,
            "files_not_included": sorted(set(head["checksums"]) - set(held)),
            "teams": len(teams),
            "receipts": len(receipts),
            "finals": len(results.finals),
            "events": len(events),
            "board": [row | {"team": results.teams[row["team"]]["name"]} for row in board],
        }


def _rule_text(rules: Record, name: str) -> str:
    return json.dumps(rules[name]) if name in rules else "no such rule"


def _check_commitment(head: Record, given: str | None) -> Rules:
    stated, checksums = head["rules"], head["checksums"]
    rules = Rules(stated["metric"], stated["finals"], stated["leaderboard"])
    known = rules.to_json()
    for name in sorted(stated.keys() | known.keys()):
        if stated.get(name) != known.get(name):
            raise InputError(
                f"the rule {name!r} differs: the bundle has {_rule_text(stated, name)}, "
                f"but this format has {_rule_text(known, name)}"
            )
    if not set(ANSWER_KEYS) <= checksums.keys() or committed_files(checksums) != checksums:
        raise InputError(f"{HEAD}: the checksums must be those of the public files and the two answer keys")
    computed = commit(head["salt"], checksums, rules)
    if computed != head["commitment"]:
        raise InputError(
            f"the commitment differs: the bundle states {head['commitment'][:64]}, but its salt, checksums "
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
    return rules


def _check_files(archive: Archive, checksums: dict[str, str], progress: Progress) -> list[str]:
    held = [name for name in archive.sizes if re.match(r"(public|secret)/[^.]", name)]
    for name in ALWAYS_HELD:
        if name not in held:
            raise InputError(f"the bundle lacks {name}")
    for step, name in enumerate(held):
        progress("Checking files", step / len(held))
        if name not in checksums:
            raise InputError(f"the bundle holds {name}, which the commitment does not cover")
        if (found := archive.sha256(name)) != checksums[name]:
            raise InputError(
                f"{name} differs from the file that was committed to: its SHA-256 is {found}, "
                f"not {checksums[name][:64]}"
            )
    return sorted(held)


def _unpacked_folder(archive: Archive, scratch: Path) -> SplitFolder:
    numbers = count()

    @cache
    def locate(name: str) -> Path:
        return archive.extract(name, scratch / str(next(numbers)))

    return SplitFolder(locate)


def _check_scores(
    archive: Archive, folder: SplitFolder, results: Results, rules: Rules, scratch: Path, progress: Progress
) -> None:
    finals = results.finals
    members = _final_members(archive, finals)
    for step, receipt in enumerate(finals):
        progress("Scoring final submissions", step / len(finals))
        who = f"submission {receipt['submission']} of {results.team_name(receipt)}"
        name = members[receipt["submission"]]
        if archive.sizes[name] != receipt["size"] or archive.sha256(name) != receipt["sha256"]:
            raise InputError(f"the predictions in {name} differ from those on the receipt for {who}")
        try:
            predictions = folder.read_submission(archive.extract(name, scratch), accepted=True)
        except InputError as error:
            raise InputError(f"{name}, {who}, cannot be scored: {error}") from None
        for on in ("quiz", "test"):
            stated = receipt[f"{on}_score"]
            if on == "quiz" and stated is None and rules.leaderboard == "ladder":
                continue  # It did not pass the Ladder, so no quiz score was shown.
            (score,) = folder.score(predictions, on, [rules.metric]).values()
            if not _agree(stated, score):
                raise InputError(
                    f"the {on} score of {who} differs: the bundle has {shown(stated)}, "
                    f"but its predictions score {shown(published(score))}"
                )
    progress("Scoring final submissions", 1.0)


def _final_members(archive: Archive, finals: list[Record]) -> dict[int, str]:
    due = {str(receipt["submission"]) for receipt in finals}
    members: dict[int, str] = {}
    for name in archive.sizes:
        if match := re.match(r"finals/([^.]+)", name):
            if match[1] not in due or int(match[1]) in members:
                raise InputError(f"the bundle holds {name}, but no receipt marks it as a final")
            members[int(match[1])] = name
    for receipt in finals:
        if receipt["submission"] not in members:
            raise InputError(f"the bundle lacks the file of final submission {receipt['submission']}")
    return members


def _agree(stated: float | None, score: float) -> bool:
    if stated is None or not math.isfinite(score):
        return stated is None and not math.isfinite(score)
    return stated == published(stated) and abs(stated - score) <= _SLACK + 1e-12 * abs(score)
