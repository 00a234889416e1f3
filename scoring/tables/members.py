"""Chooses the file that holds the table among those of an archive or a folder."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import IO

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting

_LITTER = re.compile(r"(^|/)(__MACOSX/|\.[^/.]|~\$|Thumbs\.db$|desktop\.ini$|_SUCCESS$)", re.IGNORECASE)
_PAPERS = re.compile(
    r"^(readme|licen[cs]e|copying|citation|changelog|checksums)|\.(md|pdf|html?|png|jpg|py|ipynb|sh|pl|md5)$"
)
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.\w+)$")
_RATED_BLOCK = re.compile(rb"(\xef\xbb\xbf)?\s*\d+:\s+\w+,\d(\.\d+)?[,\r\n]")


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def base(self) -> str:
        return self.name.replace("\\", "/").rpartition("/")[2].lower()


@dataclass
class Wanted:
    """What is looked for: the name that the user gave, or else the usual names, as patterns in order."""

    name: str | None = None
    usual: tuple[str, ...] = ()
    blocks: bool = False
    has_settings: bool = False
    # Whether the name has been found, so that it is not looked for again further in.
    found: bool = False
    note: Callable[[str], None] = lambda text: None


def choose(members: list[Member], wanted: Wanted) -> list[Member]:
    members = sorted((m for m in members if not _LITTER.search(m.name)), key=lambda member: member.name)
    if wanted.name and not wanted.found:
        if named := [member for member in members if _answers_to(member, wanted.name)]:
            if len(named) > 1 and all(member.base == wanted.name.lower() for member in named):
                raise _several(named, wanted)
            wanted.found = True
            return named
        inner = [m for m in members if _ARCHIVE.search(m.base) or m.base.endswith(".xlsx")]
        if len(inner) != 1:
            raise InputError(f"there is no file {wanted.name!r} inside. Choose from: {_listed(members)}")
        return inner
    data = [m for m in members if m.size and not _PAPERS.search(m.base)] or members
    if not data:
        raise InputError("the archive or folder holds no file")
    if len(data) == 1 or all(re.match(r"part[-_.]?\d+", member.base) for member in data):
        return data
    chosen = _usual(data, wanted)
    if len(chosen) == 1:
        advice = Message(" (", Setting("member"), " chooses another)") if wanted.has_settings else ""
        wanted.note(Message(f"read {chosen[0].name} of the {len(data):,} files inside", advice))
    else:
        wanted.note(f"read {len(chosen):,} files of Netflix blocks as one table")
    return chosen


def _usual(data: list[Member], wanted: Wanted) -> list[Member]:
    if wanted.blocks and (blocks := [member for member in data if _holds_rated_blocks(member)]):
        return blocks
    for pattern in wanted.usual:
        matches = [member for member in data if re.search(pattern, member.base)]
        if len(matches) == 1:
            return matches
        if matches:
            break
    raise _several(data, wanted)


def _answers_to(member: Member, name: str) -> bool:
    path = "/" + member.name.lower()
    name = name.lower().strip("/")
    return path.endswith("/" + name) or f"/{name}/" in path or fnmatchcase(path, "*/" + name)


def _holds_rated_blocks(member: Member) -> bool:
    if re.fullmatch(r"(mv_\d+|combined_data_\d+)\.txt(\.(gz|bz2|xz|zip))?", member.base):
        return True
    with member.open() as stream:
        return bool(_RATED_BLOCK.match(stream.read(64)))


def _several(members: list[Member], wanted: Wanted) -> InputError:
    way_out = (
        Message("Name the one to read with ", Setting("member"))
        if wanted.has_settings
        else "Pack only the one that is meant"
    )
    return InputError(f"there are {len(members):,} data files inside: {_listed(members)}. ", way_out)


def _listed(members: list[Member]) -> str:
    names = ", ".join(
        ascii(m.name)[1:-1][:80] if not m.name.isprintable() else m.name[:80] for m in members[:12]
    )
    return names + (", …" if len(members) > 12 else "")
