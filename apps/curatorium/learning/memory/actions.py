"""Starting the work of looking at images."""

from curatorium.catalog.models import Collection
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.terms.text import storable

EMBED = "embed"


def start_embedding(
    collection: Collection | None, by: User | None, encoder: str = "", rebuild_index: bool = False
) -> Job:
    """Embed the images that have no vector yet: a collection's, or all. `encoder` replaces the one in use."""
    if by:
        by.require(Permission.ADMINISTER if encoder or collection is None else Permission.PROPOSE)
    params = {
        "collection": collection and collection.pk,
        "encoder": storable(encoder),
        "rebuild": rebuild_index,
    }
    return start_job(EMBED, Queue.MODELS, params, by)
