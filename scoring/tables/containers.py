"""Opens compression, archives and folders, down to the files that hold the table."""

import bz2
import errno
import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from scoring.data.errors import InputError
from scoring.tables import limits
from scoring.tables.members import Member, Wanted, choose

_HEAD_BYTES = 512
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_DAMAGE = (
    *(EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    # What zipfile and tarfile raise for nonsense in a header.
    *(ValueError, NotImplementedError, OverflowError, MemoryError, RecursionError),
)
# These speak of the machine, and say nothing about the file.
_MACHINE_FAULTS = (
    errno.EIO,
    errno.ENOSPC,
    errno.ENOMEM,
    errno.EMFILE,
    errno.ENFILE,
    errno.ESTALE,
    errno.EROFS,
)


@contextmanager
def _unpacking(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
            raise
        raise InputError(f"the {kind} is cut off or damaged. Make or copy it again") from error


class _Metered(io.BufferedIOBase):
    """A stream that counts what it yields against the limits, and words its damage for the user."""

    def __init__(self, stream: IO[bytes], kind: str, spend: Callable[[int], None]) -> None:
        self._stream, self._kind, self._spend = stream, kind, spend
        self.head = self._take(_HEAD_BYTES)
        self._waiting = self.head

    def _take(self, size: int) -> bytes:
        with _unpacking(self._kind):
            data = self._stream.read(size)
        self._spend(len(data))
        return data

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(partial(self.read, limits.MIB), b""))
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        return data + self._take(size - len(data)) if len(data) < size else data


@dataclass(frozen=True)
class Part:
    """A file with all packing removed."""

    name: str
    kind: str  # "text", "parquet" or "xlsx"
    stream: IO[bytes]
    packing: tuple[str, ...]
    one_of_several: bool
    share_read: Callable[[], float]
    path: Path | None = None
    head: bytes = b""


def _kind(head: bytes) -> str:
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return "bzip2"
    if head.startswith(b"\xfd7zXZ\0"):
        return "xz"
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if head.startswith((b"PAR1\x15", b"PAR1\x00")):
        return "parquet"
    return "tar" if head[257:262] == b"ustar" and b"\0" in head else "text"


class Unpacker:
    def __init__(self, allowance: limits.Allowance, wanted: Wanted) -> None:
        self._allowance = allowance
        self._wanted = wanted
        self._members = 0
        self._several = False

    def parts(self, path: Path) -> Generator[Part, None, None]:
        """Each file of the table in turn. One is closed when the next is asked for."""
        try:
            if path.is_dir():
                yield from self._open_chosen(self._folder(path), (), 0.0, 1.0, "folder")
                return
            with path.open("rb") as file, ExitStack() as stack:
                # A pipe has neither a size nor a way back, so it is stored first.
                self._allowance.stored_bytes = self._allowance.max_bytes
                metered = partial(self._allowance.spend, -1)
                stored = file if file.seekable() else _stored(_Metered(file, "file", metered), stack)
                size = self._allowance.stored_bytes = os.fstat(stored.fileno()).st_size
                self._allowance.check(size)
                yield from self._open(stored, "", (), lambda: stored.tell() / max(size, 1))
        except OSError as error:
            if error.filename is None or error.errno in _MACHINE_FAULTS:
                raise
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from error

    def _open(
        self, raw: IO[bytes], name: str, packing: tuple[str, ...], share: Callable[[], float]
    ) -> Iterator[Part]:
        if len(packing) > limits.MAX_NESTING:
            raise InputError(f"the file is packed more than the limit of {limits.MAX_NESTING} layers deep")
        label = f"{packing[-1]} file" if packing and packing[-1] != "folder" else "file"
        metered = _Metered(raw, label, partial(self._allowance.spend, len(packing)))
        stream, kind = cast(IO[bytes], metered), _kind(metered.head)
        with ExitStack() as stack:
            if kind == "text":
                yield Part(name, kind, stream, packing, self._several, share, head=metered.head)
            elif kind in _DECOMPRESSORS:
                if not packing:
                    self._allowance.share_read = share
                inner = stack.enter_context(_DECOMPRESSORS[kind](stream))
                yield from self._open(inner, name, (*packing, kind), share)
            else:
                on_disk = isinstance(getattr(raw, "raw", None), io.FileIO)
                file = raw if on_disk else _stored(metered, stack)
                file.seek(0)
                members = None if kind == "parquet" else self._archive(file, kind, stack)
                if members is None:
                    kind = "parquet" if kind == "parquet" else "xlsx"
                    yield Part(name, kind, file, packing, self._several, share, Path(file.name))
                else:
                    start, span = (share(), 0.0) if self._several else (0.0, 1.0)
                    yield from self._open_chosen(members, packing, start, span, kind)

    def _open_chosen(
        self, members: list[Member], packing: tuple[str, ...], start: float, span: float, kind: str
    ) -> Iterator[Part]:
        with _unpacking(f"{kind} file"):
            chosen = choose(members, self._wanted)
        self._several |= len(chosen) > 1
        total, done = sum(member.size for member in chosen), 0
        if kind == "folder":
            self._allowance.stored_bytes = total
        self._allowance.check(total)
        for member in chosen:
            with _unpacking(f"{kind} file"):
                stream = member.open()
            with stream:
                share = partial(_share, stream, start + span * done / max(total, 1), span / max(total, 1))
                yield from self._open(stream, member.name, (*packing, kind), share)
            done += member.size

    def _count_member(self) -> None:
        self._members += 1
        limits.check_members(self._members)

    def _folder(self, root: Path) -> list[Member]:
        members = []
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(folder, name) for name in names):
                self._count_member()
                if path.is_file():
                    name = path.relative_to(root).as_posix()
                    members.append(Member(name, path.stat().st_size, partial(_open_file, path)))
        return members

    def _archive(self, file: IO[bytes], kind: str, stack: ExitStack) -> list[Member] | None:
        """The files of an archive, or None for a zip that is a workbook."""
        with _unpacking(f"{kind} file"):
            return self._zip(file, stack) if kind == "zip" else self._tar(file, stack)

    def _zip(self, file: IO[bytes], stack: ExitStack) -> list[Member] | None:
        _check_zip_directory(file)
        archive = stack.enter_context(zipfile.ZipFile(file))
        entries = archive.infolist()
        self._members += len(entries)
        limits.check_members(self._members)
        names = {entry.filename for entry in entries}
        if names & {"xl/workbook.xml", "xl/workbook.bin"} or {"mimetype", "content.xml"} <= names:
            self._allowance.check(sum(entry.file_size for entry in entries))
            return None
        return [
            Member(entry.filename, entry.file_size, partial(_open_entry, archive, entry))
            for entry in entries
            if not entry.filename.endswith("/")
        ]

    def _tar(self, file: IO[bytes], stack: ExitStack) -> list[Member]:
        archive = stack.enter_context(tarfile.TarFile(fileobj=file))
        members = []
        for entry in archive:
            self._count_member()
            if entry.isfile():
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, entry))
                members.append(Member(entry.name, entry.size, opener))
        # tarfile takes a cut between two files, or a damaged header, for the end.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("its end is missing")
        return members


