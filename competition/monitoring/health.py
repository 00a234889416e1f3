"""Whether the site can take an upload. A dead queue does not stop one, so it is left to the metrics."""

import logging

from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from competition import storage
from competition.models import Competition

log = logging.getLogger(__name__)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    parts = {}
    for name, check in (("database", Competition.objects.exists), ("storage", storage.check)):
        try:
            check()
            parts[name] = "ok"
        except (DatabaseError, OSError) as error:
            log.warning("health check of the %s: %s", name, error)
            parts[name] = "failing"
            if storage.means_full(error):
                parts["cause"] = "the disk is full"
    status = 503 if "failing" in parts.values() else 200
    return JsonResponse(parts, status=status)
