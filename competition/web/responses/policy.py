"""What a browser may load, run and keep."""

from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class PolicyMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        response.setdefault("Content-Security-Policy", _CONTENT_SECURITY_POLICY)
        # Pages are personal, and one address can answer with a whole page or with a part of it.
        caching = "no-store" if "HX-Request" in request.headers else "private, no-cache"
        response.setdefault("Cache-Control", caching)
        if request.is_secure():
            response.setdefault("Cross-Origin-Opener-Policy", "same-origin")
        return response
