"""One zip file with a folder for each team: its hand-ins, and its finals of the close and of each milestone."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zipfile import ZIP_STORED, ZipFile, ZipInfo

from django.utils import timezone

from competition import storage
from competition.models import Competition, FrozenTeam, HandIn, Submission, User
from competition.services.submissions import finals
from scoring.data.spreadsheet import Cell, Sheet


@dataclass(frozen=True)
class _Member:
    path: str
    stored_as: str
    size: int
    at: datetime


class _Outbox(io.RawIOBase):
    """Takes what `zipfile` writes, and hands it on in pieces."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _path_part(number: int, name: str) -> str:
    """Make a name safe on any system. The number keeps it apart from others, and from a device such as NUL."""
    safe = re.sub(r"[^\w .+()-]|\.(?=\.)", "_", name).encode()[-150:].decode(errors="ignore")
    return f"{number}-{safe}".rstrip(". ")


def _finals(competition: Competition) -> Iterator[tuple[str, Submission]]:
    """Yield each final with its folder. Before the reveal, those of the close are the ones that stand now."""
    rows = {row.pk: row for row in competition.submissions.filter(team__model="", late=False).order_by("pk")}
    by_team = defaultdict(list)
    for row in rows.values():
        by_team[row.team_id].append(row)
    for own in by_team.values():
        picked = [] if competition.revealed_at else finals.final_ids(competition, own)
        yield from (("finals", row) for row in own if row.is_final or row.pk in picked)
    frozen = FrozenTeam.objects.of(competition).order_by("milestone__at", "pk")
    for number, name, ids in frozen.values_list("milestone", "milestone__name", "finals"):
        yield from ((f"milestones/{_path_part(number, name)}", rows[pk]) for pk in ids if pk in rows)


def zipped(competition: Competition) -> Iterator[bytes]:
    """Return the zip file in pieces. The rows are read now, and the files as the pieces are asked for."""
    teams = {team.pk: team.name for team in competition.teams.filter(model="")}
    folders = {pk: _path_part(pk, name) for pk, name in teams.items()}
    members = [
        _Member(f"{folders[row.team_id]}/{_path_part(row.pk, row.name)}", row.file, row.size, row.received_at)
        for row in HandIn.objects.filter(team__in=teams)
    ]
    for folder, final in _finals(competition):
        if final.team_id in folders and final.file:
            path = f"{folders[final.team_id]}/{folder}/{_path_part(final.pk, final.file_name)}"
            members.append(_Member(path, final.file, final.size, final.created_at))
    indexes = {name: sheet.csv() for name, sheet in _indexes(competition, folders).items()}
    return _pieces(competition, indexes, sorted(members, key=lambda member: member.path))


def _indexes(competition: Competition, folders: dict[int, str]) -> dict[str, Sheet]:
    """Return the tables that say whose each folder is, and whose each final of a milestone was at the time."""
    on_roster = {row.user_id: row for row in competition.roster.all()}

    def details(user: User) -> list[Cell]:
        known = on_roster.get(user.pk) or user
        return [user.username, known.full_name, known.student_id]

    header = ["folder", "team", "username", "name", "student_id"]
    members = competition.memberships.select_related("user", "team").order_by("team", "pk")
    sheets = {
        "teams.csv": Sheet(header, [[folders[m.team_id], m.team.name, *details(m.user)] for m in members])
    }
    frozen = FrozenTeam.objects.of(competition).filter(team__in=folders).exclude(finals=[])
    if rows := [
        [
            folders[team.team_id or 0],
            team.name,
            *details(user),
            team.milestone.name,
            " ".join(map(str, team.finals)),
        ]
        for team in frozen.select_related("milestone")
        .prefetch_related("members")
        .order_by("milestone__at", "pk")
        for user in sorted(team.members.all(), key=str)
    ]:
        sheets["milestones.csv"] = Sheet([*header, "milestone", "finals"], rows)
    return sheets


def _pieces(competition: Competition, indexes: dict[str, str], members: list[_Member]) -> Iterator[bytes]:
    def entry(path: str, at: datetime, size: int = 0) -> ZipInfo:
        info = ZipInfo(path, at.astimezone(competition.zone).timetuple()[:6])
        info.file_size, info.external_attr = size, 0o644 << 16
        return info

    out, lost = _Outbox(), []
    with ZipFile(out, "w", ZIP_STORED) as archive:
        for name, text in indexes.items():
            archive.writestr(entry(name, timezone.now()), text)
        for member in members:
            chunks = storage.read_range(member.stored_as, 0, member.size)
            try:
                first = next(chunks, b"")
            except FileNotFoundError:  # as when a team replaces it meanwhile
                lost.append(member.path)
                continue
            with archive.open(entry(member.path, member.at, member.size), "w") as file:
                file.write(first)
                for chunk in chunks:
                    yield out.take()
                    file.write(chunk)
            yield out.take()
        if lost:
            archive.writestr(entry("MISSING.txt", timezone.now()), "\n".join(["Not in storage now:", *lost]))
    yield out.take()
