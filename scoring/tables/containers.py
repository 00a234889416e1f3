"""Opens compression, archives and folders, down to the files that hold the table."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from scoring.data.errors import InputError, UnreadableFileError
from scoring.tables import limits
from scoring.tables.cells import Origin
from scoring.tables.members import Member, choose_members

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh.(1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\0",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "Parquet": rb"PAR1[\x15\0]",
    "tar": rb"(?=.*\0).{257}ustar",
    "text": b"",
}
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_DAMAGE = (
    *(EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    # What zipfile and tarfile raise for nonsense in a header.
    *(ValueError, NotImplementedError, OverflowError, MemoryError, RecursionError),
)
_MACHINE_FAULTS = {"EIO", "ENOSPC", "ENOMEM", "EMFILE", "ENFILE", "ESTALE", "EROFS"}


def _is_machine_fault(error: OSError) -> bool:
    return errno.errorcode.get(error.errno or 0) in _MACHINE_FAULTS


@contextmanager
def _refusing_damage(kind: str) -> Iterator[None]:
    """Turn what the libraries raise for a damaged file into an InputError."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, OSError) and (error.filename or _is_machine_fault(error)):
            raise
        raise InputError(f"the {kind} is cut off or damaged. Make or copy it again") from error


class _MeteredStream(io.RawIOBase):
    """Counts the bytes that it yields against the limits, and refuses damage."""

    def __init__(self, stream: Any, kind: str, spend: Callable[[int], None]) -> None:
        self._stream, self._kind, self._spend = stream, kind, spend

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _refusing_damage(self._kind):
            size = self._stream.readinto(buffer)
        self._spend(size)
        return size


@dataclass(frozen=True)
class Unpacked:
    """A file with all packing removed. Unless it is text, its stream has a name on disk."""

    name: str
    kind: str  # "text", "Parquet" or "xlsx"
    stream: IO[bytes]
    head: bytes
    packing: tuple[str, ...]
    one_of_several: bool
    share_read: Callable[[], float]
    allowance: limits.Allowance


