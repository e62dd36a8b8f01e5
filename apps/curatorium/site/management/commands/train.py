from dataclasses import fields
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from curatorium.catalog.fields import proposed_fields
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.jobs.waiting import wait_for
from curatorium.datasets.recipes import Recipe, Trust
from curatorium.datasets.snapshots.actions import freeze
from curatorium.datasets.snapshots.queries import find_snapshot
from curatorium.evaluation.training import actions, reports
from curatorium.evaluation.training.models import Training
from curatorium.evaluation.training.plans import METHODS, WORDINGS, Plan
from curatorium.evaluation.training.queries import find_training
from curatorium.inference.proposals.profiles import choose_model
from curatorium.site import commands

_OF_A_NEW_ONE = ("name", "model", "trust", "benchmarks", *(one.name for one in fields(Plan)))


class Command(commands.Command):
    help = "Fine-tune a model on a snapshot, and score the result against its base."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True).add_argument
        what("--snapshot", metavar="NAME")
        what("--collection", dest="collections", action="append", metavar="NAME", help="freezes a snapshot")
        what("--resume", metavar="TRAINING", help="go on from its last checkpoint, or show its scores")
        what("--promote", metavar="TRAINING", help="make its result the default for proposing")
        what("--discard", metavar="TRAINING", help="delete it and its files")
        add, positive = parser.add_argument_group("for a new training").add_argument, commands.positive
        add("--name", help="of the tuned model")
        add("--model", help="the base: a profile, a hub id or a folder")
        add("--trust", action="append", choices=Trust.values, help="with --collection; person if left out")
        add("--benchmark", dest="benchmarks", action="append", metavar="SNAPSHOT", help="to score on as well")
        add("--field", dest="fields", action="append", help="all if left out")
        add("--wording", choices=list(WORDINGS), help="broad teaches a country, a culture and a century")
        add("--method", choices=list(METHODS))
        add("--epochs", type=positive, metavar="N")
        add("--batch", type=positive, metavar="N", help="images in a step")
        add("--learning-rate", type=float, metavar="RATE")
        add("--rank", type=positive, metavar="N", help="of LoRA's adapters")
        add("--processes", type=positive, metavar="N", help="one for each GPU")
        add("--seed", type=int)
        add("--no-judge", dest="judge", action="store_const", const=False, help="score by the rules alone")

    def run(self, **options: Any) -> commands.Outcome:
        commands.check_fields(options["fields"], proposed_fields())
        action = next((one for one in ("resume", "promote", "discard") if options[one] is not None), None)
        if action is None:
            return _follow(_start(options))
        if any(options[name] is not None for name in _OF_A_NEW_ONE):
            raise Refused(f"--{action} takes no other option: a training keeps the settings it began with.")
        training = find_training(options[action])
        actions.TrainingControls(training, None).apply(action)
        if action == "resume":
            return _follow(training)
        said = "is now the default for proposing" if action == "promote" else "has been deleted"
        return commands.Outcome({action: training.name}, f"“{training}” {said}.")


def _start(options: dict[str, Any]) -> Training:
    plan = Plan(**{one.name: options[one.name] for one in fields(Plan) if options[one.name] is not None})
    base, now = choose_model(options["model"] or ""), f"{timezone.localtime():%Y-%m-%d %H.%M.%S}"
    name, plan = actions.check_request(options["name"] or f"Tuned {now}", base, plan)
    benchmarks = [find_snapshot(None, one) for one in options["benchmarks"] or ()]
    if options["collections"]:
        snapshot = freeze(
            f"For training, {now}", Recipe(options["collections"], options["trust"] or Recipe.trust)
        )
    elif options["trust"]:
        raise Refused(
            "--trust goes with --collection. A snapshot's level of trust was set when it was frozen."
        )
    else:
        snapshot = find_snapshot(None, options["snapshot"])
    return actions.start_training(name, snapshot, base, plan, None, benchmarks)


def _follow(training: Training) -> commands.Outcome:
    wait_for(training.job, f"Training {training.pk}")
    training.refresh_from_db()
    if stopped := commands.why_stopped(training.job):
        if training.job.state == Job.State.FAILED and not training.steps.exists():
            actions.TrainingControls(training, None).discard()
            raise Refused(stopped)
        advice = f"To go on: curatorium train --resume {training.pk}"
        return commands.Outcome(reports.as_json(training) | {"error": stopped}, f"{stopped}\n{advice}", True)
    return commands.Outcome(reports.as_json(training), reports.as_text(training))
