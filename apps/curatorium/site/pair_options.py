"""What the `import` and `propose` commands need for questions and answers."""

from typing import Any

from django.core.management.base import CommandParser

from curatorium.imports.culturalground.plans import Choice


def add_choice(parser: CommandParser, title: str) -> Any:
    group = parser.add_argument_group(title)
    group.add_argument("--country", action="append", default=[], help="several with commas, or repeated")
    group.add_argument("--language", action="append", default=[], help="likewise; a code or a name")
    return group


def choice_in(options: dict[str, Any]) -> Choice:
    return Choice.typed(options["country"], options["language"], options["limit"])
