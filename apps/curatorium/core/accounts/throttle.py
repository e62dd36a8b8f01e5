"""Limits on guessing passwords, counted in the database so that every process shares them.

Strangers' tries count against the name and against their address. A browser in which that person has
signed in before has a count of its own, and links are not counted, so nobody else can keep them out.
"""

import logging
import math
import secrets
from contextlib import suppress
from datetime import timedelta
from ipaddress import ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from curatorium.core.accounts.models import SignInFailure

WINDOW = timedelta(minutes=15)
TRIES_PER_NAME, TRIES_PER_ADDRESS = 5, 50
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


def _address(request: HttpRequest) -> str:
    """A public site stands behind one proxy, which adds the last entry. The rest is the caller's word."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL else ""
    text = forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        if (address := ip_address(text)).version == 6 and not getattr(address, "ipv4_mapped", None):
            return str(ip_network((int(address), 64), strict=False))  # one household has them all
    return text


class Attempt:
    def __init__(self, request: HttpRequest, name: str) -> None:
        self._address = _address(request)
        browser = request.get_signed_cookie(_COOKIE, "", salt=_key("name", name), max_age=_COOKIE_LIFE)
        self._own = _key("browser", browser) if browser else _key("name", name)
        self._limits = {self._own: TRIES_PER_NAME}
        if not browser:
            self._limits[_key("address", self._address)] = TRIES_PER_ADDRESS

    def begin(self) -> int:
        """The seconds to wait, or 0. It counts as failed from now on, so tries made together gain nothing."""
        now = timezone.now()
        SignInFailure.objects.filter(made__lte=now - WINDOW).delete()
        self._rows = [SignInFailure.objects.create(key=key, made=now).pk for key in self._limits]
        others = SignInFailure.objects.exclude(pk__in=self._rows).order_by("-made")
        full_since = [
            one.made for key, most in self._limits.items() for one in others.filter(key=key)[most - 1 : most]
        ]
        if not full_since:
            return 0
        self._forget()  # a try that was not heard does not lengthen the wait
        log.warning("Too many wrong passwords: a sign-in from %r was put off.", self._address[:50])
        return max(1, math.ceil((max(full_since) + WINDOW - now).total_seconds()))

    def succeed(self) -> None:
        self._forget()
        SignInFailure.objects.filter(key=self._own).delete()

    def _forget(self) -> None:
        SignInFailure.objects.filter(pk__in=self._rows).delete()
