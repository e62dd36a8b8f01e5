from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.inference.proposals.queries import find_run
from curatorium.judging.queries import failure_causes, label_counts
from curatorium.review.auto_accept import apply_policy
from curatorium.review.workbench.comparison import judge_run
from curatorium.site import commands


class Command(commands.Command):
    help = "Judge a run's proposals against the catalogue, or its answers against the pairs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--run", required=True, help="its number, or the name that it was imported under")

    def run(self, **options: Any) -> commands.Outcome:
        run = find_run(None, options["run"])
        job = judge_run(run, None)
        wait_for(job, "Judging")
        if stopped := commands.why_stopped(job):
            if not job.done:
                raise Refused(stopped)
            self.stderr.write(f"Judging stopped early. {stopped}")
        apply_policy()  # here, since no worker may be up
        counts = label_counts(run)
        for cause, count in failure_causes(run):
            self.stderr.write(f"The judge failed on {count:,}. {cause}")
        text = ", ".join(f"{count:,} {label.replace('_', ' ')}" for label, count in counts.items())
        return commands.Outcome(counts, f"{run}: {text}.", flawed=bool(counts["failed"] or stopped))
