from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction

from curatorium.catalog import holds, withholding
from curatorium.catalog.fields import BUILT_IN
from curatorium.catalog.models import Collection, Community, Note, Object
from curatorium.catalog.queries import (
    EXTRA_FIELDS_OPTION,
    communities_of,
    community_of,
    objects_of,
    open_to,
    reread_fields,
)
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.core.errors import Refused
from curatorium.core.options import set_option
from curatorium.core.translation import Message, joined
from curatorium.terms.text import storable

LONGEST_NOTE = 10_000


def check_collection_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > 200 or not " ".join(name.split()).replace("\u200c", "").isprintable():
        raise Refused(Message("A collection's name needs 1 to 200 printable characters."))
    return name


def ensure_collection(name: str) -> Collection:
    """The one of this name in any letter case, or else a new one."""
    if found := Collection.objects.named(name := check_collection_name(name)):
        return found
    if alike := Collection.objects.named_like(name):
        raise Refused(
            Message(
                "“%(name)s” could be “%(one)s” or “%(other)s”. Spell it exactly.",
                name=name,
                one=alike[0],
                other=alike[1],
            )
        )
    return Collection.objects.get_or_create(name=name)[0]


def comment(user: User, obj: Object, text: str, community: Community | None = None) -> None:
    """With a `community`, it is between that and the curators, as a community reviewer's always is."""
    if user.role == Role.COMMUNITY:
        user.require(Permission.SUGGEST)
        if not (community := community_of(user)):
            raise PermissionDenied
    else:
        user.require(Permission.REVIEW if community else Permission.ANNOTATE)
    if community and community not in communities_of(obj):
        raise Refused(Message("This object is not open to that community."))
    text = _note_text(text, Message("A comment needs 1 to %(most)s characters.", most=LONGEST_NOTE))
    last = obj.notes.order_by("pk").last()
    if not (last and (last.user_id, last.text, last.community) == (user.pk, text, community)):  # sent twice
        Note.objects.create(object=obj, user=user, kind=Note.Kind.COMMENT, text=text, community=community)


@transaction.atomic
def withhold(user: User, obj: Object, reason: str) -> int:
    """Returns how many other objects show its photographs, and so are withheld with it."""
    user.require(Permission.REVIEW)
    reason = _note_text(
        reason, Message("The reason for withholding needs 1 to %(most)s characters.", most=LONGEST_NOTE)
    )
    not_yet = Object.objects.filter(pk=obj.pk).exclude(withheld=True, withheld_cause="")
    if not_yet.update(withheld=True, withheld_reason=reason, withheld_cause=""):
        Note.objects.create(object=obj, user=user, kind=Note.Kind.WITHHELD, text=reason)
        audit.record(
            audit.Event.WITHHOLDING,
            user,
            Message("Withheld %(id)s in “%(collection)s”.", id=obj.external_id, collection=obj.collection),
        )
    withholding.follow_objects([obj.pk])
    return open_to(user, withholding.sharing_with(obj)).count()


@transaction.atomic
def release(user: User, obj: Object, reason: str = "") -> str:
    """Lift whatever they may, labels included. Returns why it stays withheld all the same, if it does.

    A community lifts only its own holds. Nobody else does, but for an admin who gives it a `reason`.
    """
    user.require(Permission.WITHHOLD)
    obj = Object.objects.select_for_update(no_key=True).get(pk=obj.pk)
    if not obj.withheld:
        return ""
    if user.role == Role.COMMUNITY:
        return _release_for_community(user, obj)
    lifted = holds.lift(obj.holds.filter(withholding__community=None), user)
    if reason.strip():
        user.require(Permission.ADMINISTER)
        lifted += holds.lift(obj.holds.all(), user, holds.checked_reason(reason))
    withholding.lift(obj, objects_of(user))
    others = withholding.withheld_for(obj)
    was_its_own = obj.withheld_cause in ("", Object.Cause.LABEL)
    if is_noted := was_its_own or not (others or lifted):
        Note.objects.create(object=obj, user=user, kind=Note.Kind.RELEASED)
    if is_noted or lifted:
        said = Message("Released %(id)s in “%(collection)s”.", id=obj.external_id, collection=obj.collection)
        audit.record(audit.Event.WITHHOLDING, user, said)
    if hold := obj.holds.filter(lifted=None).first():
        return Message(
            "It stays withheld by “%(name)s”. Only that community or an admin can lift that.",
            name=hold.withholding.community,
        )
    if not others:
        return ""
    names = [
        Message("“%(object)s” in “%(collection)s”", object=other, collection=other.collection)
        for other in open_to(user, others)[:5]
    ]
    which = joined(names, ", ") or Message("an object in a collection that is closed to you")
    return Message("It stays withheld while another with the same photograph is: %(which)s.", which=which)


def _release_for_community(user: User, obj: Object) -> str:
    if holds.lift(holds.holds_on(obj, user), user):
        withholding.follow_holds([obj.pk])
        said = Message("Released %(id)s in “%(collection)s”.", id=obj.external_id, collection=obj.collection)
        audit.record(audit.Event.WITHHOLDING, user, said)
    if Object.objects.filter(pk=obj.pk, withheld=True).exists():
        return Message("Your community no longer withholds it. It stays withheld for another reason.")
    return ""


def _note_text(text: str, refusal: str) -> str:
    if not 0 < len(text := storable(text).strip()) <= LONGEST_NOTE:
        raise Refused(refusal)
    return text


def switch_on_fields(user: User, names: Iterable[str]) -> None:
    """Use these extra fields, and no others. The values of one that is switched off are kept."""
    user.require(Permission.ADMINISTER)
    wanted = set(names)
    set_option(EXTRA_FIELDS_OPTION, [name for name in BUILT_IN if name in wanted])
    reread_fields()


@transaction.atomic
def open_collections(by: User, person: User, collections: Iterable[Collection] | None) -> None:
    """None opens every collection, those to come too."""
    by.require(Permission.ADMINISTER)
    person.sees_all_collections = collections is None
    person.save(update_fields=["sees_all_collections"])
    person.collections.set(collections or [])
