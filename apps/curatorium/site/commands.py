"""What every command shares: migration, --json, and exit status 0 (done), 1 (done in part) or 2 (refused)."""

import argparse
import json
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser
from django.db import DatabaseError

from curatorium.catalog.queries import reread_fields
from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Job
from curatorium.core.outages import DISK_FULL, outage_in
from curatorium.site.operations.schema import migrate_if_needed
from curatorium.terms.text import storable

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


def check_fields(given: Iterable[str] | None, known: Collection[str]) -> None:
    """In place of `choices`, since a museum's own fields are not known until the database is open."""
    if unknown := [name for name in given or () if name not in known]:
        raise Refused(f"“{storable(unknown[0])}” is not one of the fields: {', '.join(known)}.")


def why_stopped(job: Job) -> str:
    """Nothing for a job that ran to its end."""
    return "" if job.state == Job.State.DONE else job.error or f"It was {job.state} before the end."


def _reason_in(error: Exception) -> str:
    """What to tell the user of a refusal or of trouble with the machine. Nothing for a fault of ours."""
    outage = outage_in(error)
    if isinstance(error, Refused):
        is_vague = outage == DISK_FULL and isinstance(error.__cause__, DatabaseError)  # "disk I/O error"
        return f"{outage} {error}" if is_vague else str(error) or "It was refused."
    if outage:
        cause = outage
    elif isinstance(error, OSError):
        cause = f"{error.filename}: " * bool(error.filename) + f"{error.strerror or error}."
    elif isinstance(error, MemoryError):
        cause = "There is not enough memory."
    else:
        return ""
    return f"{cause} What was finished is kept."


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
        try:
            self._print(json.dumps(outcome.data) if self.as_json else outcome.text)
        except OSError as error:
            self._complain(f"The work is done, but its report could not be written: {error.strerror}.")
            sys.exit(1)

    def _print(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()

    def _complain(self, reason: str) -> None:
        with suppress(OSError):
            self.stderr.write(f"curatorium: {reason}")

    def _refuse(self, reason: str) -> NoReturn:
        self._complain(reason)
        if self.as_json:
            with suppress(OSError):
                self._print(json.dumps({"error": reason}))
        sys.exit(2)

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options["json"]
        try:
            if self.migrates:
                migrate_if_needed()
                reread_fields()
            outcome = self.run(**options)
        except Exception as error:
            if not (reason := _reason_in(error)):
                raise
            self._refuse(reason)
        except KeyboardInterrupt:
            self.stderr.write("Stopped. What was finished is kept.")
            sys.exit(130)
        if outcome:
            self.announce(outcome)
            if outcome.flawed:
                sys.exit(1)
