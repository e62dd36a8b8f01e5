"""Trying the evidence on a sample of a collection. See learning.assessment."""

import time

from curatorium.catalog.image_text import unread_images
from curatorium.catalog.models import Object
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message, joined
from curatorium.learning.assessment import ASSESS, count_field
from curatorium.learning.scope import Scope
from curatorium.terms.text import storable
from curatorium_workers import recall
from curatorium_workers.engines.base import EngineUnavailable

EMBEDS_FOR = 120  # seconds


@handles(ASSESS)
def assess(lease: Lease) -> None:
    params = lease.job.params
    scope = Scope(params["collection"], params["lender"])
    lease.report(done=0, total=len(params["fields"]))
    caveats = [_embed(lease, scope)]
    if unread := unread_images(Object.objects.filter(collection=scope.collection)).count():
        caveats.append(
            Message(
                "The text in %(count)s images has not been read yet, and plays no part here.", count=unread
            )
        )
    lease.report(warning=storable(joined(caveats, "\n")), paced_from=None)
    params["counts"] = {}
    for done, field in enumerate(params["fields"], 1):
        params["counts"][field] = count_field(scope, field, params["size"])
        lease.report(done=done, params=params)


def _embed(lease: Lease, scope: Scope) -> str:
    """As many images as there is time for, which a run would need anyway. It tells of any that are left."""
    objects = Object.objects.filter(collection__in=scope.collections)
    if not objects.exclude(cover=None).exists():
        return ""
    try:
        encoder = recall.choose_encoder()
        until = time.monotonic() + EMBEDS_FOR
        for done in recall.embed_missing(lease, encoder, objects):
            lease.report(
                warning=Message(
                    "Looking at the images first, which is done only once: %(count)s so far.", count=done
                )
            )
            if time.monotonic() > until:
                break
    except EngineUnavailable as error:
        return Message("Images are not compared. %(error)s", error=error)
    left = recall.unembedded(encoder, objects).count()
    return (
        Message("%(count)s images have not been compared yet, so a run may do better.", count=left)
        if left
        else ""
    )
