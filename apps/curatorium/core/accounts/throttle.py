"""Limits on guessing passwords. django-axes keeps the counts, in the database, for every process to share.

Strangers' tries count against the name and against their address. A browser in which that person has
signed in before has a count of its own, and links are not counted, so nobody else can keep them out.
"""

import logging
import math
import secrets
from contextlib import suppress
from datetime import timedelta
from ipaddress import ip_address, ip_network
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Max, Sum
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from curatorium.core.accounts.models import User, folded_name

TRIES_PER_ADDRESS = 50  # AXES_FAILURE_LIMIT is for a name
_COOKIE, _COOKIE_LIFE = "known_browser", timedelta(days=365)
log = logging.getLogger(__name__)


def _key(kind: str, text: str) -> str:
    """Keyed, since people sometimes type their password as their name."""
    return salted_hmac(f"sign-in {kind}", text.encode(errors="replace"), algorithm="sha256").hexdigest()


def remembering_browser(response: HttpResponse, name: str) -> HttpResponse:
    response.set_signed_cookie(
        _COOKIE,
        secrets.token_hex(12),
        salt=_key("name", name),
        max_age=_COOKIE_LIFE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def client_name(request: HttpRequest, credentials: dict[str, Any]) -> str:
    """Whose count a try goes to. Every spelling of a name has the same one."""
    person = User.objects.named(typed := credentials["username"])
    name = _key("name", person.username if person else folded_name(typed))
    browser = request.get_signed_cookie(_COOKIE, "", salt=name, max_age=_COOKIE_LIFE)
    return f"browser {browser}" if browser else name


def client_address(request: HttpRequest) -> str:
    """A public site stands behind one proxy, which adds the last entry. The rest is the caller's word."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL else ""
    for text in (forwarded.rpartition(",")[2].strip(), request.META.get("REMOTE_ADDR", "")):
        with suppress(ValueError):
            if (address := ip_address(text)).version == 6 and not getattr(address, "ipv4_mapped", None):
                address = ip_network((int(address), 64), strict=False)[0]  # one household has them all
            return str(address)
    return "0.0.0.0"


class Handler(AxesDatabaseHandler):
    """Adds a second limit, for addresses, and counts a try before its password is checked.

    django-axes counts afterwards, which would let any number of tries through if they were made together.
    """

    def is_locked(self, request: Any, credentials: Any = None) -> bool:
        request.seconds_to_wait = self._seconds_to_wait(request, credentials, counted=0)
        if not request.seconds_to_wait:  # a try that is not heard does not lengthen the wait
            super().user_login_failed(self, credentials, request)
            request.seconds_to_wait = self._seconds_to_wait(request, credentials, counted=1)
        return bool(request.seconds_to_wait)

    def user_login_failed(self, sender: Any, credentials: Any, request: Any = None, **_: Any) -> None:
        if request.axes_locked_out:
            log.warning("Too many wrong passwords: a sign-in from %r was put off.", request.axes_ip_address)

    def _seconds_to_wait(self, request: Any, credentials: Any, counted: int) -> int:
        name, since = (
            client_name(request, credentials),
            request.axes_attempt_time - settings.AXES_COOLOFF_TIME,
        )
        recent = AccessAttempt.objects.filter(attempt_time__gt=since)
        limits = [(recent.filter(username=name), settings.AXES_FAILURE_LIMIT)]
        if not name.startswith("browser "):
            limits.append((recent.filter(ip_address=request.axes_ip_address), TRIES_PER_ADDRESS))
        seconds = 0
        for attempts, most in limits:
            found = attempts.aggregate(tries=Sum("failures_since_start", default=0), last=Max("attempt_time"))
            if found["tries"] - counted >= most:
                seconds = max(seconds, math.ceil((found["last"] - since).total_seconds()))
        return seconds
