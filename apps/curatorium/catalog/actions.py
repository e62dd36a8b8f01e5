from collections.abc import Iterable

from django.db import transaction

from curatorium.catalog import withholding
from curatorium.catalog.fields import BUILT_IN
from curatorium.catalog.models import Collection, Note, Object
from curatorium.catalog.queries import EXTRA_FIELDS_OPTION, objects_of, open_to, reread_fields
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.options import set_option
from curatorium.core.translation import Message
from curatorium.terms.text import storable

LONGEST_NOTE = 10_000


def check_collection_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > 200 or not " ".join(name.split()).replace("\u200c", "").isprintable():
        raise Refused("A collection's name needs 1 to 200 printable characters.")
    return name


def ensure_collection(name: str) -> Collection:
    """The one of this name in any letter case, or else a new one."""
    if found := Collection.objects.named(name := check_collection_name(name)):
        return found
    if alike := Collection.objects.named_like(name):
        raise Refused(f"“{name}” could be “{alike[0]}” or “{alike[1]}”. Spell it exactly.")
    return Collection.objects.get_or_create(name=name)[0]


def comment(user: User, obj: Object, text: str) -> None:
    user.require(Permission.ANNOTATE)
    text = _note_text(text, "A comment")
    last = obj.notes.order_by("pk").last()
    if not (last and last.user_id == user.pk and last.text == text):  # a form sent twice
        Note.objects.create(object=obj, user=user, kind=Note.Kind.COMMENT, text=text)


@transaction.atomic
def withhold(user: User, obj: Object, reason: str) -> int:
    """Returns how many other objects show its photographs, and so are withheld with it."""
    user.require(Permission.REVIEW)
    reason = _note_text(reason, "The reason for withholding")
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
def release(user: User, obj: Object) -> str:
    """Release it in spite of its present labels. Returns why it stays withheld all the same, if it does."""
    user.require(Permission.REVIEW)
    obj = Object.objects.select_for_update(no_key=True).get(pk=obj.pk)
    if not obj.withheld:
        return ""
    was_its_own = obj.withheld_cause != Object.Cause.PHOTOGRAPH
    withholding.lift(obj, objects_of(user))
    if not (others := withholding.withheld_for(obj)) or was_its_own:
        Note.objects.create(object=obj, user=user, kind=Note.Kind.RELEASED)
        audit.record(
            audit.Event.WITHHOLDING,
            user,
            Message("Released %(id)s in “%(collection)s”.", id=obj.external_id, collection=obj.collection),
        )
    if not others:
        return ""
    names = [f"“{other}” in “{other.collection}”" for other in open_to(user, others)[:5]]
    which = ", ".join(names) or "an object in a collection that is closed to you"
    return f"It stays withheld while another with the same photograph is: {which}."


def _note_text(text: str, what: str) -> str:
    if not 0 < len(text := storable(text).strip()) <= LONGEST_NOTE:
        raise Refused(f"{what} needs 1 to {LONGEST_NOTE:,} characters.")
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
