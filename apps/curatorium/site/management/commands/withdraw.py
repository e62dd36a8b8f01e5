from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.jobs.waiting import wait_for
from curatorium.imports.actions import start_withdrawal
from curatorium.imports.models import Import, Problem
from curatorium.site import commands

REASONS_PRINTED = 30


class Command(commands.Command):
    help = "Withdraw a mistaken import. What people have worked on since is kept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", metavar="IMPORT", help="its number, which `import` prints")

    def run(self, **options: Any) -> commands.Outcome:
        record = _find(options["number"])
        job = start_withdrawal(record, None, here=True)
        wait_for(job, "Withdrawing", here=True)
        record.refresh_from_db()
        counts = {"removed": record.removed, "restored": record.restored, "kept": record.kept}
        reasons = list(map(str, record.problems.filter(kind=Problem.Kind.KEPT)))
        lines = [f"Import {record.pk}: {', '.join(f'{n:,} {name}' for name, n in counts.items())}."]
        lines += reasons[:REASONS_PRINTED]
        if len(reasons) > REASONS_PRINTED:
            lines.append(f"There are {len(reasons) - REASONS_PRINTED:,} more: --json gives them all.")
        if stopped := commands.why_stopped(job):
            lines.append(f"The withdrawal stopped early. {stopped}")
        return commands.Outcome({**counts, "reasons": reasons}, "\n".join(lines), bool(stopped))


def _find(number: str) -> Import:
    imports = Import.objects.select_related("source", "collection", "job", "fetching")
    if found := imports.filter(pk=as_id(number) or 0).first():
        return found
    latest = [f"{one.pk} ({one} into “{one.collection}”)" for one in imports.order_by("-pk")[:10]]
    raise Refused(f"There is no import “{number}”. The latest are: {', '.join(latest) or 'none yet'}.")
