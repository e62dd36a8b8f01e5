from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog import holds
from curatorium.catalog.models import Withholding
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.site import commands
from curatorium.site.selection_options import add_selection_options, selection_in


class Command(commands.Command):
    help = "Withhold a selection of objects from models and exports, or undo that."

    def add_arguments(self, parser: CommandParser) -> None:
        add_selection_options(parser)
        parser.add_argument("--reason", default="", help="required, as it is to undo a community's")
        parser.add_argument("--undo", type=commands.positive, metavar="NUMBER")
        parser.add_argument("--list", action="store_true", help="list the withholdings, with their numbers")

    def run(self, **options: Any) -> commands.Outcome:
        every = holds.with_standing(holds.withholdings_of(None)).order_by("pk")
        if options["list"]:
            return commands.Outcome([*map(_data, every)], "\n".join(map(_line, every)) or "There are none.")
        if number := options["undo"]:
            if any(options[name] for name in ("collection", "within", "id", "dry_run")):
                raise Refused("--undo takes a whole withholding back, so it takes no selection or --dry-run.")
            if not (made := every.filter(pk=number).first()):
                raise Refused(f"There is no withholding {number}. --list gives their numbers.")
            holds.undo_withholding(None, made, options["reason"])
        else:
            preview = selection_in(options)
            if options["dry_run"]:
                return commands.Outcome({"count": preview.count}, f"Objects selected: {preview.count:,}.")
            made = holds.withhold_all(None, preview.objects, options["reason"], preview.description)
        if made.job:
            wait_for(made.job, "Undoing" if number else "Withholding")
        made = every.get(pk=made.pk)
        stopped = commands.why_stopped(made.job) if made.job else ""
        advice = "" if number else f"\nTo undo it: curatorium withhold --undo {made.pk}"
        trouble = stopped and f"\nIt stopped early. {stopped} The same command goes on with it."
        return commands.Outcome(_data(made), _line(made) + trouble + advice, bool(stopped))


def _data(made: Withholding) -> dict[str, Any]:
    return {
        "withholding": made.pk,
        "count": made.size,
        "standing": vars(made)["standing"],
        "reason": made.reason,
        "community": made.community and made.community.name,
        "undone": bool(made.undone),
    }


def _line(made: Withholding) -> str:
    whose = f", of “{made.community}”," if made.community else ""
    held = f"{vars(made)['standing']:,} of {made.size:,} objects"
    return f"Withholding {made.pk}{whose} holds for {held}: {' '.join(made.reason.split())[:200]}"
