from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.jobs.waiting import wait_for
from curatorium.review.models import Replacement
from curatorium.review.values import actions, queries
from curatorium.site import commands

_NEEDED = ("collection", "field", "old", "new")


class Command(commands.Command):
    help = "Replace or merge a field's values throughout a collection, or undo that."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection")
        parser.add_argument("--field")
        parser.add_argument(
            "--old", action="append", metavar="TEXT", help="a whole value; repeat it to merge"
        )
        parser.add_argument("--new", metavar="TEXT")
        parser.add_argument(
            "--identifier", metavar="URI", help='link them to this, or with "" remove their identifiers'
        )
        parser.add_argument("--dry-run", action="store_true", help="count, and change nothing")
        parser.add_argument("--undo", metavar="NUMBER", help="undo the replacement with this number")

    def run(self, **options: Any) -> commands.Outcome:
        if options["undo"] is not None:
            if options["dry_run"] or any(options[name] is not None for name in (*_NEEDED, "identifier")):
                raise Refused("--undo takes a replacement's number, and no other option.")
            return _undo(options["undo"])
        if missing := [f"--{name}" for name in _NEEDED if options[name] is None]:
            raise Refused(f"Give {' and '.join(missing)}, or else --undo NUMBER.")
        collection, name = find_collection(None, options["collection"]), queries.find_field(options["field"])
        asked = options["old"], options["new"], options["identifier"]
        if not options["dry_run"] and (unfinished := actions.unfinished_command(collection, name, asked)):
            actions.ReplacementControls(unfinished, None).resume()
            return _finish(unfinished)
        rewordings = queries.plan(collection, name, *asked)
        if not (count := len(queries.objects_in(queries.effects_of(collection, name, rewordings)))):
            return _nothing(collection, name, options["old"])
        if options["dry_run"]:
            data = {"changed": count, "kept": 0, "replacement": None}
            return commands.Outcome(data, f"Objects that would change: {count:,}. Nothing was saved.")
        return _finish(actions.start_replacement(None, collection, name, rewordings, asked=asked))


def _nothing(collection: Collection, name: str, olds: list[str]) -> commands.Outcome:
    groups = queries.grouped_values(collection, name, olds[0])[:5]
    alike = ", ".join(
        f"“{value.wording[:80]}” ({value.objects:,})" for group in groups for value in group[:3]
    )
    text = "Nothing would change." + f" Only whole values are replaced, such as: {alike}." * bool(alike)
    return commands.Outcome({"changed": 0, "kept": 0, "replacement": None}, text)


def _wait(replacement: Replacement, label: str) -> str:
    """Why it stopped early, if it did."""
    if not replacement.job:
        return ""
    wait_for(replacement.job, label)
    replacement.refresh_from_db(fields=["changed", "kept"])
    stopped = commands.why_stopped(replacement.job)
    return stopped and f" It stopped early. {stopped} Give the command again to go on."


def _kept(replacement: Replacement) -> str:
    return f" Left alone, because they have changed since: {replacement.kept:,}." * bool(replacement.kept)


def _finish(made: Replacement) -> commands.Outcome:
    stopped = _wait(made, "Replacing")
    return commands.Outcome(
        {"changed": made.changed, "kept": made.kept, "replacement": made.pk},
        f"Objects changed: {made.changed:,}.{_kept(made)}{stopped}\n"
        f"To undo it: curatorium replace --undo {made.pk}",
        bool(stopped),
    )


def _undo(number: str) -> commands.Outcome:
    if not (made := queries.replacements_of(None).filter(pk=as_id(number) or 0).first()):
        latest = [f"{one.pk} ({one.summary})" for one in queries.replacements_of(None).order_by("-pk")[:10]]
        raise Refused(
            f"There is no replacement “{number}”. The latest are: {', '.join(latest) or 'none yet'}."
        )
    reversal = actions.undo_replacement(None, made)
    if reversal.job:
        actions.ReplacementControls(reversal, None).resume()
    stopped = _wait(reversal, "Undoing")
    return commands.Outcome(
        {"restored": reversal.changed, "kept": reversal.kept, "replacement": made.pk},
        f"Objects restored: {reversal.changed:,}.{_kept(reversal)}{stopped}",
        bool(stopped),
    )
