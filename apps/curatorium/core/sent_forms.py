"""Makes every form safe to send twice: the repeat gets the first reply, and its view is not called.

Django masks the CSRF token afresh for each page that it renders, so the token tells one page load from
another, and no form needs a field of its own.
"""

import base64
import hashlib
import json
import logging
import time
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from http.cookies import SimpleCookie
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from curatorium.core.models import SentForm
from curatorium.core.translation import Message

KEPT_FOR = timedelta(days=7)
LONGEST_WAIT = timedelta(seconds=60)  # for the first reply, from when its request came
DOUBLE_CLICK = timedelta(seconds=3)  # a later repeat may have been meant, so it is remarked on
SENT_BEFORE = Message(
    "This form had already been sent, and was not acted on again. To repeat it, reload its page."
)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sending:
    cookies: dict[str, str]  # which tell the browser, and who is signed in on it
    place: list[Any]  # the page load, and where its form went
    content: list[Any]

    def _digest(self, purpose: str, *more: Any) -> bytes:
        told = json.dumps([self.cookies, self.place, *more])
        return salted_hmac(f"sent form {purpose}", told, algorithm="sha256").digest()

    @cached_property
    def form(self) -> str:
        return self._digest("form").hex()

    @cached_property
    def key(self) -> str:
        return self._digest("key", self.content).hex()

    @property
    def cipher(self) -> Fernet:
        """A reply may hold a new token or session, so only the request itself can open it."""
        return Fernet(base64.urlsafe_b64encode(self._digest("reply", self.content)))


class SendOnceMiddleware(MiddlewareMixin):
    """Stands outside the session middleware, so that a repeat also gets the first reply's cookies."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if not (sending := _sending(request)):
            return None
        while True:
            first, is_new = SentForm.objects.get_or_create(key=sending.key, defaults={"form": sending.form})
            age = timezone.now() - first.sent
            if is_new:
                vars(request)["sending"] = sending
                return None
            if first.reply is not None:
                return _replay(request, json.loads(sending.cipher.decrypt(bytes(first.reply))), age)
            if age > LONGEST_WAIT:  # it is slow, or its server died: either way it may have taken effect
                return render(request, "sent_before.html", status=409)
            time.sleep(0.05)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # Last, since the session middleware deletes the cookie of a session that the first reply replaced.
        for cookie in vars(request).get("first_cookies", ()):
            response.cookies.update(SimpleCookie(cookie))
        if sending := vars(request).get("sending"):
            try:
                _remember(request, sending, response)
            except Error as error:  # the person still needs the reply
                log.warning("A form's reply could not be stored: %s", error)
        return response


def _sending(request: HttpRequest) -> _Sending | None:
    if request.method != "POST" or settings.CSRF_COOKIE_NAME not in request.COOKIES:
        return None
    if not (token := request.POST.get("csrfmiddlewaretoken")):
        return None
    names = settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME
    return _Sending(
        {name: request.COOKIES.get(name, "") for name in names},
        [token, request.get_full_path(), request.headers.get("HX-Request")],
        [sorted(request.POST.lists()), _files(request)],
    )


def _files(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    found = []
    for field in request.FILES:
        for file in request.FILES.getlist(field):
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            found.append((field, file.name, digest.hexdigest()))
    return found


def _remember(request: HttpRequest, sending: _Sending, response: HttpResponseBase) -> None:
    this = SentForm.objects.filter(key=sending.key)
    if response.status_code >= 400 or not isinstance(response, HttpResponse):
        this.delete()  # what was refused, or failed, may be tried again
        return
    said = messages.get_messages(request) if "Location" in response else ()
    reply = {
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [one.OutputString() for name, one in response.cookies.items() if name != "messages"],
        "messages": [(one.level, str(one)) for one in said],
        "body": response.content.decode("latin-1"),
    }
    stored = json.dumps(reply).encode()
    this.update(reply=sending.cipher.encrypt(stored))
    # Signing in changes the cookies, and the second click may come with the new ones.
    changed = {name: response.cookies[name].value for name in sending.cookies if name in response.cookies}
    if (later := replace(sending, cookies=sending.cookies | changed)) != sending:
        same = SentForm(key=later.key, form=later.form, reply=later.cipher.encrypt(stored))
        SentForm.objects.bulk_create([same], ignore_conflicts=True)
    # Someone who changes a value and then changes it back means it.
    SentForm.objects.filter(form=sending.form, reply__isnull=False).exclude(key=sending.key).delete()
    SentForm.objects.filter(sent__lt=timezone.now() - KEPT_FOR).delete()


def _replay(request: HttpRequest, reply: dict[str, Any], age: timedelta) -> HttpResponse:
    location = reply["headers"].get("Location")
    response = HttpResponseRedirect(location) if location else HttpResponse(reply["body"].encode("latin-1"))
    response.status_code = reply["status"]
    for name, value in reply["headers"].items():
        response[name] = value
    vars(request)["first_cookies"] = reply["cookies"]
    for level, text in reply["messages"]:
        messages.add_message(request, level, text)
    if location and age > DOUBLE_CLICK:
        messages.info(request, SENT_BEFORE)
    return response
