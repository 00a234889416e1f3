"""Telling people why a request was turned down, in the form that their browser is waiting for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.contrib.auth.views import redirect_to_login
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from competition.services.errors import Forbidden, NotFound, Refusal
from scoring.errors import InputError

_HEADINGS = {
    400: "That did not work",
    403: "This is not open to you",
    404: "Nothing here",
    409: "Not possible just now",
    413: "That file is too large",
    429: "Over the limit",
    503: "Please try again shortly",
}


def _from_upload_widget(request: HttpRequest) -> bool:
    return "X-Holdout-Upload" in request.headers


def _previous_page(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return ""
    address = urlsplit(referrer)._replace(scheme="", netloc="").geturl()
    return address if url_has_allowed_host_and_scheme(address, None) else ""


def explain(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if _from_upload_widget(request) or "HX-Request" in request.headers:
        return JsonResponse({"detail": message}, status=status)
    context = {
        "heading": _HEADINGS.get(status, _HEADINGS[400]),
        "message": message,
        "status": status,
        "back": _previous_page(request),
    }
    return render(request, "refusal.html", context, status=status)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The answer to a failed CSRF check."""
    message = (
        "The form has expired, or cookies are blocked. Nothing was changed. Reload the page and try again."
    )
    return explain(request, message, 403)


@contextmanager
def shown_on(form: BaseForm) -> Iterator[None]:
    """Put a service's refusal on the validated form that caused it, so that nothing typed is lost."""
    try:
        yield
    except (Forbidden, NotFound):
        raise
    except (Refusal, InputError) as error:
        field = getattr(error, "field", None)
        form.add_error(field if field in form.fields else None, str(error))


class RefusalMiddleware:
    """Lets a view simply raise or redirect, whether a page, htmx or the upload widget asked."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code == 405 and request.method == "GET" and not getattr(response, "content", True):
            page = explain(request, "This address takes a form. Use the button on the page that has it.", 405)
            page["Allow"] = response["Allow"]
            return page
        if response.status_code not in (302, 303):
            return response
        # A script would follow the redirect unseen, and use up the messages meant for the next page.
        if _from_upload_widget(request):
            return JsonResponse({"location": response["Location"]})
        if "HX-Request" in request.headers:
            return HttpResponseClientRedirect(response["Location"])
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Forbidden) and not request.user.is_authenticated:
            whole_page = request.method == "GET" and "HX-Request" not in request.headers
            return redirect_to_login(
                request.get_full_path() if whole_page else _previous_page(request) or "/"
            )
        if isinstance(error, Refusal | InputError):
            return explain(request, str(error), getattr(error, "status", 400))
        return None