def _share(stream: IO[bytes], start: float, per_byte: float) -> float:
    return start + stream.tell() * per_byte


def _open_file(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        if error.errno in _MACHINE_FAULTS:
            raise
        raise InputError(f"cannot read {path.name}: {error.strerror}") from error


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise InputError("the zip file is protected by a password. Pack it without one")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks bzip2 and LZMA members with no bound on memory.
        raise InputError(
            "the zip file uses a rare compression method. Pack it as an ordinary zip, or as gzip"
        )
    return archive.open(entry)


def _stored(stream: io.BufferedIOBase, stack: ExitStack) -> IO[bytes]:
    """A copy on disk, for formats that are read from their end."""
    # The decoder opens the copy by its name, which Windows forbids for an open NamedTemporaryFile.
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="holdout-", ignore_cleanup_errors=True))
    copy = stack.enter_context(Path(folder, "copy").open("w+b"))  # noqa: SIM115
    shutil.copyfileobj(stream, copy, limits.MIB)
    copy.seek(0)
    return copy


def _check_zip_directory(file: IO[bytes]) -> None:
    """Refuse a huge list of members by its size, since zipfile loads all of it at once."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 66_000))
    tail = file.read()
    for mark, start, stop in ((b"PK\x06\x06", 40, 48), (b"PK\x05\x06", 12, 16)):
        if (at := tail.rfind(mark)) >= 0:
            limits.check_members(int.from_bytes(tail[at + start : at + stop], "little") // 400)
            return
