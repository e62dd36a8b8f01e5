from collections.abc import Iterable

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.fields import EXTRA_FIELDS_OPTION, FIELDS
from curatorium.catalog.models import Collection, Note, Object
from curatorium.core.errors import Refused
from curatorium.core.options import set_option
from curatorium.terms.text import storable

LONGEST_NOTE = 10_000


def check_collection_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > 200 or not " ".join(name.split()).replace("\u200c", "").isprintable():
        raise Refused("A collection's name needs 1 to 200 printable characters.")
    return name


def ensure_collection(name: str) -> Collection:
    return Collection.objects.get_or_create(name=check_collection_name(name))[0]


def comment(user: User, obj: Object, text: str) -> None:
    user.require(May.ANNOTATE)
    text = _note_text(text, "A comment")
    last = obj.notes.order_by("pk").last()
    if not (last and last.user_id == user.pk and last.text == text):  # a form sent twice
        Note.objects.create(object=obj, user=user, kind=Note.Kind.COMMENT, text=text)


@transaction.atomic
def withhold(user: User, obj: Object, reason: str) -> None:
    """Keep the object from every model and export, from now on."""
    user.require(May.REVIEW)
    reason = _note_text(reason, "The reason for withholding")
    if Object.objects.filter(pk=obj.pk, withheld=False).update(withheld=True, withheld_reason=reason):
        Note.objects.create(object=obj, user=user, kind=Note.Kind.WITHHELD, text=reason)


@transaction.atomic
def release(user: User, obj: Object) -> None:
    user.require(May.REVIEW)
    if Object.objects.filter(pk=obj.pk, withheld=True).update(withheld=False, withheld_reason=""):
        Note.objects.create(object=obj, user=user, kind=Note.Kind.RELEASED)


def _note_text(text: str, what: str) -> str:
    if not 0 < len(text := storable(text).strip()) <= LONGEST_NOTE:
        raise Refused(f"{what} needs 1 to {LONGEST_NOTE:,} characters.")
    return text


def switch_on_fields(user: User, names: Iterable[str]) -> None:
    """Use these extra fields, and no others. The values of one that is switched off are kept."""
    user.require(May.ADMINISTER)
    wanted = set(names)
    set_option(EXTRA_FIELDS_OPTION, [name for name in FIELDS if name in wanted])


@transaction.atomic
def open_collections(by: User, person: User, collections: Iterable[Collection] | None) -> None:
    """None opens every collection, those to come too."""
    by.require(May.ADMINISTER)
    person.sees_all_collections = collections is None
    person.save(update_fields=["sees_all_collections"])
    person.collections.set(collections or [])
