"""Checking a bundle against the signed statements that an entrant has kept."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

from scoring.data.errors import InputError
from scoring.data.phrases import counted
from scoring.results.bundle import records
from scoring.results.bundle.archive import JsonObject
from scoring.results.bundle.chain import Chain, name_of, read_statement
from scoring.results.bundle.final_board import FinalBoard
from scoring.results.bundle.records import Link, Statement, moment

_MAX_BYTES = 64 * 2**20
_MOST_NAMED = 20


def check_held(chain: Chain, paths: Iterable[Path], board: FinalBoard) -> JsonObject:
    """Refuse a chain that lacks any statement in some files or folders. Return what those show."""
    held = {str(entry["signature"]).lower(): _genuine(chain, entry, where) for where, entry in _read(paths)}
    # A restore that follows the reveal changes no result, and may be newer than the bundle.
    reveal = next(each.number for each in chain.statements if each.kind == "reveal")
    held = {key: each for key, each in held.items() if each.kind != "restore" or each.number <= reveal}
    standing = {link.signature.lower() for link in chain.links}
    absent = sorted(
        (each for signature, each in held.items() if signature not in standing), key=lambda each: each.number
    )
    if absent:
        raise InputError(_explain(chain, absent))
    # A statement names the one before it, so the latest vouches for all the earlier ones.
    latest = max((each.number for each in held.values()), default=0)
    ends = [each.number for each in held.values() if each.kind in ("close", "reveal")]
    own = {each.submission for each in held.values() if isinstance(each, records.Upload)}
    return {
        "own_receipts": len(own),
        "own_teams": sorted({board.teams[row.team].name for row in board.receipts if row.submission in own}),
        "own_close": bool(ends),
        "receipts_after_own": _entries(chain.statements[latest:]),
    }


def _entries(statements: list[Statement]) -> list[int]:
    return [
        each.submission for each in statements if isinstance(each, records.Upload) and each.kind == "receipt"
    ]


def _read(paths: Iterable[Path]) -> Iterator[tuple[str, JsonObject]]:
    """Yield what files hold: one answer of the API, a list of them, or an object of such lists."""
    for path in paths:
        files = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"the folder {path} holds no receipt: no file's name ends in .json")
        for file in files:
            if not file.exists():
                raise InputError(f"there is no file {file}")
            with file.open("rb") as stream:
                if len(data := stream.read(_MAX_BYTES + 1)) > _MAX_BYTES:
                    raise InputError(
                        f"{file} is larger than the limit of {_MAX_BYTES // 2**20} MiB for receipts"
                    )
            found = records.decode(str(file), data)
            if (
                isinstance(found, dict)
                and "signature" not in found
                and {"submissions", "statements"} & found.keys()
            ):
                lists = (found.get(name) for name in ("submissions", "statements"))
                found = [entry for each in lists if isinstance(each, list) for entry in each]
            if isinstance(found, list):
                # Among others, the receipt of a late submission is no claim on the results.
                found = [each for each in found if not (isinstance(each, dict) and each.get("late") is True)]
            if found == []:
                raise InputError(f"{file} holds no receipt")
            for entry in found if isinstance(found, list) else [found]:
                if not isinstance(entry, dict) or not entry.get("signature"):
                    raise InputError(
                        f"{file} is not a signed receipt. Give the JSON with which the server answered"
                    )
                yield str(file), entry


def _genuine(chain: Chain, entry: JsonObject, where: str) -> Statement:
    link = records.validate(Link, where, entry)
    statement = read_statement(link, where)
    if statement.commitment != chain.commitment:
        raise InputError(
            f"{where} was signed under the commitment {statement.commitment[:64]}, and the bundle's is "
            f"{chain.commitment}. It belongs to another competition, or the bundle does"
        )
    if not chain.has_signed(link):
        raise InputError(
            f"{where}: {name_of(statement)} is not signed under the commitment. Was the file edited?"
        )
    if isinstance(statement, records.Upload):
        signed = {"id": statement.submission, "sha256": statement.sha256, "size": statement.size}
        differs = [name for name, value in signed.items() if entry.get(name, value) != value]
        # The API gives times to the millisecond.
        if abs(moment(str(entry.get("received_at", statement.at))) - moment(statement.at)) >= timedelta(
            milliseconds=1
        ):
            differs.append("received_at")
        if differs:
            raise InputError(
                f"{where}: its {differs[0]!r} is not the one that was signed. Was the file edited?"
            )
        if statement.kind == "late":
            raise InputError(f"{where} is the receipt of a late submission, which is no part of the results")
    return statement


def _explain(chain: Chain, absent: list[Statement]) -> str:
    """Say which genuine statements the chain lacks, and whether a restore accounts for that."""
    restores = [each for each in chain.statements if isinstance(each, records.Restore)]

    def lost_by(statement: Statement) -> records.Restore | None:
        after = (each for each in restores if moment(each.at) >= moment(statement.at))
        undone = (
            each
            for each in after
            if each.number <= statement.number or moment(each.backup) < moment(statement.at)
        )
        return next(undone, None)

    def named(statements: list[Statement]) -> str:
        more = f"; and {len(statements) - _MOST_NAMED:,} more" * (len(statements) > _MOST_NAMED)
        return "; ".join(map(name_of, statements[:_MOST_NAMED])) + more

    if contradicted := [each for each in absent if not lost_by(each)]:
        return (
            f"the bundle contradicts what its host has signed, and lacks {named(contradicted)}. The chain was "
            "rewritten at or before that point. Keep your files: they prove it"
        )
    restore = lost_by(absent[0])
    assert restore is not None
    later = _entries(chain.statements[restore.number :]) if absent[-1].kind in ("close", "reveal") else []
    since = f". The host has taken {counted(len(later), 'entry')} since, from submission {min(later, default=0)} on"
    return (
        f"the host restored a backup of {restore.backup[:40]} at {restore.at[:40]}, which lost "
        f"{counted(len(absent), 'signed statement')} of yours: {named(absent)}{since * bool(later)}. "
        "The rest of the bundle holds"
    )
