"""The reply to an unexpected error, which says so when the cause is a full disk or a lost database."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from curatorium.core.outages import outage_in


def server_error(request: HttpRequest) -> HttpResponse:
    if not (outage := outage_in(sys.exception())):
        return defaults.server_error(request)
    reason = (
        f"{outage} What was saved before is safe. Try again shortly: sending a decision twice does no harm."
    )
    headers = {"Retry-After": "5"}
    if request.path.startswith("/api/") or not request.accepts("text/html"):
        return JsonResponse({"detail": reason, "cause": outage}, status=503, headers=headers)
    # Without the request, since finding its user would need the database.
    return HttpResponse(render_to_string("refused.html", {"reason": reason}), status=503, headers=headers)
