from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.jobs.waiting import wait_for
from curatorium.learning.lessons.actions import start_reflection
from curatorium.learning.lessons.corrections import catch_up
from curatorium.learning.lessons.queries import lesson_statuses
from curatorium.site import commands


class Command(commands.Command):
    help = "List the house rules drawn from corrections."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--reflect", action="store_true", help="first have the judge's model look for more"
        )

    def run(self, **options: Any) -> commands.Outcome:
        catch_up()
        warnings = []
        if options["reflect"]:
            job = start_reflection(None)
            wait_for(job, "Reflecting")
            warnings = [stopped] if (stopped := commands.why_stopped(job)) else []
        rows = [
            {
                "id": one.lesson.pk,
                "field": one.lesson.field,
                "says": str(one.lesson),
                "state": one.state.value,
                "origin": one.lesson.origin,
                "corrections": len(one.corrections),
                "against": len(one.against),
            }
            for one in lesson_statuses(None)
        ]
        line = "{id:>4}  {state:12} {field:10} {says} ({corrections} for, {against} against)"
        lines = [line.format(**row) for row in rows] or ["No lessons yet."]
        return commands.Outcome(
            {"lessons": rows, "warnings": warnings}, "\n".join(lines + warnings), bool(warnings)
        )
