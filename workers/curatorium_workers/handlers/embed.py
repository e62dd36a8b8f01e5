"""Embedding a collection's images, or all, ahead of any run."""

from curatorium.catalog.models import Object
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.learning.memory.actions import EMBED
from curatorium.learning.memory.vectors import update_index
from curatorium_workers import recall


@handles(EMBED)
def embed(lease: Lease) -> None:
    params = lease.job.params
    encoder = recall.choose_encoder(params["encoder"])
    objects = Object.objects.all()
    if params["collection"]:
        objects = objects.filter(collection=params["collection"])
    lease.report(done=0, total=recall.unembedded(encoder, objects).count())
    for done in recall.embed_missing(lease, encoder, objects):
        lease.report(done=done)
    update_index(encoder, rebuild=params["rebuild"])
    if unread := recall.unembedded(encoder, objects).count():
        lease.report(warning=Message("Objects whose image could not be read: %(count)s.", count=unread))
