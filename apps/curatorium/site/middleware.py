"""What applies to every reply: its log line, the content security policy, and the form of an error."""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.encoding import escape_uri_path
from django.utils.functional import SimpleLazyObject
from django.views import defaults
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from curatorium.core.api import faults_in
from curatorium.core.errors import Refused, ServiceUnavailable, Stale
from curatorium.core.outages import outage_in
from curatorium.core.translation import Message, joined

Respond = Callable[[HttpRequest], HttpResponse]
POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
log = logging.getLogger("curatorium.requests")


def log_request(respond: Respond) -> Respond:
    def logged(request: HttpRequest) -> HttpResponse:
        began, response = time.monotonic(), respond(request)
        if log.isEnabledFor(logging.INFO):
            facts = {
                "method": request.method,
                "path": escape_uri_path(request.path),  # without the query, which holds what people typed
                "status": response.status_code,
                "ms": round((time.monotonic() - began) * 1000),
                "user": _who(request),
            }
            log.info("%(method)s %(path)s %(status)s in %(ms)s ms", facts, extra={"facts": facts})
        return response

    return logged


def _who(request: HttpRequest) -> int | None:
    """Without a query of its own, since the database may be what failed."""
    user = getattr(request, "user", None)
    return getattr(vars(request).get("_cached_user") if type(user) is SimpleLazyObject else user, "pk", None)


def content_security_policy(respond: Respond) -> Respond:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return with_policy


def drop_broken_cookies(respond: Respond) -> Respond:
    """PostgreSQL fails when it is asked for a session whose key holds a NUL."""

    def without_them(request: HttpRequest) -> HttpResponse:
        request.COOKIES = {name: value for name, value in request.COOKIES.items() if "\0" not in value}
        return respond(request)

    return without_them


def _status(refusal: Refused) -> int:
    return 409 if isinstance(refusal, Stale) else 503 if isinstance(refusal, ServiceUnavailable) else 400


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused):
            return None
        return render(request, "refused.html", {"reason": str(error)}, status=_status(error))


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response({"detail": str(error)}, status=_status(error))
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return Response({"detail": "That is too much for one request. Send it in several."}, status=400)
    if isinstance(error, ValidationError):
        parts = error.detail if isinstance(error.detail, dict) else {}
        return Response({**parts, "detail": " ".join(faults_in(error.detail))}, status=400)
    return exception_handler(error, context)


def server_error(request: HttpRequest) -> HttpResponse:
    """The reply to an unexpected error, which says so when the cause is a full disk or a lost database."""
    if not (outage := outage_in(sys.exception())):
        return defaults.server_error(request)
    advice = Message(
        "What was saved before is safe. Try again shortly: sending a decision twice does no harm."
    )
    reason = joined([outage, advice])
    headers = {"Retry-After": "5"}
    if request.path.startswith("/api/") or not request.accepts("text/html"):
        return JsonResponse({"detail": reason, "cause": outage}, status=503, headers=headers)
    # Without the request, since finding its user would need the database.
    return HttpResponse(render_to_string("refused.html", {"reason": reason}), status=503, headers=headers)
