"""Turns bytes in any encoding into pieces of UTF-8 that end on a whole line."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from scoring.data.errors import InputError
from scoring.tables import limits
from scoring.tables.cells import Origin
from scoring.tables.containers import Unpacked
from scoring.tables.names import is_heading

PIECE_BYTES = 4 * limits.MIB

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
# No valid text holds a lone surrogate, so one shows on which line the bad bytes were.
codecs.register_error("holdout.mark", lambda error: ("\udcff", error.end))


class Piece(NamedTuple):
    """Whole lines of UTF-8, each ended by LF or CRLF."""

    data: bytes
    first_line: int
    line_count: int


def read_pieces(files: Iterable[Unpacked], origin: Origin) -> Iterator[Piece]:
    """Read text files as one. Small files are put together, to be parsed at once."""
    waiting: list[bytes] = []
    first = line = 1
    size, header = 0, None
    for file in files:
        if file.kind != "text":
            raise InputError(f"{file.name} is not text, as the files before it are")
        if file.one_of_several:
            origin.files.append((line, file.name))
            names = _column_names(file.head)
            if names and header is not None and names != header:
                raise InputError(f"{file.name} has another header than the files before it")
            header = names if header is None else header
        for text in read_text(file.stream, file.head, origin):
            waiting.append(data := _checked_lines(text, line, origin))
            # NumPy counts several times faster than bytes.count.
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            size += len(data)
            if size >= PIECE_BYTES:
                origin.share_read = file.share_read()
                yield Piece(b"".join(waiting), first, line - first)
                waiting, first, size = [], line, 0
    if size:
        origin.share_read = 1.0
        yield Piece(b"".join(waiting), first, line - first)


def _column_names(head: bytes) -> list[str]:
    """Return the words of a file's first line, if that is a header."""
    line = head.partition(b"\n")[0].decode(errors="replace")
    words = re.findall(r"[\w-]+", line)
    return words if "{" not in line and sum(map(is_heading, words)) >= 2 else []


def read_text(stream: IO[bytes], head: bytes, origin: Origin) -> Iterator[str]:
    """Decode a file in blocks that fit the processor's cache. Bytes that are not valid become surrogates."""
    for start, what in _NOT_TABLES.items():
        if head.startswith(start):
            raise InputError(f"the file is {what}. {_WHAT_WORKS}")
    named = origin.settings.encoding if origin.settings else None
    origin.encoding = _wide_encoding(head) or named
    errors = "holdout.mark" if origin.encoding else "surrogateescape"
    # Polars reads CRLF as it is, and translating it would make reading a tenth slower.
    newline = "\n" if b"\r\n" in head.replace(b"\0", b"") else None
    file = io.TextIOWrapper(stream, origin.encoding or "utf-8", errors, newline)
    try:
        while text := file.read(PIECE_BYTES // 16) + file.readline(limits.MAX_LINE_BYTES + 1):
            yield text
    except UnicodeError as error:  # As for UTF-16 that was named, and has no byte-order mark.
        raise _not_valid(1, origin) from error


def _wide_encoding(head: bytes) -> str | None:
    """Tell UTF-16 and UTF-32 by their marks, or UTF-16 by a zero in most places that Latin text has one."""
    for encoding in ("utf-32", "utf-16"):
        if head.startswith(("\ufeff".encode(f"{encoding}-le"), "\ufeff".encode(f"{encoding}-be"))):
            return encoding
    even, odd = head[0:200:2], head[1:200:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.7 * len(zeros) and letters.count(0) < 0.05 * len(letters):
            return encoding
    return None


def _checked_lines(text: str, line: int, origin: Origin) -> bytes:
    """Return a block as whole lines of UTF-8. Only its last line can be too long, or lack its end."""
    # DOS programs end a file with Ctrl-Z.
    text = text.removesuffix("\x1a")
    unended = text[text.rfind("\n") + 1 :]
    origin.ends_mid_line = bool(unended.strip()) and not unended.endswith("\r")
    data = to_utf8(text, line, origin)
    if unended:
        data += b"\n"
    if (at := data.find(b"\0")) >= 0:
        place = origin.where(line + data.count(b"\n", 0, at))
        raise InputError(place, f": this is binary data, not text. {_WHAT_WORKS}")
    if len(data) - data.rfind(b"\n", 0, -1) - 2 > limits.MAX_LINE_BYTES:
        raise limits.long_line(origin.where(line + data.count(b"\n") - 1))
    codes = np.frombuffer(data, np.uint8)
    if b"\r" in data and ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
        return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def to_utf8(text: str, line: int, origin: Origin) -> bytes:
    """Encode what `read_text` gave. With no encoding known, a line that is not UTF-8 is Windows-1252."""
    text = text.replace("\ufeff", "")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        if origin.encoding:
            raise _not_valid(line + text.count("\n", 0, error.start), origin) from error
    advice = origin.advice("", "encoding", " names another", otherwise="if it is not, save it as UTF-8")
    origin.note("text that is not UTF-8 was read as Windows-1252 (", advice, ")")
    # Line by line, so that an id reads the same wherever in the file it stands.
    return re.sub("(?m)^.*[\udc80-\udcff].*", _western_line, text).encode()


def _western_line(line: re.Match[str]) -> str:
    return line[0].encode(errors="surrogateescape").decode("latin-1").translate(_WESTERN)


def _not_valid(line: int, origin: Origin) -> InputError:
    advice = origin.advice(", which ", "encoding", " names", otherwise=". Save it as UTF-8")
    cause = f": the text is not valid {origin.encoding}. The file is cut off, or has another encoding"
    return InputError(origin.where(line), cause, advice)
