from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.queries import collections_of, find_collection
from curatorium.core.statistics import Estimate
from curatorium.review.team.documents import as_json
from curatorium.review.team.report import report
from curatorium.review.team.tally import Figures
from curatorium.site import commands


class Command(commands.Command):
    help = "Show who has decided what, how fast and how well."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection", help="all of them, unless given")

    def run(self, **options: Any) -> commands.Outcome:
        name = options["collection"]
        found = report(None, collections_of(None) if name is None else [find_collection(None, name)])
        assert found.agreement
        lines = []
        for person in found.people:
            lines.append(f"{person.user.username}: {_text(person.figures)}")
            lines += [f"  {part}: {_text(figures)}" for part, figures in person.parts]
        for label, one in [("Everyone", found.agreement), *((f"  {p}", one) for p, one in found.parts)]:
            alpha = "" if one.alpha is None else f", Krippendorff's alpha {one.alpha:.2f}"
            lines += [f"{label}: agreement {_range(one.share)}{alpha}"] if one.share.n else []
        return commands.Outcome(as_json(found), "\n".join(lines) or "No decision counts here yet.")


def _range(figure: Estimate, form: str = ".0%") -> str:
    return f"{figure.value:{form}} ({figure.low:{form}}–{figure.high:{form}}, n = {figure.n:,})"


def _text(figures: Figures) -> str:
    said = []
    for name, one in vars(figures).items():
        if isinstance(one, int):
            said += [f"{name.replace('_', ' ')} {one:,}"] if one else []
        elif one.n:
            said.append(f"{name} {_range(one, '.1f' if one is figures.seconds else '.0%')}")
    return ", ".join(said)
