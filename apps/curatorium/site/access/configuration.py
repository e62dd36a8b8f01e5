"""Single sign-on as the environment sets it. The settings import this, so it imports no model."""

import csv
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from curatorium.core.accounts.roles import GRANTS, Role

DISCOVERY = "/.well-known/openid-configuration"
# The group is whatever comes before the role, since a directory's names hold “=” and “,” themselves.
_RULE = re.compile(rf"(.+?)\s*=\s*({'|'.join(Role.values)})\s*(?::(.+))?", re.IGNORECASE)
_PREFIX = "CURATORIUM_OIDC_"


@dataclass(frozen=True)
class Grant:
    role: str
    collections: frozenset[str] | None  # by name; None is all


@dataclass(frozen=True)
class SignOn:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    rules: tuple[tuple[str, Grant], ...]
    groups_claim: str
    scopes: str
    name: str

    def grant_for(self, groups: Collection[str]) -> Grant | None:
        """A person has one role, so a group that gives less adds no collections to it."""
        grants = [grant for group, grant in self.rules if group in groups]
        if not grants:
            return None
        role = min((grant.role for grant in grants), key=Role.values.index)
        lists = [grant.collections for grant in grants if GRANTS[grant.role] >= GRANTS[role]]
        return Grant(role, None if None in lists else frozenset().union(*filter(None, lists)))


def sign_on_from(environment: Mapping[str, str]) -> SignOn | None:
    def given(name: str) -> str:
        return environment.get(_PREFIX + name, "").strip()

    needed = ("ISSUER", "CLIENT_ID", "GROUPS")
    if not any(map(given, needed)):
        return None
    if missing := [_PREFIX + name for name in needed if not given(name)]:
        raise ImproperlyConfigured(f"Single sign-on also needs {' and '.join(missing)}.")
    issuer = given("ISSUER").rstrip("/").removesuffix(DISCOVERY)
    host = _host_of(issuer)
    return SignOn(
        issuer,
        given("CLIENT_ID"),
        given("CLIENT_SECRET"),
        tuple(map(_rule, _split(given("GROUPS")))),
        given("GROUPS_CLAIM") or "groups",
        given("SCOPES").replace(",", " "),
        given("NAME") or host,
    )


def passwords_from(environment: Mapping[str, str]) -> bool:
    word = environment.get("CURATORIUM_PASSWORDS", "").strip().lower()
    if word in ("", "true", "on", "yes", "1"):
        return True
    if word not in ("false", "off", "no", "0"):
        raise ImproperlyConfigured(f"CURATORIUM_PASSWORDS is true or false, not “{word}”.")
    if not sign_on_from(environment):
        raise ImproperlyConfigured(f"Set {_PREFIX}ISSUER before turning CURATORIUM_PASSWORDS off.")
    return False


def _host_of(issuer: str) -> str:
    try:
        address = urlsplit(issuer)
        schemes = ("https", "http") if address.hostname in ("localhost", "127.0.0.1", "::1") else ("https",)
        if address.scheme in schemes and address.hostname and len(issuer) <= 255:
            return address.hostname
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{_PREFIX}ISSUER must look like https://login.example.org/realm.")


def _split(text: str) -> list[str]:
    if text.count('"') % 2:
        raise ImproperlyConfigured(f"{_PREFIX}GROUPS has a quotation mark that is not closed.")
    return [part.strip() for part in re.findall(r'(?:"[^"]*"|[^;\n"])+', text) if part.strip()]


def _rule(text: str) -> tuple[str, Grant]:
    found = _RULE.fullmatch(text)
    # Rules that were parted by commas would otherwise read as one long group, or as collections.
    if not found or re.search(rf"=\s*({'|'.join(Role.values)})\s*(,\s*[^=]*$|:|$)", _unquoted(found), re.I):
        raise ImproperlyConfigured(
            f"{_PREFIX}GROUPS: “{text}” is not GROUP=ROLE or GROUP=ROLE:COLLECTION,COLLECTION. "
            f"Put “;” between rules. The roles are {', '.join(Role.values)}."
        )
    group, role, listed = found[1].strip('"'), found[2].lower(), found[3]
    if listed is None:
        return group, Grant(role, None)
    if role in (Role.ADMIN, Role.COMMUNITY):
        raise ImproperlyConfigured(
            f"{_PREFIX}GROUPS: “{text}” names collections, which its role cannot have."
        )
    names = next(csv.reader([" ".join(listed.split())], skipinitialspace=True))
    return group, Grant(role, frozenset(filter(None, map(str.strip, names))))


def _unquoted(rule: re.Match[str]) -> str:
    return re.sub('"[^"]*"', "", rule[3] or rule[1])
