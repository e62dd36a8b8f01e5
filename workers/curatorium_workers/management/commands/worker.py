from typing import Any

from django.core.management.base import CommandParser

from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import worker_name
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.queries import workers_on
from curatorium.site import commands


class Command(commands.Command):
    help = "Run a Celery worker alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", action="append", choices=Queue.values, help="both if left out")
        parser.add_argument("--check", action="store_true", help="only ask whether one is up on this host")

    def run(self, **options: Any) -> None:
        queues = options["queue"] or Queue.values
        if options["check"]:
            host = worker_name().rpartition(":")[0]
            for queue in queues:
                if not workers_on(queue).filter(name__startswith=f"{host}:").exists():
                    raise Refused(f"No worker on {host} serves the {queue} queue.")
            return
        from curatorium_workers.celery import run_worker  # slow to import

        run_worker(queues)
