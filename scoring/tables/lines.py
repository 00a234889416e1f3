"""Turns bytes in any encoding into pieces of UTF-8 that end on a whole line."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from scoring.data.errors import InputError
from scoring.data.messages import Message, Place, Setting
from scoring.tables import limits
from scoring.tables.cells import Origin
from scoring.tables.containers import Part
from scoring.tables.names import is_heading

PIECE_BYTES = 4 * limits.MIB

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TABLES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"%%MatrixMarket": "a Matrix Market matrix, whose line of sizes would pass for a rating",
    b"%PDF": "a PDF document",
    b"\x93NUMPY": "a NumPy array",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"SQLite format 3": "an SQLite database",
    b"ARROW1": "an Arrow file",
    b"\x89HDF": "an HDF5 file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"{\\rtf": "a rich-text document",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
    b"version https://git-lfs": "a Git LFS pointer to data that was not fetched",
}
_WHAT_WORKS = "Give CSV, JSON Lines, Parquet or xlsx, plain or as gz, bz2, xz, zip or tar"
# Windows-1252, with Latin-1 for the five bytes that it leaves undefined.
_WESTERN = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


class Piece(NamedTuple):
    data: bytes
    first_line: int
    line_count: int


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding).decode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"unknown encoding {encoding!r}. Try utf-8, utf-16, cp1252, latin-1, cp1251, shift_jis or gb18030"
        ) from None


def pieces(parts: Iterable[Part], encoding: str | None, origin: Origin) -> Iterator[Piece]:
    """Whole lines, each ended by LF or CRLF. Small files are put together, to be parsed at once."""
    waiting: list[bytes] = []
    first = line = 1
    size = 0
    header = None
    for part in parts:
        if part.kind != "text":
            raise InputError(f"{part.name} is not text, as the files before it are")
        if part.one_of_several:
            origin.parts.append((line, part.name))
            names = _column_names(part)
            if names and header is not None and names != header:
                raise InputError(f"{part.name} has another header than the files before it")
            header = names if header is None else header
        for data, count in _Lines(part, encoding, origin, line):
            waiting.append(data)
            line += count
            size += len(data)
            if size >= PIECE_BYTES // 2:
                origin.share_read = part.share_read()
                yield Piece(b"".join(waiting), first, line - first)
                waiting, first, size = [], line, 0
    if waiting:
        origin.share_read = 1.0
        yield Piece(b"".join(waiting), first, line - first)


def _column_names(part: Part) -> list[str]:
    """The words of a file's first line, if that is a header."""
    line = part.head.partition(b"\n")[0].decode(errors="replace")
    words = re.findall(r"[\w-]+", line)
    return words if "{" not in line and sum(map(is_heading, words)) >= 2 else []


class _Lines:
    """The lines of one file."""

    def __init__(self, part: Part, encoding: str | None, origin: Origin, line: int) -> None:
        self._stream, self._encoding, self._origin, self._line = part.stream, encoding, origin, line

    def __iter__(self) -> Iterator[tuple[bytes, int]]:
        rest = b""
        for block in self._blocks():
            # A final CR may be half of a CRLF.
            cut = (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
            if cut:
                yield self._checked(b"".join((rest, memoryview(block)[:cut])))
                rest = b""
            rest += block[cut:]
            if len(rest) > limits.MAX_LINE_BYTES:
                if cut := rest.rfind(b"\r", 0, -1) + 1:
                    yield self._checked(rest[:cut])
                rest = rest[cut:]
                if len(rest) > limits.MAX_LINE_BYTES:
                    raise limits.long_line(self._origin.where(self._line))
        # DOS programs end a file with Ctrl-Z.
        rest = rest.removesuffix(b"\x1a")
        self._origin.ends_mid_line = bool(rest.strip()) and not rest.endswith(b"\r")
        if rest:
            yield self._checked(rest + b"\n")

    def _blocks(self) -> Iterator[bytes]:
        block = self._stream.read(PIECE_BYTES)
        for start, what in _NOT_TABLES.items():
            if block.startswith(start):
                raise InputError(f"the file is {what}. {_WHAT_WORKS}")
        encoding = self._encoding = _wide_encoding(block) or self._encoding
        decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
        while block:
            following = self._stream.read(PIECE_BYTES)
            yield self._decoded(decoder, block, not following) if decoder else block
            block = following

    def _decoded(self, decoder: codecs.IncrementalDecoder, block: bytes, final: bool) -> bytes:
        try:
            return decoder.decode(block, final).encode()
        except UnicodeError as error:
            before = block[: getattr(error, "start", 0)].decode(self._encoding or "utf-8", "replace")
            place = self._origin.where(self._line + before.count("\n"))
            raise _not_valid(Message(place, ": the text"), self._encoding, self._origin) from error

    def _checked(self, data: bytes) -> tuple[bytes, int]:
        codes = np.frombuffer(data, np.uint8)
        if b"\r" in data and (codes[-1] == 13 or ((codes[:-1] == 13) & (codes[1:] != 10)).any()):
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (at := data.find(b"\0")) >= 0:
            raise InputError(f"{self._place(data, at)}: this is binary data, not text. {_WHAT_WORKS}")
        start = 0
        while start + limits.MAX_LINE_BYTES < len(data):
            end = data.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)
            if end < 0:
                raise limits.long_line(self._place(data, start))
            start = end + 1
        if not data.isascii():
            data = _as_utf8(data.replace(codecs.BOM_UTF8, b""), self._origin)
        count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
        self._line += count
        return data, count

    def _place(self, data: bytes, at: int) -> Place:
        return self._origin.where(self._line + data.count(b"\n", 0, at))


def whole_text(data: bytes, encoding: str | None, origin: Origin) -> str:
    """The text of a file that is not read in lines."""
    if encoding is None:
        return _as_utf8(data.removeprefix(codecs.BOM_UTF8), origin).decode()
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise _not_valid("the text", encoding, origin) from error


def _not_valid(what: str, encoding: str | None, origin: Origin) -> InputError:
    advice = origin.advice(", which ", Setting("encoding"), " names", otherwise=". Save it as UTF-8")
    return InputError(what, f" is not valid {encoding}. The file is cut off, or has another encoding", advice)


def _as_utf8(data: bytes, origin: Origin) -> bytes:
    try:
        data.decode()
    except UnicodeDecodeError:
        advice = origin.advice(
            Setting("encoding"), " names another", otherwise="if it is not, save it as UTF-8"
        )
        origin.note(Message("text that is not UTF-8 was read as Windows-1252 (", advice, ")"))
        # Line by line, so that an id reads the same wherever in the file it stands.
        return re.sub(rb"[\x80-\xff][^\n]*", _western_line, data)
    return data


def _western_line(match: re.Match[bytes]) -> bytes:
    try:
        match[0].decode()
    except UnicodeDecodeError:
        return match[0].decode("latin-1").translate(_WESTERN).encode()
    return match[0]


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0:200:2], start[1:200:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.7 * len(zeros) and letters.count(0) < 0.05 * len(letters):
            return encoding
    return None
