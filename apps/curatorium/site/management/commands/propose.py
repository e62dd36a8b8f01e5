from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.queries import find_collection
from curatorium.catalog.vqa.models import Pair
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.inference.proposals.actions import discard_if_empty
from curatorium.inference.proposals.models import NO_MODEL, VQA, Run
from curatorium.inference.proposals.profiles import choose_model
from curatorium.inference.proposals.queries import failures_of, find_run, status_counts
from curatorium.inference.proposals.spending import totals, usage_of
from curatorium.review.worth import findings_of
from curatorium.site import commands, pair_options, proposing
from curatorium.terms.text import storable

REASONS_PRINTED = 5
_OF_OBJECTS, _OF_PAIRS = (
    ("memory_from", "q", "region", "missing", "field", "evidence"),
    ("country", "language"),
)
_OF_A_NEW_RUN = ("model", "memory", "judge", "new", "limit", *_OF_OBJECTS, *_OF_PAIRS)


class Command(commands.Command):
    help = "Propose values for a collection's objects from their records and images, or answer its pairs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection")
        parser.add_argument("--task", choices=["metadata", VQA], default="metadata", help="vqa answers pairs")
        parser.add_argument("--model", default="", help=f"a profile, a hub id, a folder, or {NO_MODEL}")
        parser.add_argument("--evidence", choices=Run.Evidence.values, help="all, or image with --memory off")
        parser.add_argument("--field", action="append", help="may be repeated")
        parser.add_argument("--memory", choices=["on", "off"], help="on if left out")
        parser.add_argument("--memory-from", metavar="COLLECTION", help="recall precedents from this one")
        parser.add_argument("--judge", action="store_true", help="judge each proposal at once")
        which = parser.add_argument_group("which objects")
        which.add_argument("--words", dest="q", metavar="WORDS", type=storable)
        which.add_argument("--region")
        which.add_argument("--missing", metavar="FIELD", help="only where this field is not recorded")
        which.add_argument("--new", action="store_true", help="only those not proposed before")
        which.add_argument("--limit", type=commands.positive)
        pair_options.add_choice(parser, "which pairs, with --task vqa (also --new and --limit)")
        earlier = parser.add_mutually_exclusive_group()
        earlier.add_argument("--resume", metavar="RUN", help="go on with a run that stopped")
        earlier.add_argument("--retry", metavar="RUN", help="ask again for a finished run's failures")

    def run(self, **options: Any) -> commands.Outcome:
        is_new = options["resume"] is None and options["retry"] is None
        run = _start(options) if is_new else _take_up(options)
        assert run.job
        go_on = f"`curatorium propose --resume {run.pk}` goes on from here."
        try:
            wait_for(run.job, "Proposing")
        except KeyboardInterrupt:
            self.stderr.write(go_on)
            raise
        stopped = commands.why_stopped(run.job)
        if run.job.error and is_new and discard_if_empty(run):
            raise Refused(stopped)
        run.refresh_from_db(fields=["engine"])
        counts = status_counts(run)
        warnings = [text for text in (stopped and f"{stopped} {go_on}", run.job.warning) if text]
        warnings += _remarks(run)
        summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        by = f"{run.model_name}, a trial model that is usually wrong" if run.is_trial else run.model_name
        found, usages = findings_of(run), list(usage_of(run))
        return commands.Outcome(
            {
                "run": str(run.pk),
                **counts,
                "queued": found.waiting,
                "model": run.engine.get("model"),
                "evidence": run.evidence,
                **totals(usages),
                "warnings": warnings,
            },
            "\n".join([f"Run {run.pk}, by {by}: {summary}. {found}".strip(), *map(str, usages), *warnings]),
            flawed=bool(counts["failed"] or stopped),
        )


def _start(options: dict[str, Any]) -> Run:
    if options["collection"] is None:
        raise Refused("Give a --collection, or a run to --resume or --retry.")
    collection = find_collection(None, options["collection"])
    if any(options[name] for name in (_OF_OBJECTS if options["task"] == VQA else _OF_PAIRS)):
        raise Refused(
            "--country and --language go only with --task vqa, and --words, --region, --missing, "
            "--field, --evidence and --memory-from only without it."
        )
    commands.check_fields(options["missing"] and [options["missing"]], FIELDS)
    given = options | {"memory": options["memory"] != "off"}
    return proposing.start(collection, choose_model(options["model"]), given, None)


def _take_up(options: dict[str, Any]) -> Run:
    if any(options[name] for name in _OF_A_NEW_RUN):
        raise Refused(
            "A run keeps the model and the objects that it began with. Leave the other options out."
        )
    run = find_run(None, options["resume"] or options["retry"] or "")
    if options["collection"] is not None and find_collection(None, options["collection"]) != run.collection:
        raise Refused(f"{run} belongs to “{run.collection}”.")
    proposing.controls_of(run, None).apply("resume" if options["resume"] else "retry")
    return run


def _remarks(run: Run) -> list[str]:
    reasons = failures_of(run).order_by("note").values_list("note", flat=True).distinct()
    remarks = [f"Failed: {reason}" for reason in reasons[:REASONS_PRINTED]]
    pairs = Pair.objects.filter(bucket__collection=run.collection, image=None)
    noun, rows = (
        ("Pairs", pairs) if run.task == VQA else ("Objects", run.collection.holdings.filter(cover=None))
    )
    if run.evidence == Run.Evidence.IMAGE and (unpictured := rows.count()):
        remarks.append(f"{noun} left out for want of an image: {unpictured:,}.")
    return remarks
