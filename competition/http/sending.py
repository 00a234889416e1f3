"""Sending files. A stored one is streamed, compressed and resumable."""

import hashlib
import mimetypes
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseNotModified,
    StreamingHttpResponse,
)
from django.utils.http import content_disposition_header
from isal import igzip

from competition import storage
from competition.services.files.stored_splits import Download
from competition.services.guards.errors import Unavailable
from scoring.data.spreadsheet import Sheet

_ANY_BYTES = "application/octet-stream"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)
_TAKES_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")


class Packed(NamedTuple):
    """An answer that is ready to be sent to many."""

    gzipped: bytes
    etag: str

    @classmethod
    def of(cls, content: bytes) -> "Packed":
        return cls(igzip.compress(content, 1, mtime=0), f'W/"{hashlib.sha256(content).hexdigest()[:32]}"')


def send_json(request: HttpRequest, answer: Packed) -> HttpResponseBase:
    """Send JSON, compressed if the client takes that, or 304 if it has this very answer."""
    headers = {"ETag": answer.etag, "Vary": "Accept-Encoding"}
    if answer.etag.removeprefix("W/") in request.headers.get("If-None-Match", ""):
        return HttpResponseNotModified(headers=headers)
    if _TAKES_GZIP.search(request.headers.get("Accept-Encoding", "")):
        return HttpResponse(
            answer.gzipped, "application/json", headers=headers | {"Content-Encoding": "gzip"}
        )
    return HttpResponse(igzip.decompress(answer.gzipped), "application/json", headers=headers)


def _requested_range(request: HttpRequest, size: int, etag: str) -> range | None:
    """Return the one range that was asked for, or None for the whole file. Other forms of Range are ignored."""
    match = _RANGE.fullmatch(request.headers.get("Range", ""))
    if not match or not any(match.groups()) or request.headers.get("If-Range", etag) != etag:
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if not last:
        return range(int(first), size)
    if int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size))


def _content_type(file: Download) -> str:
    if file.is_untrusted:
        return _ANY_BYTES
    if file.name.endswith(".gz"):
        return "application/gzip"
    return mimetypes.guess_type(file.name)[0] or _ANY_BYTES


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or ""}


def send_file(request: HttpRequest, file: Download) -> HttpResponseBase:
    """Send a stored file. A client that takes gzip gets the compressed copy, unless it is resuming."""
    headers = {
        "Accept-Ranges": "bytes",
        "Cache-Control": "private",
        "Vary": "Accept-Encoding",
        "Content-Type": _content_type(file),
        **_saved_as(file.name),
    }
    takes_gzip = _TAKES_GZIP.search(request.headers.get("Accept-Encoding", ""))
    if file.compressed and takes_gzip and "Range" not in request.headers:
        file, headers["Content-Encoding"] = file.compressed, "gzip"
    # Stored names are never reused, so the name identifies the bytes.
    headers["ETag"] = f'"{hashlib.sha256(file.stored_as.encode()).hexdigest()[:32]}"'
    span, status = _requested_range(request, file.size, headers["ETag"]), 206
    if span is None:
        span, status = range(file.size), 200
    elif span:
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{file.size}"
    else:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    headers["Content-Length"] = str(len(span))
    return _streamed(storage.read_range(file.stored_as, span.start, len(span)), headers, status)


def _streamed(chunks: Iterator[bytes], headers: dict[str, str], status: int = 200) -> StreamingHttpResponse:
    try:
        first = next(chunks, b"")  # before the headers go out, while a failure can still be told
    except OSError:
        raise Unavailable("The server cannot read its files just now. Please try again shortly.") from None
    return StreamingHttpResponse(chain([first], chunks), status=status, headers=headers)


def send_content(name: str, content: str | bytes, content_type: str) -> HttpResponse:
    """Send what is in memory as a file to be saved under this name."""
    return HttpResponse(content, content_type, headers=_saved_as(name))


def send_text(name: str, text: str, content_type: str) -> HttpResponse:
    """Send UTF-8 text as a file to be saved under this name."""
    return send_content(name, text, f"{content_type}; charset=utf-8")


def send_sheet(name: str, sheet: Sheet) -> HttpResponse:
    """Send a table as a workbook, or as CSV, by the ending of its name."""
    if not name.endswith(".xlsx"):
        return send_text(name, sheet.csv(), "text/csv")
    return send_content(name, sheet.workbook(), _WORKBOOK)


def send_zip(name: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    """Send a zip file as it is written."""
    return _streamed(chunks, {"Content-Type": "application/zip", **_saved_as(name)})
