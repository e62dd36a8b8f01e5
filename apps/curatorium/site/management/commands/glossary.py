from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.glossaries import actions
from curatorium.catalog.glossaries.models import Glossary
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.jobs.waiting import wait_for
from curatorium.review.contentious.queries import pairs_for, tallies, values_for
from curatorium.site import commands

_NAMES = {"add": "NAME FILE", "list": "", "remove": "NAME", "check": ""}


class Command(commands.Command):
    help = "Load, list or remove glossaries of contentious terms, or check the catalogue against them again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=list(_NAMES))
        parser.add_argument("names", nargs="*", metavar="NAME")
        parser.add_argument("--language", action="append", default=[], help="load only its terms; repeatable")

    def run(self, **options: Any) -> commands.Outcome:
        action, names = options["action"], options["names"]
        if len(names) != len(_NAMES[action].split()) or (options["language"] and action != "add"):
            raise Refused(f"The form is: glossary {action} {_NAMES[action]}".strip() + ".")
        if action == "list":
            found = [{"name": one.name, "terms": len(one.terms)} for one in Glossary.objects.all()]
            lines = ["{terms:>8,} terms  {name}".format(**one) for one in found]
            return commands.Outcome(found, "\n".join(lines) or "There are no glossaries yet.")
        if action == "add":
            glossary, job = actions.add_glossary(None, names[0], Path(names[1]), options["language"])
            count = len(glossary.terms)
            return _checked(job, f"Terms in “{glossary}”: {count:,}.", name=glossary.name, terms=count)
        if action == "remove":
            glossary = actions.find_glossary(names[0])
            return _checked(
                actions.remove_glossary(None, glossary), f"“{glossary}” is removed.", name=glossary.name
            )
        return _checked(actions.check_again(None), "")


def _checked(job: Job, said: str, **data: object) -> commands.Outcome:
    wait_for(job, "Checking")
    objects = values_for(None).values("object").distinct().count()
    pairs = pairs_for(None).values("pair").distinct().count()
    found = [
        {"term": one.term.wording, "objects": one.objects, "pairs": one.pairs}
        for one in tallies(None)
        if one.objects or one.pairs
    ]
    stopped = commands.why_stopped(job)
    lines = [f"{said} Objects that wait for a person: {objects:,}. Pairs: {pairs:,}. {stopped}".strip()]
    lines += ["{objects:>10,} objects {pairs:>10,} pairs  {term}".format(**one) for one in found[:20]]
    data |= {"objects": objects, "pairs": pairs, "found": found}
    return commands.Outcome(data, "\n".join(lines), bool(stopped))
