from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog.queries import find_collection
from curatorium.core.errors import Refused
from curatorium.core.jobs.waiting import wait_for
from curatorium.learning.memory.actions import start_embedding
from curatorium.learning.memory.vectors import encoder_in_use
from curatorium.site import commands


class Command(commands.Command):
    help = "Embed the images that memory has not seen yet. A run does this by itself for those that it needs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection", help="only this one")
        parser.add_argument(
            "--encoder", default="", help="change to this image encoder: a hub id or a folder"
        )
        parser.add_argument(
            "--rebuild-index", action="store_true", help="make the index again from the database"
        )

    def run(self, **options: Any) -> commands.Outcome:
        collection = find_collection(None, options["collection"]) if options["collection"] else None
        name = options["encoder"]
        if name and Path(name).expanduser().is_dir():
            name = str(Path(name).expanduser().resolve())  # a worker has another working directory
        job = start_embedding(collection, None, name, options["rebuild_index"])
        wait_for(job, "Embedding")
        stopped, encoder = commands.why_stopped(job), encoder_in_use()
        if encoder is None or (stopped and not job.done):
            job.delete()
            raise Refused(stopped)
        warnings, held = [text for text in (stopped, job.warning) if text], encoder.embeddings.count()
        return commands.Outcome(
            {"encoder": encoder.name, "looked_at": job.done, "images": held, "warnings": warnings},
            "\n".join([f"Memory holds {held:,} images, embedded by {encoder.name}.", *warnings]),
            flawed=bool(warnings),
        )
