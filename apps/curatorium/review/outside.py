from pathlib import Path

from django.db import transaction

from curatorium.catalog.models import Collection
from curatorium.core.accounts.models import User
from curatorium.core.batches import collecting_rarely
from curatorium.inference.proposals.outside import Arrival, record_outside_run
from curatorium.review.enqueue import enqueue


@collecting_rarely()
@transaction.atomic
def import_run(path: Path, collection: Collection, name: str, by: User | None, encoding: str = "") -> Arrival:
    """Record another system's proposals, and queue them for review."""
    arrival = record_outside_run(path, collection, name, by, encoding)
    enqueue(arrival.run)
    return arrival
