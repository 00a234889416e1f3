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
from competition.models import Competition, FrozenTeam, HandIn, Submission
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
    frozen = FrozenTeam.objects.filter(milestone__competition=competition).order_by("milestone__at", "pk")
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
    on_roster = {row.user_id: row for row in competition.roster.all()}
    people: list[list[Cell]] = []
    for member in (
        competition.memberships.filter(team__in=teams).select_related("user").order_by("team", "pk")
    ):
        known = on_roster.get(member.user_id) or member.user
        team = [folders[member.team_id], teams[member.team_id]]
        people.append([*team, member.user.username, known.full_name, known.student_id])
    index = Sheet(["folder", "team", "username", "name", "student_id"], people).csv()
    return _pieces(competition, index, sorted(members, key=lambda member: member.path))


def _pieces(competition: Competition, index: str, members: list[_Member]) -> Iterator[bytes]:
    def entry(path: str, at: datetime, size: int = 0) -> ZipInfo:
        info = ZipInfo(path, at.astimezone(competition.zone).timetuple()[:6])
        info.file_size, info.external_attr = size, 0o644 << 16
        return info

    out, lost = _Outbox(), []
    with ZipFile(out, "w", ZIP_STORED) as archive:
        archive.writestr(entry("teams.csv", timezone.now()), index)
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
