"""What every command shares: migration, --json, and exit status 0 (done), 1 (done in part) or 2 (refused)."""

import argparse
import json
import sys
from dataclasses import dataclass
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from curatorium.core.errors import Refused
from curatorium.jobs.models import Job
from curatorium.site.schema import migrate_if_needed

_DJANGO_FLAGS = {"--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color"}


@dataclass(frozen=True)
class Outcome:
    data: Any  # for --json
    text: str  # for people
    flawed: bool = False  # some rows were rejected, or some items failed


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number above 0")
    return int(text)


def why_stopped(job: Job) -> str:
    """Nothing for a job that ran to its end."""
    return "" if job.state == Job.State.DONE else job.error or f"It was {job.state} before the end."


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    migrates = True
    suppressed_base_arguments = {*_DJANGO_FLAGS, "--force-color"}

    def run(self, **options: Any) -> Outcome | None:
        raise NotImplementedError

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON document")
        return parser

    def announce(self, outcome: Outcome) -> None:
        self.stdout.write(json.dumps(outcome.data) if self.as_json else outcome.text)
        self.stdout.flush()

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options["json"]
        try:
            if self.migrates:
                migrate_if_needed()
            outcome = self.run(**options)
        except Refused as refusal:
            self.stderr.write(f"curatorium: {refusal}")
            if self.as_json:
                self.stdout.write(json.dumps({"error": str(refusal)}))
            sys.exit(2)
        except KeyboardInterrupt:
            self.stderr.write("Stopped. What was finished is kept.")
            sys.exit(130)
        if outcome:
            self.announce(outcome)
            if outcome.flawed:
                sys.exit(1)
