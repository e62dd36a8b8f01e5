from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.vocabularies import actions
from curatorium.catalog.vocabularies.api import VocabularySerializer
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.catalog.vocabularies.queries import find_vocabulary
from curatorium.catalog.vocabularies.services import OFFERED
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.site import commands

_FORMS = {"list": "", "add": "NAME FILE_OR_URL", "remove": "NAME"}


class Command(commands.Command):
    help = "Add a vocabulary for a field, load its new edition, or list or remove them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=list(_FORMS))
        parser.add_argument("name", nargs="?", metavar="NAME", help="adding it again loads a new edition")
        parser.add_argument(
            "source",
            nargs="?",
            metavar="FILE_OR_URL",
            help=f"SKOS, CSV, XLSX, a reconciliation service, or one of: {', '.join(OFFERED)}",
        )
        parser.add_argument("--field", action="append", default=[], help="that it serves; may be repeated")
        parser.add_argument("--language", default="", help="of the wording that the catalogue takes")
        parser.add_argument("--type", default="", help="of the entities that a service is asked for")

    def run(self, **options: Any) -> commands.Outcome:
        action, given = (
            options["action"],
            [options[one] for one in ("name", "source") if options[one] is not None],
        )
        if len(given) != len(_FORMS[action].split()):
            raise Refused(f"The form is: vocabulary {action} {_FORMS[action]}".strip() + ".")
        if action == "list":
            listed = Vocabulary.objects.select_related("job")
            text = "\n".join(map(_line, listed)) or "There are no vocabularies yet."
            return commands.Outcome(VocabularySerializer(listed, many=True).data, text)
        vocabulary = find_vocabulary(options["name"])
        if action == "add":
            return _add(vocabulary, options)
        if vocabulary is None:
            known = ", ".join(f"“{one}”" for one in Vocabulary.objects.all()) or "none yet"
            raise Refused(
                f"There is no vocabulary called “{options['name']}”. The vocabularies are: {known}."
            )
        _remove(vocabulary)
        return commands.Outcome(
            {"removed": vocabulary.name}, f"“{vocabulary}” is removed. The catalogue keeps its links."
        )


def _line(vocabulary: Vocabulary) -> str:
    size = "a service" if vocabulary.service else f"{vocabulary.concept_count:,} concepts"
    state = f"{size}, edition {vocabulary.edition}" if vocabulary.edition else "not in use"
    return f"{vocabulary}, for {', '.join(vocabulary.fields)}: {state}."


def _remove(vocabulary: Vocabulary) -> None:
    wait_for(job := actions.remove_vocabulary(None, vocabulary), "Removing", here=True)
    if why := commands.why_stopped(job):
        raise Refused(why)


def _add(vocabulary: Vocabulary | None, options: dict[str, Any]) -> commands.Outcome:
    written, fields, details = options["source"], options["field"], (options["language"], options["type"])
    source = (
        written if "://" in written or (written in OFFERED and not Path(written).is_file()) else Path(written)
    )
    if vocabulary is None and not fields:
        raise Refused("Say which field it is for, with --field.")
    if vocabulary is None:
        vocabulary = actions.add_vocabulary(None, options["name"], fields, source, *details)
    else:
        fields = actions.checked_fields([*vocabulary.fields, *fields])
        actions.load_edition(None, vocabulary, source, *details)
    assert vocabulary.job
    wait_for(vocabulary.job, "Loading", here=True)
    why = commands.why_stopped(vocabulary.job)
    vocabulary.refresh_from_db()
    if why and not vocabulary.edition:
        _remove(vocabulary)
    if why:
        raise Refused(why)
    actions.set_fields(None, vocabulary, fields)
    counts = {name: vocabulary.report.get(name, 0) for name in ("added", "changed", "dropped")}
    data = {**VocabularySerializer(vocabulary).data, **counts}
    changes = "Added {added:,}, changed {changed:,}, dropped {dropped:,}.".format(**counts)
    lines = [
        _line(vocabulary),
        *[changes] * (vocabulary.edition > 1 and not vocabulary.service),
        *data["warnings"],
    ]
    return commands.Outcome(data, "\n".join(lines))
