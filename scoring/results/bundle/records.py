"""The JSON files of a bundle, and the shape that each must have."""

import json
import math
from types import NoneType
from typing import Any

from scoring.data.errors import InputError
from scoring.results.commitment import ANSWER_KEYS

FORMAT_VERSION = 1
HEAD = "bundle.json"
ALWAYS_HELD = ("public/manifest.json", *ANSWER_KEYS)

Record = dict[str, Any]
# A field's JSON types, or the texts that it may hold.
_Shape = dict[str, tuple[type, ...] | frozenset[str]]

_SCORE = (float, int, NoneType)
_HEAD: _Shape = {
    "commitment": (str,),
    "salt": (str,),
    "rules": (dict,),
    "checksums": (dict,),
    "competition": (dict,),
}
_RULES: _Shape = {"metric": (str,), "finals": (int,), "leaderboard": frozenset({"plain", "ladder"})}
_LISTS: dict[str, _Shape] = {
    "teams.json": {
        "id": (int,),
        "name": (str,),
        "standing": frozenset({"ranked", "unranked", "reference", "disqualified"}),
    },
    "receipts.json": {
        "submission": (int,),
        "team": (int,),
        "sha256": (str,),
        "size": (int,),
        "received_at": (str,),
        "status": (str,),
        "quiz_score": _SCORE,
        "chosen": (bool,),
        "final": (bool,),
        "test_score": _SCORE,
    },
    "board.json": {"rank": (int, NoneType), "team": (int,), "submission": (int,), "score": (float, int)},
    "events.json": {"at": (str,), "action": (str,)},
}


def parse_head(data: bytes) -> Record:
    head = _decode(HEAD, data)
    _check(HEAD, head, {"format_version": (int,)})
    if head["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"this bundle has format version {head['format_version']}, and this Holdout reads up to version "
            f"{FORMAT_VERSION}. Upgrade Holdout to verify it."
        )
    if head["format_version"] < 1:
        raise InputError(f"{HEAD}: there is no format version {head['format_version']}")
    _check(HEAD, head, _HEAD)
    _check(f"{HEAD}, rules", head["rules"], _RULES)
    _check(f"{HEAD}, checksums", head["checksums"], dict.fromkeys(head["checksums"], (str,)))
    return head


def parse_list(name: str, data: bytes) -> list[Record]:
    records = _decode(name, data)
    if not isinstance(records, list):
        raise InputError(f"{name} does not hold a list")
    for number, record in enumerate(records, 1):
        _check(f"{name}, entry {number}", record, _LISTS[name])
    return records


def _decode(name: str, data: bytes) -> Any:
    try:
        value = json.loads(
            data, object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite, parse_int=_whole
        )
        # JSON can spell half a character, which could not be printed.
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None
    return value


def _object(pairs: list[tuple[str, Any]]) -> Record:
    # Two readers could take different values of a repeated key, and so see different bundles.
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("an object repeats a key")
    return record


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text[:30]} is not a finite number")
    return float(text)


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def _check(where: str, record: Any, shape: _Shape) -> None:
    if not isinstance(record, dict):
        raise InputError(f"{where} is not an object")
    for field, allowed in shape.items():
        if field not in record:
            raise InputError(f"{where} lacks {field!r}")
        value = record[field]
        if type(value) not in allowed and not (isinstance(value, str) and value in allowed):
            raise InputError(f"{where}: {field!r} cannot be {json.dumps(value)[:60]}")
