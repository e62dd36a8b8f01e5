import pytest

from tests.support.making import make_collection

PLACES = [
    {"id": "a", "origin": "Japan", "image credit": "Aiko <b>Sato</b>", "image licence": "CC BY-SA 4.0"},
    {"id": "b", "origin": "Kyoto, Japan"},
    {"id": "c", "origin": "Peru"},
    {"id": "d", "culture": "Egyptian", "title": "Secret title"},
    {"id": "sacred", "origin": "Mali"},
    {"id": "vague", "origin": "Spain or Portugal"},
    {"id": "unseen", "origin": "Chad", "image": ""},
]


@pytest.fixture
def places(db):
    collection = make_collection(PLACES, "Places")
    collection.holdings.filter(external_id="sacred").update(withheld=True)
    return collection
