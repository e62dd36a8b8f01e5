"""Adding, changing and retiring a museum's own fields. A user of None is the command line."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction

from curatorium.catalog.fields import BUILT_IN, FIELDS, RESERVED, Definition, FieldKind, name_key
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import OWN_FIELDS_OPTION, reread_fields, shown_fields
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.models import Option
from curatorium.core.translation import Message
from curatorium.terms.text import storable

FILL_JOB = "fill field"
KINDS = {
    FieldKind.TERM: Message("Terms, such as object types or subjects"),
    FieldKind.TEXT: Message("Free text, such as a local name"),
    FieldKind.NAME: Message("People or firms"),
    FieldKind.PLACE: Message("Places"),
    FieldKind.DATE: Message("Dates"),
}
MOST_FIELDS, LONGEST_LABEL, LONGEST_QUESTION, LONGEST_GUIDANCE = 50, 60, 500, 2000
_NAME = re.compile("[a-z][a-z0-9_-]{0,19}")  # a claim's column takes 20 characters
# An import knows the column that goes with a field by these endings.
_DETAIL = re.compile("(.+)_(?:authority|uri|qualifier|suffix|role|forename|statement|caption|parts)")


@transaction.atomic
def add_field(
    by: User | None, name: str, label: str, kind: str, vocabularies: Sequence[str] = (), **more: Any
) -> Job | None:
    """`more` are the other parts of a Definition. Returns the job that fills it from earlier imports."""
    stored = _locked(by)
    if len(stored.value) >= MOST_FIELDS:
        raise Refused(Message("A site can have %(count)s fields of its own at most.", count=MOST_FIELDS))
    new = _checked(Definition(_free_name(name), label, kind, **more))
    _save(stored, [*stored.value, asdict(new)])
    _use_vocabularies(new.name, vocabularies)
    return _fill(by, new.name)


@transaction.atomic
def change_field(
    by: User | None, name: str, vocabularies: Sequence[str] | None = None, **changes: Any
) -> Job | None:
    """Its name never changes, since claims, runs and exports hold it."""
    stored, old = _locked(by), definition_of(name)
    new = _checked(replace(old, **changes))
    if new.kind != old.kind and Claim.objects.filter(field=name).exists():
        why = Message("“%(field)s” has values, which were read by its kind, so that stays.", field=old.label)
        raise Refused(why)
    _save(stored, [asdict(new) if one["name"] == name else one for one in stored.value])
    if vocabularies is not None:
        _use_vocabularies(name, vocabularies)
    last = Job.objects.filter(kind=FILL_JOB, params__field=name).order_by("pk").last()
    was_stopped = last and last.state not in (Job.State.DONE, Job.State.RUNNING)
    return _fill(by, name) if was_stopped or name_key(new.label) != name_key(old.label) else None


def definition_of(name: str) -> Definition:
    if name in BUILT_IN:
        raise Refused(Message("“%(name)s” is built in, and cannot be changed.", name=name))
    if not (name in FIELDS and (found := FIELDS[name].own)):
        raise Refused(Message("There is no field “%(name)s”.", name=storable(name)[:60]))
    return found


def _locked(by: User | None) -> Option:
    if by:
        by.require(Permission.ADMINISTER)
    stored, _ = Option.objects.select_for_update().get_or_create({"value": []}, key=OWN_FIELDS_OPTION)
    reread_fields()
    return stored


def _save(stored: Option, definitions: list[dict[str, Any]]) -> None:
    stored.value = definitions
    stored.save()
    reread_fields()


def _fill(by: User | None, name: str) -> Job | None:
    return start_job(FILL_JOB, Queue.FILES, {"field": name}, by) if Object.objects.exists() else None


def _free_name(name: str) -> str:
    if not _NAME.fullmatch(name := storable(name).strip()):
        raise Refused(
            Message(
                "“%(name)s” cannot be a field's name. Use up to 20 of a to z, digits, “_” and “-”, "
                "beginning with a letter, as in local_name.",
                name=name[:60],
            )
        )
    if name in FIELDS:
        raise Refused(Message("There is already a field called “%(name)s”.", name=name))
    details = {one: found[1] for one in (name, *FIELDS) if (found := _DETAIL.fullmatch(one))}
    is_detail = details.get(name, "") in FIELDS or name in details.values()
    if is_detail or name_key(name) in map(name_key, RESERVED):
        raise Refused(
            Message(
                "“%(name)s” already means something in imports, exports or addresses. "
                "Choose another name. The label may stay as it is.",
                name=name,
            )
        )
    return name


def _checked(given: Definition) -> Definition:
    label, question = (" ".join(storable(text).split()) for text in (given.label, given.question))
    guidance = storable(given.guidance).replace("\r\n", "\n").strip()
    if not name_key(label) or len(label) > LONGEST_LABEL:
        raise Refused(Message("A field's label needs a word, and %(count)s characters at most.", count=60))
    if given.kind not in KINDS:
        raise Refused(Message("A field's kind is one of: %(kinds)s.", kinds=", ".join(KINDS)))
    if len(question) > LONGEST_QUESTION:
        raise Refused(Message("The question takes %(count)s characters at most.", count=LONGEST_QUESTION))
    if len(guidance) > LONGEST_GUIDANCE:
        raise Refused(Message("The guidance takes %(count)s characters at most.", count=LONGEST_GUIDANCE))
    for other in (one for one in FIELDS.values() if one.name != given.name):
        if same := [text for text in (given.name, label) if name_key(text) in other.keys]:
            raise Refused(
                Message(
                    "“%(text)s” is taken by the field “%(field)s”, and a column could not tell them apart.",
                    text=same[0],
                    field=other.label,
                )
            )
    return replace(given, label=label, kind=str(given.kind), question=question, guidance=guidance)


def _use_vocabularies(name: str, wanted: Sequence[str]) -> None:
    every = list(Vocabulary.objects.select_for_update())
    if unknown := [one for one in wanted if one not in map(str, every)]:
        raise Refused(Message("There is no vocabulary called “%(name)s”.", name=storable(unknown[0])[:100]))
    for vocabulary in every:
        if (name in vocabulary.fields) != (is_wanted := vocabulary.name in wanted):
            vocabulary.fields = [one for one in vocabulary.fields if one != name] + [name] * is_wanted
            vocabulary.save(update_fields=["fields"])


def described(fields: Sequence[str] = ()) -> list[dict[str, Any]]:
    """These fields, or all, as the command and the API give them."""
    vocabularies = list(Vocabulary.objects.only("name", "fields"))
    return [
        {
            "name": field.name,
            "label": field.label,
            "kind": field.kind.value,
            "built_in": not field.own,
            "in_use": field in shown_fields(),
            "retired": bool(field.own and field.own.retired),
            "guidance": field.guidance,
            "question": field.prompt.question,
            "vocabularies": [one.name for one in vocabularies if field.name in one.fields],
        }
        for field in map(FIELDS.__getitem__, fields or FIELDS)
    ]
