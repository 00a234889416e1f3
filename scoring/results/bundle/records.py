"""The JSON files of a bundle, and the shape that each must have."""

import json
import math
from datetime import datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from scoring.data.errors import InputError
from scoring.results.bundle.archive import FORMAT_VERSION, HEAD, Archive, JsonObject


class Record(BaseModel, strict=True, extra="allow"):
    """A JSON object whose known fields have exactly these types."""


class Versioned(Record):
    format_version: int


class StatedRules(Record):
    metric: str
    finals: int
    leaderboard: Literal["plain", "ladder"]


class Head(Versioned):
    commitment: str
    salt: str
    rules: StatedRules
    checksums: dict[str, str]
    competition: JsonObject


class Team(Record):
    id: int
    name: str
    standing: Literal["ranked", "unranked", "reference", "disqualified"]


class Receipt(Record):
    submission: int
    team: int
    sha256: str
    size: int
    received_at: str
    status: str
    quiz_score: float | None
    chosen: bool
    final: bool
    test_score: float | None
    same_as: int | None = None


class Link(Record):
    """A signed statement. It is kept as it was written, since that is what was signed."""

    statement: JsonObject
    signature: str


class Statement(Record):
    commitment: str
    number: int
    previous: str
    kind: str
    at: str


class Upload(Statement):
    submission: int
    team: int
    sha256: str
    size: int


class OfTeam(Statement):
    team: int


class Merge(OfTeam):
    into: int


class Extension(OfTeam):
    deadline: str
    until: str


class Passed(Statement):
    """The close, or a milestone."""

    deadline: str


class MilestonePassed(Passed):
    name: str


class Restore(Statement):
    backup: str


class BoardRow(Record):
    rank: int | None
    team: int
    submission: int
    score: float


class Event(Record):
    at: str
    action: str


class MilestoneFinal(Record):
    submission: int
    test_score: float | None


class FrozenTeam(Team):
    deadline: str
    quiz_rank: int | None
    sent: list[int]
    chosen: list[int]
    finals: list[MilestoneFinal]


class Milestone(Record):
    name: str
    at: str
    teams: list[FrozenTeam]
    board: list[BoardRow]


R = TypeVar("R", bound=Record)


def read_head(archive: Archive) -> Head:
    """Read bundle.json. Its version is checked first, since another format may have other fields."""
    head = decode(HEAD, archive.read(HEAD))
    version = validate(Versioned, HEAD, head).format_version
    if version > FORMAT_VERSION:
        raise InputError(
            f"this bundle has format version {version}, and this Holdout reads up to version "
            f"{FORMAT_VERSION}. Upgrade Holdout to verify it."
        )
    if version < 1:
        raise InputError(f"{HEAD}: there is no format version {version}")
    return validate(Head, HEAD, head)


def read_list(archive: Archive, name: str, shape: type[R]) -> list[R]:
    entries = decode(name, archive.read(name))
    if not isinstance(entries, list):
        raise InputError(f"{name} does not hold a list")
    return [validate(shape, f"{name}, entry {number}", entry) for number, entry in enumerate(entries, 1)]


def validate(shape: type[R], where: str, value: object) -> R:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
    if not fault["loc"]:
        raise InputError(f"{where} is not an object")
    *parents, field = fault["loc"]
    where = ", ".join([where, *map(str, parents)])
    if fault["type"] == "missing":
        raise InputError(f"{where} lacks {field!r}")
    raise InputError(f"{where}: {field!r} cannot be {json.dumps(fault['input'])[:60]}")


def decode(name: str, data: bytes) -> object:
    try:
        value = json.loads(
            data, object_pairs_hook=_distinct, parse_float=_finite, parse_constant=_finite, parse_int=_finite
        )
        # JSON can spell half a character, which could not be printed.
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}") from None
    return value


def _distinct(pairs: list[tuple[str, Any]]) -> JsonObject:
    # Two readers could take different values of a repeated key, and so see different bundles.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object repeats a key")
    return fields


def moment(text: str) -> datetime:
    try:
        if (at := datetime.fromisoformat(text)).tzinfo:
            return at
    except ValueError:
        pass
    raise InputError(f"{text[:40]!r} is not a time with an offset")


def _finite(number: str) -> float:
    if not math.isfinite(float(number)):
        raise ValueError(f"{number[:30]} is not a finite number")
    return json.loads(number)
