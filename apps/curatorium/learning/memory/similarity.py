"""Finding the objects that look most like an image, among any set of objects."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from curatorium.catalog.models import Object, ObjectImage
from curatorium.core.batches import batches
from curatorium.learning.memory.models import Embedding, Encoder
from curatorium.learning.memory.vectors import INDEX_EVERY, index_of, vectors_of
from curatorium.learning.memory.voting.confidence import Vectors

# A set this small is compared in full, since the index may hold a million images that are outside it.
EXACT_UP_TO = 4000
# The index is asked for more and more candidates, until enough of them are in the set.
_CANDIDATES = (512, 4096, 32768)
_COLUMNS = ("pk", "collection", "split_group", "cover", "cover__colours")


class LookAlike(NamedTuple):
    object: int
    collection: int
    split_group: str
    image: int
    colours: bytes
    vector: Vectors
    similarity: float


_Candidate = tuple[int, int, str, int, bytes]


class Gallery:
    """Some objects, to be searched by their first image. It caches, so make one for each piece of work."""

    def __init__(self, encoder: Encoder, objects: QuerySet[Object]) -> None:
        self._encoder, self._objects = encoder, objects.filter(withheld=False, cover__isnull=False)
        self._index = index_of(encoder)
        self._vectors: dict[int, Vectors] = {}

    def nearest(self, vector: Vectors, count: int, admit: Callable[[LookAlike], bool]) -> list[LookAlike]:
        """Nearest first, by exact similarity."""
        if self._whole is not None:
            return self._rank(self._whole, vector, count, admit)
        for asked in _CANDIDATES:
            keys = self._index.candidates(vector, asked)
            found = self._rank([*{*self._showing(keys), *self._unindexed}], vector, count, admit)
            if len(keys) < asked or len(found) == count:
                break
        return found

    @cached_property
    def _whole(self) -> list[_Candidate] | None:
        rows = list(self._objects.order_by().values_list(*_COLUMNS)[: EXACT_UP_TO + 1])
        return rows if len(rows) <= EXACT_UP_TO else None

    @cached_property
    def _unindexed(self) -> list[_Candidate]:
        later = self._encoder.embeddings.filter(pk__gt=self._index.last_key).order_by("-pk")
        # Bounded, so that a page stays quick while a lost index is being made again.
        return self._showing(list(later.values_list("pk", flat=True)[: 10 * INDEX_EVERY]))

    def _showing(self, keys: Sequence[int]) -> list[_Candidate]:
        rows: list[_Candidate] = []
        for batch in batches(keys, 4096):
            images = Embedding.objects.filter(pk__in=batch).values("image")
            holders = ObjectImage.objects.filter(image__in=images).values("object")
            rows += self._objects.filter(pk__in=holders).values_list(*_COLUMNS)
        return rows

    def _rank(
        self, rows: list[_Candidate], vector: Vectors, count: int, admit: Callable[[LookAlike], bool]
    ) -> list[LookAlike]:
        self._vectors |= vectors_of(self._encoder, {row[3] for row in rows} - self._vectors.keys())
        rows = sorted(row for row in rows if row[3] in self._vectors)
        if not rows:
            return []
        vectors = np.stack([self._vectors[row[3]] for row in rows])
        similarities = vectors @ vector
        order: list[int] = np.argsort(-similarities, kind="stable").tolist()
        ranked = (LookAlike(*rows[at], vectors[at], float(similarities[at])) for at in order)
        return list(islice(filter(admit, ranked), count))