class Unpacker:
    """Removes packing layer by layer, within the limits on size, depth and number of files."""

    def __init__(self, origin: Origin, usual: Sequence[str], max_bytes: int) -> None:
        self._origin, self._usual = origin, usual
        self._allowance = limits.Allowance(max_bytes, stored_bytes=max_bytes, due_bytes=origin.due_bytes)
        self._several = False

    def files(self, path: Path) -> Generator[Unpacked, None, None]:
        """Yield each file of the table. One is closed when the next is asked for."""
        try:
            if path.is_dir():
                yield from self._open_members(self._list_folder(path), ("folder",), 0.0, 1.0)
                return
            with ExitStack() as stack:
                file: IO[bytes] = stack.enter_context(path.open("rb"))
                if not file.seekable():  # A pipe has neither a size nor a way back.
                    file = _copy_to_disk(self._metered(file, "file", layer=-1), stack)
                size = self._allowance.stored_bytes = os.fstat(file.fileno()).st_size
                self._allowance.check(size)
                yield from self._open(file, "", (), lambda: file.tell() / max(size, 1))
        except OSError as error:
            if error.filename is None or _is_machine_fault(error):
                raise
            raise UnreadableFileError(f"cannot read {error.filename}: {error.strerror}") from error

    def _metered(self, stream: IO[bytes], kind: str, layer: int) -> io.BufferedReader:
        return io.BufferedReader(_MeteredStream(stream, kind, partial(self._allowance.spend, layer)), 1 << 18)

    def _open(
        self, raw: IO[bytes], name: str, packing: tuple[str, ...], share: Callable[[], float]
    ) -> Iterator[Unpacked]:
        if len(packing) > limits.MAX_NESTING:
            raise InputError(f"the file is packed more than the limit of {limits.MAX_NESTING} layers deep")
        label = f"{packing[-1]} file" if packing and packing[-1] != "folder" else "file"
        stream: IO[bytes] = (buffered := self._metered(raw, label, len(packing)))
        head = buffered.peek()[:512]
        kind = next(kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
        with ExitStack() as stack:
            if kind in _DECOMPRESSORS:
                if not packing:
                    self._allowance.share_read = share
                inner = stack.enter_context(_DECOMPRESSORS[kind](stream))
                yield from self._open(inner, name, (*packing, kind), share)
                return
            if kind != "text":
                on_disk = isinstance(getattr(raw, "raw", None), io.FileIO)
                stream = raw if on_disk else _copy_to_disk(stream, stack)
                stream.seek(0)
            if kind in ("zip", "tar"):
                list_members = self._list_zip if kind == "zip" else self._list_tar
                with _refusing_damage(f"{kind} file"):
                    members = list_members(stream, stack)
                if members is not None:
                    start, span = (share(), 0.0) if self._several else (0.0, 1.0)
                    yield from self._open_members(members, (*packing, kind), start, span)
                    return
                kind = "xlsx"
            yield Unpacked(name, kind, stream, head, packing, self._several, share, self._allowance)

    def _open_members(
        self, members: list[Member], packing: tuple[str, ...], start: float, span: float
    ) -> Iterator[Unpacked]:
        """Open the members that hold the table. Together they take `span` of the progress, from `start`."""
        with _refusing_damage(f"{packing[-1]} file"):
            chosen = choose_members(members, self._usual, self._origin)
        self._several |= len(chosen) > 1
        total = sum(member.size for member in chosen)
        if packing[-1] == "folder":
            self._allowance.stored_bytes = total
        self._allowance.check(total)
        per_byte = span / max(total, 1)
        for member in chosen:
            with _refusing_damage(f"{packing[-1]} file"):
                stream = member.open()
            with stream:
                yield from self._open(stream, member.name, packing, partial(_share, stream, start, per_byte))
            start += member.size * per_byte

    def _list_folder(self, root: Path) -> list[Member]:
        members = []
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            self._allowance.count_members(len(names))
            for path in filter(Path.is_file, (Path(folder, name) for name in names)):
                name = path.relative_to(root).as_posix()
                members.append(Member(name, path.stat().st_size, cast(Any, partial(path.open, "rb"))))
        return members

    def _list_zip(self, file: IO[bytes], stack: ExitStack) -> list[Member] | None:
        """Return the files of a zip, or None if it is a workbook."""
        _check_zip_directory(file)
        archive = stack.enter_context(zipfile.ZipFile(file))
        members = [
            Member(e.filename, e.file_size, partial(_open_entry, archive, e)) for e in archive.filelist
        ]
        self._allowance.count_members(len(members))
        names = set(archive.namelist())
        if names & {"xl/workbook.xml", "xl/workbook.bin"} or {"mimetype", "content.xml"} <= names:
            self._allowance.check(sum(member.size for member in members))
            return None
        return [member for member in members if not member.name.endswith("/")]

    def _list_tar(self, file: IO[bytes], stack: ExitStack) -> list[Member]:
        archive = stack.enter_context(tarfile.TarFile(fileobj=file))
        members = []
        for entry in archive:
            self._allowance.count_members(1)
            if entry.isfile():
                members.append(Member(entry.name, entry.size, cast(Any, partial(archive.extractfile, entry))))
        # tarfile takes a cut between two files, or a damaged header, for the end.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("its end is missing")
        return members


def _share(stream: IO[bytes], start: float, per_byte: float) -> float:
    return start + stream.tell() * per_byte


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise InputError("the zip file is protected by a password. Pack it without one")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks bzip2 and LZMA members with no bound on memory.
        raise InputError(
            "the zip file uses a rare compression method. Pack it as an ordinary zip, or as gzip"
        )
    return archive.open(entry)


def _copy_to_disk(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Return a temporary copy, for formats that are read from their end."""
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
