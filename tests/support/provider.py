"""A real OpenID Connect provider on loopback, and a site that trusts it."""

from operator import attrgetter

import httpx
import pytest
from django.test import Client

from curatorium.site.access.configuration import sign_on_from

GROUPS = "it=admin; asia=curator:Asia; peru=curator:peru,Lost; staff=viewer"
SECRET = "the client's own secret"


class Provider:
    def __init__(self, url, settings):
        self.url, self.settings = url, settings
        self.http = httpx.Client(base_url=url, trust_env=False)
        self.configure()

    def configure(self, **more):
        given = {"ISSUER": self.url, "CLIENT_ID": "site", "CLIENT_SECRET": SECRET, "GROUPS": GROUPS}
        given |= {"NAME": "Museum ID", **more}
        self.settings.SIGN_ON = sign_on_from({f"CURATORIUM_OIDC_{name}": one for name, one in given.items()})

    def turn_passwords_off(self):
        self.settings.PASSWORDS = False
        first, _ = self.settings.AUTHENTICATION_BACKENDS
        self.settings.AUTHENTICATION_BACKENDS = [first, "curatorium.core.accounts.backends.WithoutPasswords"]

    def knows(self, subject, *groups, **claims):
        claims = {"preferred_username": subject, "groups": groups, **claims}
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def way_back(self, browser, subject, then=""):
        """Goes to the provider and signs in there. Returns where it then sends the browser."""
        there = browser.get("/sign-on/", {"next": then}).url
        reply = self.http.post(there, data={"sub": subject})
        assert reply.is_redirect, reply.text[:200]
        return reply.headers["Location"]

    def sign_in(self, subject, browser=None, then=""):
        browser = browser or Client()
        return browser.get(self.way_back(browser, subject, then))


def _bring_up_to_date(patch):
    """oidc-provider-mock 0.3.4 uses names that Authlib 1.10 has dropped. Our client uses none of these."""
    from authlib.oauth2 import OAuth2Request
    from oidc_provider_mock._app import OpenIDCode

    for name in ("redirect_uri", "data"):
        patch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    patch.setattr(OpenIDCode, "get_client_claims", lambda self, _: {"iss": self.get_jwt_config(None)["iss"]})
    patch.setattr(OpenIDCode, "resolve_client_private_key", lambda self, _: self.get_jwt_config(None)["key"])


@pytest.fixture(scope="session")
def provider_url():
    from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_nonce=True) as server:
        _bring_up_to_date(patch)
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def provider(provider_url, settings):
    yield (made := Provider(provider_url, settings))
    made.http.close()
