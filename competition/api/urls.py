"""The API's routes, and its one form of error: {"detail": "…"}."""

import logging
from functools import cache, wraps
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import URLPattern, path, re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from competition.api import baselines, competitions, hand_ins, milestones, organising, rosters, submissions
from competition.api.auth import Bearer
from competition.http import View
from competition.services.guards.errors import Refusal

log = logging.getLogger(__name__)

# No interactive page: Swagger's would load its scripts from another host.
api = NinjaAPI(
    title="Holdout", version="1", auth=Bearer(), docs_url=None, openapi_url=None, urls_namespace="api"
)
for module in (competitions, submissions, organising, rosters, baselines, milestones, hand_ins):
    api.add_router("", module.router)
_openapi_schema = cache(api.get_openapi_schema)  # Ninja's own route would build it for every request


def _error(status: int, detail: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status, headers=headers)


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, error: Any) -> JsonResponse:
    return _error(error.status, str(error))


@api.exception_handler(AuthenticationError)
def _unknown_caller(request: HttpRequest, error: Any) -> JsonResponse:
    cause = "Send a token as `Authorization: Bearer TOKEN`"
    if request.headers.get("Authorization", "").lower().startswith("bearer "):
        cause = "That token is wrong or has been revoked"
    return _error(401, f"{cause}. Make one on the site, under API tokens.", {"WWW-Authenticate": "Bearer"})


@api.exception_handler(ValidationError)
def _bad_parameter(request: HttpRequest, error: Any) -> JsonResponse:
    return _error(422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors))


@api.exception_handler(Exception)
def _fault(request: HttpRequest, error: Any) -> JsonResponse:
    log.error("the API met a fault", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError):
        return _error(503, "The server cannot reach its database just now. Please try again shortly.")
    return _error(500, "The server met a fault of its own. It has been logged.")


@csrf_exempt
def _no_such_route(request: HttpRequest) -> JsonResponse:
    return _error(404, "There is no such route. The routes are described at /api/v1/openapi.json.")


def _with_standard_methods(view: View) -> View:
    """Answer HEAD wherever GET is answered, and a wrong method in the API's form of error."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if request.method == "HEAD":
            request.method = "GET"  # the web server drops the body
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        allowed = response["Allow"].replace("GET", "GET, HEAD")
        return _error(405, f"This route takes {allowed}.", {"Allow": allowed})

    return answer


app_name = api.urls_namespace
urlpatterns = [
    URLPattern(route.pattern, _with_standard_methods(route.callback), name=route.name)
    for route in api.urls[0]
    if isinstance(route, URLPattern) and route.name != "api-root"
]
urlpatterns.append(path("openapi.json", lambda request: JsonResponse(_openapi_schema()), name="openapi-json"))
# Ninja finds the prefix of its routes by this name.
urlpatterns.append(re_path("", _no_such_route, name="api-root"))
