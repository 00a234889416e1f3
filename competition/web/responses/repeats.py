"""Letting every form be sent twice, by a double click, a reload or Back, without doing anything twice.

Each drawing of a page masks the CSRF token differently. So the same token with the same contents is the same
form, and no template or view needs a mark of its own. A form that ends in a redirect has done its work and is
remembered. One that comes back with errors, a question or a refusal is not.
"""

import time
from functools import wraps
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from competition.http import View
from competition.models import SentForm
from competition.runtime.connections import release_connection
from competition.services.accounts import sent_forms
from competition.web.responses.refusals import previous_page
from scoring.data.checksums import file_sha256

SENT_BEFORE = "That form had been sent already, so nothing was done a second time. This page is up to date."
# What the two middlewares pass to each other, in the request's META.
_CLAIMED = "holdout.form.claimed"
_LOCATION = "holdout.form.location"
_COOKIES = "holdout.form.cookies"
_REFUSED = "holdout.form.refused"
_SHOWN_ONCE = "holdout.form.shown_once"


def _digest(*parts: object) -> str:
    return salted_hmac("holdout.sent-form", ascii(parts), algorithm="sha256").hexdigest()


def _claim(request: HttpRequest) -> SentForm:
    """Return the form's row, waiting while another request is at work on the same form."""
    files = [
        (name, file_sha256(Path(file.temporary_file_path())))
        for name, file in request.FILES.items()
        if hasattr(file, "temporary_file_path")
    ]
    sender = _digest(request.META.get("CSRF_COOKIE"))
    contents = _digest(sender, request.path, sorted(request.POST.lists()), files)
    while (form := sent_forms.claim(sender, contents)) is None:
        with release_connection():
            time.sleep(0.1)
    return form


def _answer_a_repeat(request: HttpRequest) -> HttpResponseBase | None:
    """Answer a form that was sent before. A new one is claimed, and gets None."""
    if request.method != "POST" or "HX-Request" in request.headers:
        return None
    # A script may send the cookie's own value, which is the same for every form.
    if request.POST.get("csrfmiddlewaretoken") in (None, request.META.get("CSRF_COOKIE")):
        return None
    form = _claim(request)
    if form.answered_at is None:
        request.META[_CLAIMED] = form
        return None
    if form.cookies and timezone.now() < form.answered_at + sent_forms.SAME_ANSWER_FOR:
        # A browser drops the answer to the first click, and with it a new session and the message.
        request.META[_COOKIES] = form.cookies
    else:
        messages.info(request, SENT_BEFORE)
    return HttpResponseRedirect(form.location)


def sent_once(view: View) -> View:
    """Guard a view that takes files. It reads its own body, later than the middleware could look."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        return _answer_a_repeat(request) or view(request, **arguments)

    return guarded


def mark_done(request: HttpRequest) -> None:
    """Say that a form has done its work although its answer is a page, as one that shows a secret once is."""
    request.META[_LOCATION] = previous_page(request) or request.path
    request.META[_SHOWN_ONCE] = True


class RepeatedFormMiddleware(MiddlewareMixin):
    """Answers a repeated form in place of its view. It goes last, after the CSRF check."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code in (302, 303) and _REFUSED not in request.META:
            request.META[_LOCATION] = response["Location"]
        return response

    def process_view(self, request: HttpRequest, view: View, *_: object) -> HttpResponseBase | None:
        return None if getattr(view, "csrf_exempt", False) else _answer_a_repeat(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> None:
        request.META[_REFUSED] = True  # although a redirect may follow, as to the log-in


class FormAnswerMiddleware(MiddlewareMixin):
    """Stores a form's answer. It goes before the session's middleware, so that it sees every cookie."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        for line in request.META.get(_COOKIES, "").splitlines():
            response.cookies.update(SimpleCookie(line))
        form, location = request.META.get(_CLAIMED), request.META.get(_LOCATION)
        if form and location:
            cookies = "" if _SHOWN_ONCE in request.META else response.cookies.output(header="", sep="\n")
            sent_forms.record_answer(form, location, cookies)
        elif form:
            sent_forms.release(form)
        return response
