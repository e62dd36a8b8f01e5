from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.inference.proposals.profiles import choose_model
from curatorium.learning.lessons.actions import Plan, start_trial
from curatorium.learning.lessons.sandbox.reports import as_text
from curatorium.site import commands


class Command(commands.Command):
    help = "Measure how memory picks up a simulated reviewer's house style. It changes no real data."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection", required=True)
        parser.add_argument("--model", default="", help="a profile, a hub id or a folder")
        parser.add_argument("--episodes", type=commands.positive, default=Plan.episodes)
        parser.add_argument("--objects-per-episode", type=commands.positive, default=Plan.objects_per_episode)
        parser.add_argument(
            "--unseen", type=commands.positive, default=Plan.unseen, help="objects to test on"
        )
        parser.add_argument("--seed", type=int, default=Plan.seed, help="chooses and orders the objects")

    def run(self, **options: Any) -> commands.Outcome:
        plan = Plan(options["episodes"], options["objects_per_episode"], options["unseen"], options["seed"])
        trial = start_trial(
            find_collection(None, options["collection"]), choose_model(options["model"]), plan, None
        )
        wait_for(trial.job, "Sandbox")
        trial.refresh_from_db(fields=["report"])
        if trial.report is None:
            raise Refused(commands.why_stopped(trial.job))
        text = f"{as_text(trial.report)}\n\nThe learning curves are on the Sandbox page, as trial {trial.pk}."
        return commands.Outcome({"trial": trial.pk, **trial.report}, text)
