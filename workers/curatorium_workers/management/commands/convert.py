from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.inference.proposals.profiles import choose_model
from curatorium.site import commands
from curatorium_workers.engines import convert_checkpoint
from curatorium_workers.loaded import located


class Command(commands.Command):
    help = "Write a checkpoint of CulturalPangea's layout in the portable one, for vLLM and others."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", help="a profile, a hub id or a folder")
        parser.add_argument("out", type=Path, help="a new or empty folder")

    def run(self, **options: Any) -> commands.Outcome:
        source = options["source"] and located(choose_model(options["source"]).engine["model"])
        out = options["out"].expanduser().absolute()
        convert_checkpoint(source, out)
        return commands.Outcome({"source": source, "out": str(out)}, f"The portable checkpoint is in {out}.")
