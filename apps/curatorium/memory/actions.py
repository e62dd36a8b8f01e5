"""Starting the work of looking at images."""

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.models import Collection
from curatorium.jobs.actions import start_job
from curatorium.jobs.models import Job, Queue
from curatorium.terms.text import storable

EMBED = "embed"


def start_embedding(
    collection: Collection | None, by: User | None, encoder: str = "", rebuild_index: bool = False
) -> Job:
    """Embed the images that have no vector yet: a collection's, or all. `encoder` replaces the one in use."""
    if by:
        by.require(May.ADMINISTER if encoder or collection is None else May.PROPOSE)
    params = {
        "collection": collection and collection.pk,
        "encoder": storable(encoder),
        "rebuild": rebuild_index,
    }
    return start_job(EMBED, Queue.MODELS, params, by)
