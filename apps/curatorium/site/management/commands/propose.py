from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused
from curatorium.jobs.waiting import wait_for
from curatorium.proposals.actions import discard_if_empty, start_run
from curatorium.proposals.profiles import choose_model
from curatorium.proposals.queries import status_counts
from curatorium.site import commands


class Command(commands.Command):
    help = "Have a model propose each field of a collection's objects, from their images."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection", required=True)
        parser.add_argument("--task", choices=["metadata"], default="metadata")
        parser.add_argument("--model", default="", help="a profile, a hub id or a folder")
        parser.add_argument("--memory", choices=["on", "off"], default="on")
        parser.add_argument("--memory-from", metavar="COLLECTION", help="recall precedents from this one")
        parser.add_argument("--limit", type=commands.positive)

    def run(self, **options: Any) -> commands.Outcome:
        collection = find_collection(None, options["collection"])
        run = start_run(
            collection,
            collection.holdings.all(),
            choose_model(options["model"]),
            None,
            limit=options["limit"],
            memory=options["memory"] == "on",
            memory_from=find_collection(None, options["memory_from"]) if options["memory_from"] else None,
        )
        assert run.job
        wait_for(run.job, "Proposing")
        stopped = commands.why_stopped(run.job)
        if stopped and discard_if_empty(run):
            raise Refused(stopped)
        counts = status_counts(run)
        warnings = [text for text in (stopped, run.job.warning) if text]
        if unpictured := collection.holdings.filter(cover=None).count():
            warnings.append(f"Objects left out for want of an image: {unpictured:,}.")
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        return commands.Outcome(
            {"run": str(run.pk), **counts, "warnings": warnings},
            "\n".join([f"Run {run.pk}: {summary}.", *warnings]),
            flawed=bool(counts["failed"] or stopped),
        )
