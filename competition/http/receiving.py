"""Reading uploads off the wire, for pages and the API alike: bounded, streamed to disk, whole or not at all."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from django.http.response import HttpResponseBase
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from competition.services.files.uploads import CANNOT_STORE, Upload
from competition.services.guards.errors import Refusal, TooLarge, Unavailable

View = Callable[..., HttpResponseBase]

_FORM_OVERHEAD = 64 * 1024
_MOST_TO_DRAIN = 256 * 2**20
_CUT_OFF = "The upload was cut off before its end. Nothing was stored; send it again."

log = logging.getLogger(__name__)


def _length(request: HttpRequest) -> int:
    length = request.META.get("CONTENT_LENGTH") or ""
    return int(length) if str(length).isdecimal() else 0


def read_body(request: HttpRequest, limit: int) -> None:
    """Read a form with files. One that announces more than the limit is refused unread."""
    if _length(request) > limit + _FORM_OVERHEAD:
        raise TooLarge(f"The upload is {_length(request):,} bytes, and the limit is {limit:,}.")
    if request.content_type != "multipart/form-data":
        return
    if not _length(request):
        raise Refusal("The upload does not say how long it is. Send it with a Content-Length header.")
    request.upload_handlers = [TemporaryFileUploadHandler(request)]
    try:
        request.FILES  # noqa: B018 (reading the attribute parses the body)
    except UnreadablePostError:
        raise Refusal(_CUT_OFF) from None
    except (MultiPartParserError, SuspiciousOperation, ValueError, LookupError):
        raise Refusal("The upload is not a well-formed multipart form.") from None
    except OSError as error:
        log.error("could not write an upload: %s", error)
        raise Unavailable(CANNOT_STORE) from None
    # Django takes a stream that ends early for a form that ends there.
    if request._stream._pos < _length(request):  # type: ignore[attr-defined]
        raise Refusal(_CUT_OFF)


def upload(request: HttpRequest, field: str = "file") -> Upload:
    """A file of a form that `read_body` has read."""
    file = request.FILES.get(field) if request.content_type == "multipart/form-data" else None
    if not isinstance(file, TemporaryUploadedFile):
        raise Refusal(
            f"No file came with the request. Send a multipart form with the field {field!r}.", field=field
        )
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


class BodyMiddleware:
    """Bounds the body of every other page, and reads past a refused body. It goes before the CSRF check."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        # A client that is still sending would see a broken connection instead of the reason.
        if 0 < _length(request) <= _MOST_TO_DRAIN:
            with suppress(OSError):
                while request.read(2**20):
                    pass
        return response

    def process_view(self, request: HttpRequest, view: View, *_: object) -> HttpResponse | None:
        if _length(request) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and not getattr(
            view, "csrf_exempt", False
        ):
            return HttpResponse("This page does not take that much data.", "text/plain", status=413)
        return None
