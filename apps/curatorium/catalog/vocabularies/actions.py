"""Adding a vocabulary, giving it a new edition, and removing it."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.files import File
from django.db import IntegrityError, transaction

from curatorium.catalog.fields import FIELDS, proposed_fields
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.catalog.vocabularies.queries import find_vocabulary
from curatorium.catalog.vocabularies.readers.columns import known_language
from curatorium.catalog.vocabularies.readers.formats import FILE_BYTES, too_large
from curatorium.catalog.vocabularies.readers.reading import tidy
from curatorium.catalog.vocabularies.services import OFFERED
from curatorium.core import storage
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message

LOAD, REMOVE = "load_vocabulary", "remove_vocabulary"
Source = str | Path | File  # an address or one of `OFFERED`, a file of this machine, or an upload


class Controls(JobControls[Vocabulary]):
    permission = Permission.ADMINISTER


def _require_admin(by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)


def checked_fields(names: Sequence[str]) -> list[str]:
    """Each may be given by its label."""
    known = proposed_fields()
    by_label = {text.casefold(): name for name in known for text in (str(FIELDS[name].label), name)}
    if unknown := [name for name in names or [""] if name.casefold() not in by_label]:
        raise Refused(
            Message(
                "“%(field)s” is not a field that takes a vocabulary. The fields are: %(fields)s.",
                field=tidy(unknown[0])[:100],
                fields=", ".join(known),
            )
        )
    return list(dict.fromkeys(by_label[name.casefold()] for name in names))


@transaction.atomic
def add_vocabulary(
    by: User | None, name: str, fields: Sequence[str], source: Source, language: str = "", type: str = ""
) -> Vocabulary:
    """It is in use once its job is done."""
    _require_admin(by)
    if not 0 < len(name := tidy(name)) <= 100:
        raise Refused(Message("A vocabulary needs a name of 1 to 100 characters."))
    try:
        if find_vocabulary(name):
            raise IntegrityError
        vocabulary = Vocabulary.objects.create(name=name, fields=checked_fields(fields), added_by=by)
    except IntegrityError:
        raise Refused(Message("There is already a vocabulary called “%(name)s”.", name=name)) from None
    return load_edition(by, vocabulary, source, language, type)


@transaction.atomic
def set_fields(by: User | None, vocabulary: Vocabulary, fields: Sequence[str]) -> None:
    _require_admin(by)
    vocabulary.fields = checked_fields(fields)
    vocabulary.save(update_fields=["fields"])


@transaction.atomic
def load_edition(
    by: User | None, vocabulary: Vocabulary, source: Source, language: str = "", type: str = ""
) -> Vocabulary:
    """`language` is that of the wording which the catalogue takes. `type` narrows a service's answers."""
    _require_admin(by)
    if language and not known_language(language):
        raise Refused(
            Message(
                "“%(language)s” is not a language. Write a code, such as en.", language=tidy(language)[:40]
            )
        )
    if (earlier := _locked(vocabulary).job) and earlier.kind == REMOVE:
        raise Stale(Message("“%(name)s” is being removed.", name=vocabulary))
    # A command's job that shows as running may have been killed, and must not stand in the way of the next.
    if earlier and earlier.is_running and by:
        raise Stale(Message("An edition of “%(name)s” is still loading.", name=vocabulary))
    params = {
        "vocabulary": vocabulary.pk,
        "language": language and known_language(language),
        "type": tidy(type),
    }
    params |= _located(source, by)
    _abandon(earlier)
    vocabulary.job = start_job(LOAD, Queue.FILES, params, by, here=by is None)
    vocabulary.save(update_fields=["job"])
    return vocabulary


def _located(source: Source, by: User | None) -> dict[str, Any]:
    if isinstance(source, Path):
        if not source.is_file():
            raise Refused(f"There is no file “{tidy(str(source))}”.")
        return {
            "source": tidy(source.name),
            "path": str(source.resolve()).encode(errors="surrogateescape").hex(),
        }
    if isinstance(source, File):
        if source.size > FILE_BYTES:
            raise too_large()
        path = storage.stored_path("vocabularies", uuid.uuid4().hex)
        with storage.appearing_whole(path) as partial, partial.open("wb") as file:
            file.writelines(source.chunks())
        storage.share(path)
        return {"source": tidy(source.name or ""), "upload": storage.stored_name(path)}
    if offer := OFFERED.get(source):
        return {"source": offer.address, "type": offer.type}
    try:
        address = urlsplit(source := tidy(source))
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise Refused(Message("An address must start with http:// or https://."))
    # Whoever runs a command has this machine's network anyway. In a browser, a private host must be allowed.
    return {"source": source, "allowed": [] if by else [address.netloc.rpartition("@")[2]]}


def _locked(vocabulary: Vocabulary) -> Vocabulary:
    try:
        vocabulary.refresh_from_db(from_queryset=Vocabulary.objects.select_for_update())
    except Vocabulary.DoesNotExist:
        raise Stale(Message("“%(name)s” is being removed.", name=vocabulary)) from None
    return vocabulary


def _abandon(job: Job | None) -> None:
    if job:
        stop(job, Job.State.CANCELLED)
        transaction.on_commit(lambda: remove_upload(job))


def remove_upload(job: Job) -> None:
    if name := job.params.get("upload"):
        storage.remove(storage.stored_path(name))


@transaction.atomic
def remove_vocabulary(by: User | None, vocabulary: Vocabulary) -> Job:
    """It is out of use at once. The catalogue keeps its wordings and their identifiers."""
    _require_admin(by)
    _abandon(_locked(vocabulary).job)
    if vocabulary.edition:
        audit.record(audit.Event.DELETION, by, Message("Removed the vocabulary “%(name)s”.", name=vocabulary))
    vocabulary.job = job = start_job(REMOVE, Queue.FILES, {"vocabulary": vocabulary.pk}, by, here=by is None)
    vocabulary.edition = 0
    vocabulary.save(update_fields=["job", "edition"])
    return job
