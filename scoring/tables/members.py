"""Chooses the file that holds the table among those of an archive or a folder."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import IO, NamedTuple

from scoring.data.errors import InputError
from scoring.tables.cells import Origin

# Among the usual names, this stands for all the files that hold Netflix blocks of ratings.
NETFLIX_FILES = r"^(mv_\d+|combined_data_\d+)\.txt(\.(gz|bz2|xz|zip))?$"
ARCHIVES = r"\.(zip|tar|tgz|tar\.\w+)$"
_SYSTEM_FILES = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^/.]|~\$|Thumbs\.db$|desktop\.ini$|_SUCCESS$)")
_DOCUMENTS = re.compile(
    r"^(readme|licen[cs]e|copying|citation|changelog|checksums)|\.(md|pdf|html?|png|jpg|py|ipynb|sh|pl|md5)$"
)
_RATED_BLOCK = re.compile(rb"(\xef\xbb\xbf)?\s*\d+:\s+\w+,\d(\.\d+)?[,\r\n]")


class Member(NamedTuple):
    """A file in an archive or a folder."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def base(self) -> str:
        """Return the name without its folders, in lower case."""
        return self.name.replace("\\", "/").rpartition("/")[2].lower()


def choose_members(members: list[Member], usual: Sequence[str], origin: Origin) -> list[Member]:
    """Return the files that the settings name, or else the only data, or else what has a usual name."""
    members = sorted((m for m in members if not _SYSTEM_FILES.search(m.name)), key=lambda m: m.name)
    if origin.member:
        return _named(members, origin.member, origin)
    data = [m for m in members if m.size and not _DOCUMENTS.search(m.base)] or members
    if not data:
        raise InputError("the archive or folder holds no file")
    if len(data) == 1 or all(re.match(r"part[-_.]?\d+", m.base) for m in data):
        return data
    chosen = list(filter(_holds_rated_blocks, data)) if NETFLIX_FILES in usual else []
    if len(chosen) > 1:
        origin.note(f"read {len(chosen):,} files of Netflix blocks as one table")
        return chosen
    for pattern in usual:
        chosen = chosen or [m for m in data if re.search(pattern, m.base)]
    if len(chosen) != 1:
        raise _several(data, origin)
    advice = origin.advice(" (", "member", " chooses another)")
    origin.note(f"read {chosen[0].name} of the {len(data):,} files inside", advice)
    return chosen


def _named(members: list[Member], name: str, origin: Origin) -> list[Member]:
    """Return the files that a name, a folder or a pattern fits, or else the one that could hold them."""
    if named := [m for m in members if _fits(m, name)]:
        if len(named) > 1 and all(m.base == name.lower() for m in named):
            raise _several(named, origin)
        origin.member = None
        return named
    inner = [m for m in members if re.search(ARCHIVES, m.base) or m.base.endswith(".xlsx")]
    if len(inner) != 1:
        raise InputError(f"there is no file {name!r} inside. Choose from: {_listed(members)}")
    return inner


def _fits(member: Member, name: str) -> bool:
    path, name = "/" + member.name.lower(), name.lower().strip("/")
    return f"/{name}/" in path + "/" or fnmatchcase(path, "*/" + name)


def _holds_rated_blocks(member: Member) -> bool:
    if re.search(NETFLIX_FILES, member.base):
        return True
    with member.open() as stream:
        return bool(_RATED_BLOCK.match(stream.read(64)))


def _several(members: list[Member], origin: Origin) -> InputError:
    advice = origin.advice(
        "Name the one to read with ", "member", otherwise="Pack only the one that is meant"
    )
    return InputError(f"there are {len(members):,} data files inside: {_listed(members)}. ", advice)


def _listed(members: list[Member]) -> str:
    names = [_printable(member.name)[:80] for member in members[:12]]
    if len(members) > 12:
        names.append("…")
    return ", ".join(names)


def _printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)[1:-1]
