"""Memory's side of the work that needs a model: embedding each image once."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from django.db.models import Exists, Max, OuterRef, QuerySet
from filelock import FileLock

from curatorium.catalog.images import SIZES, original, viewable
from curatorium.catalog.models import Claim, Image, Object
from curatorium.core.jobs.leases import Lease
from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.core.storage import stored_path
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.queries import proposable
from curatorium.learning.memory.encoders import DEFAULT_ENCODERS
from curatorium.learning.memory.models import Encoder
from curatorium.learning.memory.vectors import encoder_in_use, store_vectors, update_index, use_encoder
from curatorium.learning.scope import Scope
from curatorium_workers.engines.base import EngineUnavailable

if TYPE_CHECKING:
    from curatorium_workers.embedding import Embedder

_IMAGES_PER_STEP = 32
# The one embedder that this process holds, by name and revision.
loaded: dict[tuple[str, str], "Embedder"] = {}
# By run and encoder: the newest claim whose object this process has seen to be embedded.
_embedded_up_to: dict[tuple[int, datetime, int], int] = {}


def open_embedder(name: str, revision: str) -> "Embedder":
    from curatorium_workers.embedding import Embedder

    return Embedder(name, revision)


def _embedder(name: str, revision: str = "") -> "Embedder":
    """Without a revision it is loaded afresh, since a folder may have been trained since."""
    if (name, revision) not in loaded:
        embedder = open_embedder(name, revision)
        loaded.clear()
        loaded[name, embedder.revision] = embedder
        return embedder
    return loaded[name, revision]


def choose_encoder(name: str = "") -> Encoder:
    """The one named, else the one in use, else the first default that loads. It is in use afterwards."""
    if not name and (encoder := encoder_in_use()):
        return encoder
    faults = []
    for candidate in [name] if name else DEFAULT_ENCODERS:
        try:
            return use_encoder(candidate, _embedder(candidate).revision)
        except EngineUnavailable as fault:
            faults.append(fault)
    raise faults[0]


def unembedded(encoder: Encoder, objects: QuerySet[Object]) -> QuerySet[Object]:
    return proposable(objects).filter(~Exists(encoder.embeddings.filter(image=OuterRef("cover"))))


def embed_missing(lease: Lease, encoder: Encoder, objects: QuerySet[Object]) -> Iterator[int]:
    """Yields how many objects are done after each step. One whose image cannot be read is passed over."""
    missing, after, done = unembedded(encoder, objects).select_related("cover").order_by("pk"), 0, 0
    stored_path("index").mkdir(parents=True, exist_ok=True)
    while True:
        # Workers take turns, or each would embed the same images.
        with FileLock(stored_path("index", "embedding.lock")):
            step = list(missing.filter(pk__gt=after)[:_IMAGES_PER_STEP])
            if not step:
                return
            _embed(lease, encoder, {obj.cover for obj in step if obj.cover})
        update_index(encoder)
        after, done = step[-1].pk, done + len(step)
        yield done


def _embed(lease: Lease, encoder: Encoder, images: set[Image]) -> None:
    embedder = _embedder(encoder.name, encoder.revision)
    if embedder.revision != encoder.revision:
        raise EngineUnavailable(
            Message(
                "%(name)s has changed since the images were embedded. Run `curatorium memory "
                "--encoder %(name)s`.",
                name=encoder.name,
            )
        )
    pictures = {}
    for image in images:
        is_small = max(image.width, image.height) <= SIZES["thumb"]
        try:
            path = original(image) if is_small else viewable(image, "thumb")
            pictures[image.pk] = open_picture(path).pixels
        except (UnreadableImage, FileNotFoundError):
            continue
    if pictures:
        vectors = embedder.embed(list(pictures.values()))
        with lease.checkpoint():
            store_vectors(encoder, dict(zip(pictures, vectors, strict=True)))


def embed_precedents(lease: Lease, encoder: Encoder, run: Run) -> Iterator[int]:
    """Yields how many are left after each step. Once through them all, it looks only at newer claims."""
    key = run.pk, run.created, encoder.pk
    newest = Claim.objects.aggregate(pk=Max("pk"))["pk"] or 0
    scope = Scope(run.collection_id, run.memory_from_id)
    claims = scope.claims()
    if seen := _embedded_up_to.get(key):
        objects = Object.objects.filter(pk__in=claims.filter(pk__gt=seen).values("object"))
    else:
        objects = scope.holders(claims)
    missing = unembedded(encoder, objects).count()
    yield from (max(0, missing - done) for done in embed_missing(lease, encoder, objects))
    update_index(encoder)
    _embedded_up_to[key] = newest
