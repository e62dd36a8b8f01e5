from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model
from curatorium.pairmaking.actions import BatchControls, start_batch
from curatorium.pairmaking.counts import Outcome, Stage, StageCounts, remarks
from curatorium.pairmaking.models import ADDRESSES, Batch, Plan
from curatorium.pairmaking.templates import read_library
from curatorium.site import commands
from curatorium.terms.languages import language_name
from curatorium.terms.text import storable

_OF_WIKIDATA = ("dump", "offline", "country", "kind", *ADDRESSES)
_OF_CLAIMS = ("words", "include_imported", "catalogue_language")


def _listed(text: str) -> list[str]:
    return [one.strip() for one in storable(text).split(",") if one.strip()]


class Command(commands.Command):
    help = "Make question and answer pairs from a collection's reviewed values, or from Wikidata."

    def add_arguments(self, parser: CommandParser) -> None:
        several: dict[str, Any] = {"type": _listed, "action": "extend", "default": []}
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--collection")
        what.add_argument(
            "--resume", type=commands.positive, metavar="BATCH", help="go on with one that stopped"
        )
        what.add_argument(
            "--templates", nargs="?", const="", metavar="FOLDER", help="check and count the templates"
        )
        parser.add_argument(
            "--language", "--languages", **several, help="codes, as ar,ja; English if left out"
        )
        parser.add_argument("--limit", type=commands.positive, help="objects or entities")
        parser.add_argument("--seed", type=int, default=0, help="chooses and places the wrong options")
        parser.add_argument("--refiner", default="", help="a language model; the judge's if left out")
        parser.add_argument("--model", default="", help="the vision model that filters")
        parser.add_argument("--no-refine", action="store_true")
        parser.add_argument("--no-filter", action="store_true")
        claims = parser.add_argument_group("from the collection's own values")
        claims.add_argument("--words", type=storable, default="", help="only objects with these words")
        claims.add_argument(
            "--include-imported", action="store_true", help="use unreviewed source values too"
        )
        claims.add_argument(
            "--catalogue-language", help="of titles and cultures that state none; en if left out"
        )
        wikidata = parser.add_argument_group("from Wikidata, into the collection")
        wikidata.add_argument(
            "--wikidata", action="store_true", help="through its API, unless there is a --dump"
        )
        wikidata.add_argument("--dump", help="a .json, .gz or .bz2 file, or a folder of them")
        wikidata.add_argument(
            "--offline", action="store_true", help="take labels from the dump, and no images"
        )
        wikidata.add_argument("--country", **several, help="names or ids")
        wikidata.add_argument("--kind", **several, help="ids, or painting, person, castle and the like")
        for option in ADDRESSES:
            wikidata.add_argument(f"--{option.replace('_', '-')}", metavar="URL")

    def run(self, **options: Any) -> commands.Outcome:
        if options["templates"] is not None:
            return _count_templates(options["templates"])
        batch = _take_up(options["resume"]) if options["resume"] else _start(options)
        go_on = f"`curatorium make-pairs --resume {batch.pk}` goes on from here."
        try:
            if batch.selecting and batch.making is None:
                wait_for(batch.selecting, "Selecting", here=True)
                batch = Batch.objects.get(pk=batch.pk)
            if batch.making:
                wait_for(batch.making, "Making pairs")
        except KeyboardInterrupt:
            self.stderr.write(go_on)
            raise
        batch = Batch.objects.get(pk=batch.pk)
        counter, stopped = StageCounts(batch.tallies), commands.why_stopped(batch.job)
        if stopped and not (batch.counted.exists() or batch.entities.exists()):
            raise Refused(stopped)
        made, failed = counter.total(Stage.REVIEW, Outcome.PASSED), counter.total(outcome=Outcome.FAILED)
        stages, warnings = counter.report(), remarks(counter) + [f"{stopped} {go_on}"] * bool(stopped)
        data = {"batch": batch.pk, "made": made, "failed": failed, "warnings": warnings}
        return commands.Outcome(
            {**data, "stages": {one.stage: asdict(one) for one in stages}},
            "\n".join(
                [*map(str, stages), "", f"Batch {batch.pk}: {made:,} new pairs wait for review.", *warnings]
            ),
            flawed=bool(failed or stopped),
        )


def _start(options: dict[str, Any]) -> Batch:
    is_wikidata = bool(options["wikidata"] or options["dump"])
    if stray := next((name for name in (_OF_CLAIMS if is_wikidata else _OF_WIKIDATA) if options[name]), ""):
        needs = "is not for Wikidata" if is_wikidata else "needs --wikidata or --dump"
        raise Refused(f"--{stray.replace('_', '-')} {needs}.")
    plan = Plan(
        options["language"] or ["en"],
        options["limit"],
        options["seed"],
        refine=not options["no_refine"],
        filter=not options["no_filter"],
        words=options["words"],
        include_imported=options["include_imported"],
        catalogue_language=options["catalogue_language"] or "en",
        wikidata=is_wikidata,
        dump=storable(str(Path(options["dump"]).absolute())) if options["dump"] else "",
        offline=options["offline"],
        countries=options["country"],
        kinds=options["kind"],
        addresses={option: options[option] for option in ADDRESSES if options[option]},
    )
    models = choose_model(options["refiner"], Profile.Use.JUDGING), choose_model(options["model"])
    return start_batch(options["collection"], plan, *models, None, here=True)


def _take_up(number: int) -> Batch:
    if (batch := Batch.objects.filter(pk=number).first()) is None:
        raise Refused(f"There is no batch {number}.")
    BatchControls(batch, None).resume(here=True)
    return batch


def _count_templates(folder: str) -> commands.Outcome:
    if folder and not Path(folder).is_dir():
        raise Refused(f"There is no folder at {storable(folder)}.")
    counts = read_library(Path(folder) if folder else None).counts()
    lines = [
        f"{code:<6} {language_name(code)}: {one['templates']} templates, {one['by_model']} written by a model"
        for code, one in counts.items()
    ]
    return commands.Outcome(counts, "\n".join(lines))
