from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.jobs.models import Queue
from curatorium.site import commands, supervisor
from curatorium.site.operations.checkups.storage import note_admins_files


class Command(commands.Command):
    help = "Serve the site, with its workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=supervisor.DEFAULT_PORT)
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--no-workers", action="store_true", help="where they run elsewhere")

    def run(self, **options: Any) -> None:
        listener = supervisor.listen(options["host"], options["port"])
        note_admins_files()
        with supervisor.serving(listener, [] if options["no_workers"] else Queue.values):
            self.announce(supervisor.welcome(listener))
