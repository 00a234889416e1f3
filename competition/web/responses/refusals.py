"""Telling people why a request was turned down, in the form that their browser is waiting for."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from competition.services.guards.access import NotJoined
from competition.services.guards.consequences import Unconfirmed
from competition.services.guards.errors import Forbidden, Gone, NotFound, Overtaken, Refusal
from competition.services.setup.setting_labels import for_page
from competition.web.responses.pages import render_page, with_visit
from scoring.data.errors import InputError

_FORMS_THAT_LOG_IN = (
    "account_login",
    "account_signup",
    "account_reset_password_from_key",
    "setup",
    "personal_link",
)
# A message with this tag has typed.js put the typed text back when the form is next shown.
NOT_TAKEN = "not-taken"
_HEADINGS = {
    403: "This is not open to you",
    404: "Nothing here",
    409: "Not possible just now",
    413: "That file is too large",
    429: "Over the limit",
    503: "Please try again shortly",
}


class _WrongMethod(Refusal):
    status = 405


def from_upload_widget(request: HttpRequest) -> bool:
    return "X-Holdout-Upload" in request.headers


def _from_script(request: HttpRequest) -> bool:
    return from_upload_widget(request) or "HX-Request" in request.headers


def previous_page(request: HttpRequest) -> str:
    """Return the page of this site that a request came from, before any confirmation; empty if there is none."""
    referrer = request.headers.get("Referer", "")
    if request.content_type == "application/x-www-form-urlencoded":
        referrer = request.POST.get("came_from", referrer)
    if not url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return ""
    address = urlsplit(referrer)._replace(scheme="", netloc="").geturl()
    return address if address.startswith("/") and url_has_allowed_host_and_scheme(address, None) else ""


def _explain(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    """Answer with a refusal: as JSON for a script, or else as a page."""
    status = refusal.status
    if _from_script(request):
        answer: dict[str, Any] = {"detail": str(refusal)}
        if refusal.moment:
            answer["moment"] = {"text": refusal.moment.text, "at": refusal.moment.at}
        return JsonResponse(answer, status=status)
    heading = _HEADINGS.get(status, "That did not work")
    context = {"heading": heading, "refusal": refusal, "status": status, "back": previous_page(request)}
    return render(request, "refusal.html", context, status=status)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Answer a failed CSRF check. Logging in renews the token, so a log-in form that is sent again fails it."""
    route = request.resolver_match and request.resolver_match.url_name
    if route in _FORMS_THAT_LOG_IN and request.user.is_authenticated:
        messages.info(request, f"You are logged in as {request.user.get_username()}.")
        return redirect("home")
    message = "The form has expired, or cookies are blocked. Nothing was changed. Open the page again and resend it."
    return _explain(request, Forbidden(message))


def _ask_to_confirm(request: HttpRequest, question: Unconfirmed) -> HttpResponse:
    own = ("csrfmiddlewaretoken", "confirmed", "came_from", "question")
    typed = [(name, value) for name, values in request.POST.lists() if name not in own for value in values]
    context = {"question": question, "typed": typed, "back": previous_page(request)}
    return render(request, "confirm.html", context)


def _redirect_to_log_in(request: HttpRequest) -> HttpResponse:
    if request.method == "GET" and not _from_script(request):
        return redirect_to_login(request.get_full_path())
    if request.method == "POST":
        warning = "You are not logged in, so nothing was changed. Log in, then send it again."
        messages.warning(request, warning, NOT_TAKEN)
    return redirect_to_login(previous_page(request) or "/")


def _redirect_with_news(request: HttpRequest, news: Overtaken) -> HttpResponse:
    messages.info(request, str(news))
    back = previous_page(request)
    if isinstance(news, Gone) and back == request.path:
        back = ""  # that page went with its subject
    return redirect(back or "home")


class RefusalMiddleware(MiddlewareMixin):
    """Lets a view simply raise or redirect, whether a page, htmx or the upload widget asked."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.status_code == 405 and request.method == "GET" and not getattr(response, "content", True):
            page = _explain(
                request, _WrongMethod("This address takes a form. Use the button on the page that has it.")
            )
            page["Allow"] = response["Allow"]
            return page
        if response.status_code not in (302, 303):
            return response
        # A script would follow the redirect unseen, and use up the messages meant for the next page.
        if from_upload_widget(request):
            return JsonResponse({"location": response["Location"]})
        if "HX-Request" in request.headers:
            return HttpResponseClientRedirect(response["Location"])
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        """Ask the question that a form carries, if no script has asked it already."""
        if not getattr(view, "csrf_exempt", False) and "question" in request.POST:
            return _ask_to_confirm(request, Unconfirmed([request.POST["question"]]))
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_page = request.method in ("GET", "HEAD") and not _from_script(request)
        # A link-only competition does not exist for someone whose session has ended.
        names_competition = request.resolver_match is not None and "slug" in request.resolver_match.kwargs
        hidden = isinstance(error, NotFound) and names_competition and not is_page
        if (isinstance(error, Forbidden) or hidden) and not request.user.is_authenticated:
            return _redirect_to_log_in(request)
        if isinstance(error, Unconfirmed):
            return _ask_to_confirm(request, error)
        if isinstance(error, Overtaken) and request.method == "POST":
            return _redirect_with_news(request, error)
        if isinstance(error, NotJoined) and is_page:
            request, back = with_visit(request, error.visit), previous_page(request)
            return render_page(request, "competition/outside", error.status, message=str(error), back=back)
        if isinstance(error, Refusal):
            return _explain(request, error)
        if isinstance(error, InputError):
            return _explain(request, Refusal(for_page(error.message)))
        return None
