"""Changing what a person may do. Pages, the API and the provider's groups all come through here."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count

from django.db import transaction

from curatorium.catalog.actions import open_collections
from curatorium.catalog.models import Collection
from curatorium.core.accounts import actions as accounts
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined, language_name
from curatorium.site.access.configuration import Grant
from curatorium.site.access.provider import Identity, configured
from curatorium.terms.languages import language_code

NO_GROUP = Message("You are in no group that may use this site. Ask whoever manages your account.")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Access:
    role: str
    collections: frozenset[Collection] | None = None  # None is all, those to come too
    languages: tuple[str, ...] = ()
    may_sign_in: bool = True  # as far as admins are concerned

    @classmethod
    def of(cls, person: User) -> "Access":
        collections = None if person.sees_all_collections else frozenset(person.collections.all())
        return cls(person.role, collections, tuple(person.languages), person.is_active or person.lacks_group)

    def in_words(self) -> str:
        if self.role == Role.COMMUNITY:
            seen = Message("their community’s objects")
        elif self.collections is None:
            seen = Message("every collection")
        elif names := ", ".join(sorted(map(str, self.collections))):
            seen = Message("only %(collections)s", collections=names)
        else:
            seen = Message("no collection")
        languages = joined(map(language_name, self.languages), ", ")
        shut_out = "" if self.may_sign_in else Message("shut out")
        return joined([Role(self.role).label, seen, languages, shut_out], " · ")


def language_codes(typed: Iterable[str]) -> tuple[str, ...]:
    codes = {one.strip(): language_code(one.strip()) for one in typed if one.strip()}
    if unknown := [one for one, code in codes.items() if code is None]:
        raise Refused(Message("“%(name)s” is not a known language.", name=unknown[0][:60]))
    return tuple(sorted(set(filter(None, codes.values()))))


def _afresh(person: User) -> Access:
    """Waits for other changes to people, so that none is made from what another has replaced."""
    accounts.take_turns()
    person.refresh_from_db()
    return Access.of(person)


def _log_change(by: User | str, person: User, old: Access) -> None:
    if (new := Access.of(person)) != old:
        said = Message(
            "Changed %(name)s from “%(old)s” to “%(new)s”.",
            name=person,
            old=old.in_words(),
            new=new.in_words(),
        )
        audit.record(audit.Event.RIGHTS, by, said)


@transaction.atomic
def grant(by: User, person: User, **changes: object) -> None:
    """`changes` are fields of `Access`."""
    old = _afresh(person)
    new = replace(old, **changes)  # type: ignore[arg-type]
    if new.role == Role.ADMIN:
        new = replace(new, collections=None)
    if person.is_connected and (new.role, new.collections) != (old.role, old.collections):
        raise Refused(
            Message("The role and collections of %(name)s follow their groups at the provider.", name=person)
        )
    person.lacks_group &= new.may_sign_in
    person.save(update_fields=["lacks_group"])
    accounts.change_access(
        by, person, new.role, list(new.languages), new.may_sign_in and not person.lacks_group
    )
    open_collections(by, person, new.collections)
    _log_change(by, person, old)


@transaction.atomic
def invite(by: User, name: str, role: str, **changes: object) -> User:
    by.require(Permission.ADMINISTER)
    person = accounts.add_user(name, role, by)
    grant(by, person, **changes)
    return person


# Single sign-on


def account_of(subject: str) -> User | None:
    return User.objects.filter(issuer=configured().issuer, subject=subject).first()


def access_for(given: Grant) -> Access:
    if given.collections is None:
        return Access(given.role)
    found = {name: Collection.objects.named(name) for name in given.collections}
    for name in sorted(name for name in found if not found[name]):
        log.warning("CURATORIUM_OIDC_GROUPS names “%s”, and there is no such collection.", name)
    return Access(given.role, frozenset(filter(None, found.values())))


def admit(identity: Identity) -> User:
    """Their account, as their groups now have it. What a refusal takes away stays taken."""
    sign_on = configured()
    given = sign_on.grant_for(identity.groups)
    with transaction.atomic():
        accounts.take_turns()
        person = account_of(identity.subject)
        if given and not person:
            person = accounts.add_user(_free_name(identity.name), given.role, sign_on.issuer)
            person.issuer, person.subject = sign_on.issuer, identity.subject
            person.save(update_fields=["issuer", "subject"])
        if person and (person.is_active or person.lacks_group):
            _follow_groups(person, given)
    if not (given and person):
        raise Refused(NO_GROUP)
    if not person.is_active:
        raise Refused(Message("An admin has shut you out of this site."))
    return person


def _free_name(wanted: str) -> str:
    wanted = User.normalize_username(wanted)[:140].strip() or "?"
    names: Iterable[str] = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if not User.objects.named_like(name))


def _follow_groups(person: User, given: Grant | None) -> None:
    issuer, old = configured().issuer, Access.of(person)
    if person.lacks_group != (given is None):
        person.lacks_group, person.is_active = given is None, given is not None
        if given:
            said = Message("Let %(name)s back in, who is in a mapped group again.", name=person)
        else:
            accounts.end_credentials(person)
            said = Message("Shut out %(name)s, who is in no mapped group.", name=person)
        audit.record(audit.Event.RIGHTS, issuer, said)
    if given:
        new = access_for(given)
        person.role, person.sees_all_collections = new.role, new.collections is None
        person.collections.set(new.collections or [])
    person.save(update_fields=["lacks_group", "is_active", "role", "sees_all_collections"])
    _log_change(issuer, person, old)


@transaction.atomic
def connect(person: User, subject: str, by: User | None) -> None:
    """From now on the provider says what they may do, so the password, which would get round it, goes."""
    _afresh(person)
    if person.is_imported:
        raise Refused(Message("%(name)s only names imported work. Invite the person instead.", name=person))
    if not (0 < len(subject) <= 255 and subject.isprintable()):
        raise Refused("A subject has 1 to 255 printable characters.")
    if other := account_of(subject):
        raise Refused(Message("That sign-on belongs to the account %(name)s already.", name=other))
    if person.is_connected:
        raise Refused(Message("%(name)s is connected to another sign-on already.", name=person))
    person.issuer, person.subject = configured().issuer, subject
    person.set_unusable_password()  # which also ends their sessions
    person.save(update_fields=["issuer", "subject", "password"])
    said = Message(
        "Connected %(name)s to %(subject)s at %(issuer)s.", name=person, subject=subject, issuer=person.issuer
    )
    audit.record(audit.Event.RIGHTS, by, said)


@transaction.atomic
def connect_oneself(person: User, identity: Identity) -> User:
    connect(person, identity.subject, person)
    was_admin, person = person.role == Role.ADMIN, admit(identity)
    if was_admin and not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        raise Refused(
            Message("You are the only admin, and your groups would not make you one. Nothing was changed.")
        )
    return person


@transaction.atomic
def disconnect(person: User, by: User | None) -> None:
    """They keep their role and their work, and need a sign-in link."""
    if by:
        by.require(Permission.ADMINISTER)
    _afresh(person)
    if person.subject:
        said = Message("Disconnected %(name)s from %(issuer)s.", name=person, issuer=person.issuer)
        audit.record(audit.Event.RIGHTS, by, said)
        person.issuer, person.subject, person.lacks_group = "", "", False
        person.save(update_fields=["issuer", "subject", "lacks_group"])
        accounts.end_credentials(person)
