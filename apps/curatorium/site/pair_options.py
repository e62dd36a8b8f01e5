"""What the `import` and `propose` commands need for questions and answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.errors import Refused
from curatorium.imports import actions
from curatorium.imports.culturalground import hub, images, importing
from curatorium.imports.culturalground.plans import Choice, Plan
from curatorium.imports.culturalground.recognising import recognise
from curatorium.imports.material import Material, unpacked
from curatorium.imports.models import Import
from curatorium.site import commands


@dataclass(frozen=True)
class Pairs:
    plan: Plan
    name: str
    notes: list[str]


def add_choice(parser: CommandParser, title: str) -> Any:
    group = parser.add_argument_group(title)
    group.add_argument("--country", action="append", default=[], help="several with commas, or repeated")
    group.add_argument("--language", action="append", default=[], help="likewise; a code or a name")
    return group


def choice_in(options: dict[str, Any]) -> Choice:
    return Choice.typed(options["country"], options["language"], options["limit"])


def add_import_arguments(parser: CommandParser) -> None:
    group = add_choice(parser, "questions and answers")
    group.add_argument("--limit", type=commands.positive, help="take only the first N")
    group.add_argument("--no-images", action="store_true", help="leave the Hub's archives of images there")


def default_collection(path: str) -> str:
    if not path.startswith("hf:"):
        raise Refused("Give a --collection.")
    return hub.Address.read(path).name


@contextmanager
def pairs_in(options: dict[str, Any]) -> Iterator[Pairs | None]:
    """None where the path holds ordinary records."""
    written, choice, path = str(options["path"]), choice_in(options), Path(options["path"])
    if written.startswith("hf:"):
        with_images = not (options["no_images"] or options["dry_run"])
        plan, notes = hub.plan_from_hub(hub.Address.read(written), choice, options["images"], with_images)
        yield Pairs(plan, written, notes)
    elif found := recognise(path, options["images"], choice):
        yield Pairs(found, path.resolve().name, [])
    elif images.holds_packed_pairs(path):
        with unpacked(Material(path)) as opened:
            found = recognise(opened.path, options["images"], choice)
            yield Pairs(found, path.name, []) if found else None
    elif path.exists() and (choice.countries or choice.languages):
        raise Refused(
            f"--country and --language choose among questions and answers, and {path.name} has none."
        )
    else:
        yield None


def start_or_resume(pairs: Pairs, collection: str) -> tuple[Import, list[str]]:
    if earlier := importing.interrupted(pairs.plan, collection):
        actions.resume_import(earlier, None, here=True)
        return earlier, [f"Import {earlier.pk} was resumed after {earlier.job.done:,} records.", *pairs.notes]
    return importing.start_pair_import(pairs.plan, pairs.name, collection, None, here=True), pairs.notes
