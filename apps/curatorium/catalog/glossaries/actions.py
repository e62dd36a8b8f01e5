"""Loading and removing glossaries. Each change starts a job that checks the catalogue against them."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.glossaries.finder import EVERYWHERE, PAIRS, Term
from curatorium.catalog.glossaries.models import ClaimOccurrence, Glossary, PairOccurrence
from curatorium.catalog.glossaries.occurrences import CHECK_JOB
from curatorium.catalog.glossaries.queries import current_finder, terms_of
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User, folded_name
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.terms.languages import base_language, language_code
from curatorium.terms.text import storable


def add_glossary(
    by: User | None, name: str, path: Path, languages: Collection[str] = ()
) -> tuple[Glossary, Job]:
    """Under a name that is in use, it is a new edition. With `languages`, terms in others are left out."""
    from curatorium.catalog.glossaries.readers import read_glossary  # rdflib is slow to import

    _check(by)
    if not 0 < len(name := " ".join(storable(name).split())) <= 100:
        raise Refused(Message("A glossary's name needs 1 to 100 characters."))
    terms, credit = read_glossary(path)
    wanted = {base_language(language_code(one) or one) for one in languages}
    held = {base_language(one.language) for one in terms} - {""}
    if missing := sorted(wanted - held if held else ()):
        known = ", ".join(sorted(held))
        raise Refused(
            Message(
                "The file has no terms in “%(text)s”, only in: %(known)s.", text=missing[0][:40], known=known
            )
        )
    kept = [one for one in terms if not (wanted and one.language) or base_language(one.language) in wanted]
    contents = {
        "source": storable(path.name),
        "credit": credit,
        "terms": [*map(asdict, kept)],
        "added_by": by,
    }
    with transaction.atomic():
        earlier = _named(name)
        glossary, _ = Glossary.objects.update_or_create(contents, name=earlier.name if earlier else name)
        return glossary, check_again(by)


def add_uploaded(
    by: User, name: str, upload: UploadedFile, languages: Collection[str]
) -> tuple[Glossary, Job]:
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(storable(upload.name or "")).name[-60:].lstrip(".") or "glossary")
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        return add_glossary(by, name, path, languages)


def _named(name: str) -> Glossary | None:
    return next((one for one in Glossary.objects.all() if folded_name(one.name) == folded_name(name)), None)


def find_glossary(name: str) -> Glossary:
    if found := _named(name.strip()):
        return found
    raise Refused(Message("There is no glossary called “%(name)s”.", name=storable(name)[:100]))


@transaction.atomic
def remove_glossary(by: User | None, glossary: Glossary) -> Job:
    """What people have kept stays kept, should it be loaded again."""
    _check(by)
    audit.record(audit.Event.DELETION, by, Message("Removed the glossary “%(name)s”.", name=glossary.name))
    glossary.delete()
    return check_again(by)


@transaction.atomic
def set_exceptions(by: User | None, wording: str, not_in: Collection[str]) -> Job:
    """Flag a term everywhere but in these: fields, PAIRS, or EVERYWHERE."""
    _check(by)
    if unknown := sorted(set(not_in) - {*FIELDS, PAIRS, EVERYWHERE}):
        raise Refused(Message("There is no field “%(name)s”.", name=storable(unknown[0])[:60]))
    key = Term(wording).key
    glossaries = Glossary.objects.select_for_update()
    if not (holding := [one for one in glossaries if any(term.key == key for term in terms_of(one))]):
        raise Refused(Message("No glossary has the term “%(term)s”.", term=storable(wording)[:100]))
    for glossary in holding:
        glossary.exceptions[key] = sorted(set(not_in))
        glossary.save()
    return check_again(by)


@transaction.atomic
def check_again(by: User | None) -> Job:
    """Terms that have gone leave the queue at once. The job finds the rest."""
    _check(by)
    finder = current_finder(fresh=True)
    for model in (ClaimOccurrence, PairOccurrence):
        found = set(model.objects.values_list("term", flat=True).distinct())
        for key in found - (finder.by_key.keys() if finder else set()):
            model.objects.filter(term=key).delete()
    for earlier in Job.objects.filter(kind=CHECK_JOB, state=Job.State.RUNNING):
        stop(earlier, Job.State.CANCELLED)
    return start_job(CHECK_JOB, Queue.FILES, {}, by)


def latest_check() -> Job | None:
    return Job.objects.filter(kind=CHECK_JOB).order_by("pk").last()


def _check(by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)
