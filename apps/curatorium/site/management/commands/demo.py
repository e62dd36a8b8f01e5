from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.errors import Refused
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.waiting import wait_for
from curatorium.core.storage import stored_path
from curatorium.imports.actions import start_import
from curatorium.imports.material import Material, unpacked
from curatorium.imports.record_importer import RecordImporter
from curatorium.inference.proposals.actions import start_run
from curatorium.inference.proposals.profiles import choose_model
from curatorium.site import commands, supervisor
from curatorium.site.samples import draw_samples


class Command(commands.Command):
    help = "Import, propose, judge and serve, all in one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path", nargs="?", type=Path, help="your own records; without it, twelve drawings"
        )
        parser.add_argument("--limit", type=commands.positive, help="only the first so many objects")
        parser.add_argument("--port", type=int, default=supervisor.DEFAULT_PORT)

    def run(self, **options: Any) -> None:
        path = options["path"] or draw_samples(stored_path("samples"))
        material = Material(path, limit=options["limit"])
        with unpacked(material) as opened:
            opened.count()
        listener = supervisor.listen("127.0.0.1", options["port"])
        with supervisor.serving(listener, Queue.values):
            self.announce(supervisor.welcome(listener, always_link=True))
            try:
                self._fill(material)
            except Refused as refusal:
                self.stderr.write(str(refusal))

    def _fill(self, material: Material) -> None:
        path = material.path.resolve()
        record = start_import(RecordImporter(material), path.name, path.stem, None, here=True)
        wait_for(record.job, "Importing", here=True)
        if stopped := commands.why_stopped(record.job):
            raise Refused(stopped)
        for problem in record.problems.all()[:10]:
            self.stderr.write(str(problem))
        collection = record.collection
        fresh = collection.holdings.filter(proposals=None)
        # A second demo goes on with what the first left, and starts no run beside it.
        if collection.runs.filter(job__state="running").exists() or not fresh.exists():
            return
        selection = {"without_proposals": True}
        start_run(collection, fresh, choose_model(), None, selection=selection, judge_at_once=True)
        self.stderr.write(
            "The site fills in as proposals arrive. The first start downloads the models (6 GB)."
        )
