import shutil

import numpy as np
import pytest

from curatorium.catalog.models import Object
from curatorium.learning.memory import similarity, vectors
from curatorium.learning.memory.models import Embedding
from curatorium.learning.memory.similarity import Gallery
from curatorium.learning.memory.vectors import encoder_in_use, index_of, update_index, vectors_of
from tests.support.making import command, make_collection


@pytest.fixture
def encoder(db, embedder, monkeypatch):
    """Forty images, of which the last eight are not indexed yet."""
    monkeypatch.setattr(vectors, "INDEX_EVERY", 10)
    make_collection([{"id": str(n)} for n in range(40)])
    command("memory")
    return encoder_in_use()


def nearest(encoder, objects):
    queries = vectors_of(encoder, Object.objects.values_list("cover", flat=True)[::7]).values()
    gallery = Gallery(encoder, objects)
    return [[one.object for one in gallery.nearest(query, 3, lambda _: True)] for query in queries]


def test_the_index_finds_what_exact_search_does_even_among_a_few_objects(encoder, monkeypatch):
    sets = [Object.objects.all(), Object.objects.filter(external_id__endswith="7")]
    exact = [nearest(encoder, objects) for objects in sets]
    monkeypatch.setattr(similarity, "EXACT_UP_TO", 0)
    monkeypatch.setattr(similarity, "_CANDIDATES", (2, 64))
    assert len(index_of(encoder)) == 32
    assert nearest(encoder, sets[1]) == exact[1]
    monkeypatch.setattr(similarity, "_CANDIDATES", (24,))
    assert nearest(encoder, sets[0]) == exact[0]
    shutil.rmtree(index_of(encoder).folder)
    assert nearest(encoder, sets[0]) == exact[0]


def test_the_index_is_made_again_from_the_database(encoder, embedder):
    assert command("memory", "--rebuild-index").json["images"] == 40
    assert (len(index_of(encoder)), embedder.embedded) == (40, 40)


def test_an_index_from_before_a_restore_is_dropped(encoder):
    kept = list(Embedding.objects.order_by("pk").values_list("pk", flat=True)[:15])
    Embedding.objects.exclude(pk__in=kept).delete()
    update_index(encoder)
    assert sorted(index_of(encoder).candidates(np.ones(108), 50)) == kept
