"""Reading uploads off the wire: bounded, streamed to disk, whole or not at all."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import wraps
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from competition import storage
from competition.http import View
from competition.runtime import senders
from competition.services.files.uploads import CANNOT_STORE, DISK_FULL, Upload
from competition.services.guards.errors import OverLimit, Refusal, TooLarge, Unavailable

_FORM_OVERHEAD = 64 * 1024
_MOST_TO_DRAIN = 256 * 2**20
_CUT_OFF = "The upload was cut off before its end. Nothing was stored; send it again."

log = logging.getLogger(__name__)


def _content_length(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH"))
    return int(length) if length.isdecimal() else 0


def read_body(request: HttpRequest, limit: int) -> None:
    """Read a form with files. One that announces more than the limit is refused unread."""
    length = _content_length(request)
    if length > limit + _FORM_OVERHEAD:
        raise TooLarge(f"The upload is {length:,} bytes, and the limit is {limit:,}.")
    if request.content_type != "multipart/form-data":
        return
    if not length:
        raise Refusal("The upload does not say how long it is. Send it with a Content-Length header.")
    try:
        storage.require_space(length)
    except storage.DiskFull as error:
        log.error("refused an upload: %s", error)
        raise Unavailable(DISK_FULL) from None
    # By user too, who may have many tokens.
    with senders.counted((getattr(request, "auth", None) or request.user).pk) as is_within:
        if not is_within:
            senders.stop_listening(request.META)
            raise OverLimit(senders.TOO_MANY)
        _parse(request, length)


def _parse(request: HttpRequest, length: int) -> None:
    request.upload_handlers = [handler := TemporaryFileUploadHandler(request)]
    try:
        with ExitStack() as on_failure:
            # Django leaves a half-written file to the garbage collector.
            on_failure.callback(handler.upload_interrupted)
            request.FILES  # noqa: B018 (reading the attribute parses the body)
            on_failure.pop_all()
    except UnreadablePostError as error:
        log.info("dropped an upload: %s", error)
        raise Refusal(_CUT_OFF) from None
    except (MultiPartParserError, SuspiciousOperation, ValueError, LookupError):
        raise Refusal("The upload is not a well-formed multipart form.") from None
    except OSError as error:
        log.error("could not write an upload: %s", error)
        raise Unavailable(CANNOT_STORE) from None
    # Django takes a stream that ends early for a form that ends there.
    if request._stream._pos < length:  # type: ignore[attr-defined]
        raise Refusal(_CUT_OFF)


def uploaded_file(request: HttpRequest) -> Upload:
    """Return the file of a form that `read_body` has read."""
    file = request.FILES.get("file") if request.content_type == "multipart/form-data" else None
    if not isinstance(file, TemporaryUploadedFile):
        raise Refusal("No file came with the request. Send a multipart form with the field 'file'.")
    return Upload(Path(file.temporary_file_path()), file.name or "")


def receives_files(limit: Callable[..., int]) -> Callable[[View], View]:
    """Decorate a page that takes files. `limit` gets the view's arguments and returns bytes, or refuses.

    Django's CSRF check reads the whole body, so it is put off until the sender is known to be allowed one.
    """

    def decorate(view: View) -> View:
        protected = csrf_protect(view)

        @csrf_exempt
        @wraps(view)
        def bounded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if request.method == "POST":
                read_body(request, limit(request, **arguments))
            return protected(request, **arguments)

        return bounded

    return decorate


class BodyMiddleware(MiddlewareMixin):
    """Bounds the body of every other page, and reads past a refused body. It goes before the CSRF check."""

    def process_view(self, request: HttpRequest, view: View, *_: object) -> HttpResponse | None:
        reads_its_own = getattr(view, "csrf_exempt", False)
        if not reads_its_own and _content_length(request) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return HttpResponse("This page does not take that much data.", "text/plain", status=413)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # A client that is still sending would see a broken connection instead of the reason.
        if 0 < _content_length(request) <= _MOST_TO_DRAIN:
            with suppress(OSError):
                while request.read(2**20):
                    pass
        return response
