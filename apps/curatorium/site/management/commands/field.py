from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.own_fields import KINDS, add_field, change_field, described
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.site import commands

_PARTS = ("label", "kind", "guidance", "question", "retired", "vocabularies")


class Command(commands.Command):
    help = "List the fields, or add, change or retire one of the museum's own."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("action", choices=["list", "add", "change"])
        add("name", nargs="?", help="as exports and the API give it, such as local_name")
        add("--label", metavar="TEXT", help="what pages call it")
        add("--kind", choices=[kind.value for kind in KINDS], help="how its values are read and judged")
        add("--guidance", metavar="TEXT", help="for reviewers")
        add("--question", metavar="TEXT", help="for the model; made from the label if left out")
        add("--vocabulary", dest="vocabularies", action="append", help='may be repeated; "" for none')
        add("--retired", action=BooleanOptionalAction, help="neither shown nor proposed; its values are kept")

    def run(self, **options: Any) -> commands.Outcome:
        action, name = options["action"], options["name"]
        given = {part: options[part] for part in _PARTS if options[part] is not None}
        if action == "list":
            if name or given:
                raise Refused("The form is: field list.")
            return commands.Outcome(found := described(), "\n".join(map(_line, found)))
        if action == "add" and not (name and given.keys() >= {"label", "kind"}):
            raise Refused(f"The form is: field add NAME --label TEXT --kind {'|'.join(KINDS)}.")
        if not (name and given):
            raise Refused("The form is: field change NAME, with the options that are to change.")
        if "vocabularies" in given:
            given["vocabularies"] = list(filter(None, given["vocabularies"]))
        job = (add_field if action == "add" else change_field)(None, name := name.strip(), **given)
        if job:
            wait_for(job, "Reading earlier imports")
        (field,), filled = described([name]), job.succeeded if job else 0
        stopped = commands.why_stopped(job) if job else ""
        said = [_line(field), f"Objects filled from earlier imports: {filled:,}." * bool(filled), stopped]
        return commands.Outcome(field | {"filled": filled}, "\n".join(filter(None, said)), bool(stopped))


def _line(field: dict[str, Any]) -> str:
    state = "retired" if field["retired"] else "on" if field["in_use"] else "off"
    whose = "built in" if field["built_in"] else "own"
    return f"{field['name']:<21}{field['kind']:<9}{whose:<10}{state:<9}{field['label']}"
