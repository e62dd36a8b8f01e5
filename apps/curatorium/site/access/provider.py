"""Asking the OpenID Connect provider who someone is. Authlib checks state, nonce, signature and audience."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from curatorium.core.errors import Refused, ServiceUnavailable
from curatorium.core.translation import Message
from curatorium.site.access.configuration import DISCOVERY, SignOn
from curatorium.terms.text import storable

TIMEOUT_SECONDS = 5
_NAME_CLAIMS = ("preferred_username", "name", "email")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    subject: str
    name: str  # only what a new account is called: anyone may be able to choose it
    groups: list[str]


def configured() -> SignOn:
    if (sign_on := getattr(settings, "SIGN_ON", None)) is None:
        raise Refused(Message("This site has no single sign-on."))
    return sign_on


def client() -> Any:
    """Discovers anew each time, so that we can say that the provider is down before sending anyone there."""
    from authlib.integrations.django_client import OAuth  # slow to import

    sign_on = configured()
    app = OAuth().register(
        "provider",
        client_id=sign_on.client_id,
        client_secret=sign_on.client_secret or None,
        server_metadata_url=sign_on.issuer + DISCOVERY,
        client_kwargs={"code_challenge_method": "S256", "default_timeout": TIMEOUT_SECONDS},
    )
    with _asking():
        methods = app.load_server_metadata().get("token_endpoint_auth_methods_supported", [])
    if sign_on.client_secret and "client_secret_post" in methods and "client_secret_basic" not in methods:
        app.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
    return app


def address_to_sign_in(request: HttpRequest, then: str) -> str:
    """`then` is kept with the state, so that each tab goes back to its own page."""
    app, path = client(), reverse("access:signed_on")
    back = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    # Some providers give groups only under this scope, and others refuse a scope that they do not know.
    usual = "profile email" + " groups" * ("groups" in app.server_metadata.get("scopes_supported", []))
    scope = " ".join(dict.fromkeys(["openid", *(configured().scopes or usual).split()]))
    with _asking():
        made = app.create_authorization_url(back, scope=scope)
    app.save_authorize_data(request, redirect_uri=back, then=then, **made)
    return made["url"]


def kept_for(request: HttpRequest) -> dict[str, Any] | None:
    """What this browser left here when it went to the provider with this state."""
    from authlib.integrations.django_client import DjangoIntegration

    return DjangoIntegration("provider").get_state_data(request.session, request.GET.get("state"))


def answer_in(request: HttpRequest) -> tuple[Identity, str]:
    """Who has come back from the provider, and where they were going."""
    sign_on = configured()
    # First, so that a stranger can neither put words on our page nor have us call the provider.
    if not (kept := kept_for(request)):
        raise Refused(Message("That sign-in was not started in this browser, or is too old. Start again."))
    app = client()
    with _asking():
        token = app.authorize_access_token(request)
        claims = token["userinfo"]  # those of the ID token
        is_whole = _groups_in(claims) is not None and any(map(claims.get, _NAME_CLAIMS))
        if not is_whole and "userinfo_endpoint" in app.server_metadata:
            claims = {**app.userinfo(token=token), **claims}
        subject = claims["sub"]
        if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
            raise ValueError("The subject is not 1 to 255 printable characters.")
        is_elsewhere = sign_on.groups_claim in claims.get("_claim_names", ())
    if (groups := _groups_in(claims)) is None:
        if is_elsewhere:  # which must not be taken for having none
            raise Refused(Message("You are in more groups than the provider will list. Tell an admin."))
        log.warning("The provider sent no claim “%s”, only: %s.", sign_on.groups_claim, ", ".join(claims))
    names = (_as_name(claims.get(claim)) for claim in _NAME_CLAIMS)
    return Identity(subject, next(filter(None, names), _as_name(subject) or "?"), groups or []), kept["then"]


def _as_name(claim: object) -> str:
    words = storable(claim).split() if isinstance(claim, str) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:140].strip()


def _groups_in(claims: Mapping[str, Any]) -> list[str] | None:
    """The claim's name is tried whole, since it may be a URL, and then as a path."""
    name = configured().groups_claim
    found: Any = claims
    for step in [name] if name in claims else name.split("."):
        found = found.get(step) if isinstance(found, Mapping) else None
    if found is None:
        return None
    return [str(one) for one in found] if isinstance(found, list | dict) else [str(found)]


@contextmanager
def _asking() -> Iterator[None]:
    import requests
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    name = configured().name
    try:
        yield
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        AuthlibBaseError,
        JoseError,
    ) as error:
        log.warning("Single sign-on failed: %s: %r", type(error).__name__, str(error)[:500])
        status = getattr(getattr(error, "response", None), "status_code", 0)
        if isinstance(error, requests.ConnectionError | requests.Timeout) or status == 429 or status >= 500:
            said = Message(
                "%(provider)s cannot be reached, so nobody can sign in with it. Try again shortly.",
                provider=name,
            )
            raise ServiceUnavailable(said) from error
        if getattr(error, "error", "") == "access_denied":
            raise Refused(Message("%(provider)s did not let you in.", provider=name)) from error
        said = Message(
            "The answer from %(provider)s could not be accepted. "
            "If it happens again, tell an admin: the server’s log says why.",
            provider=name,
        )
        raise Refused(said) from error
