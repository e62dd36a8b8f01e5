import pytest

from curatorium.catalog import communities
from curatorium.catalog.models import Object
from tests.support.communities import reviewer_of
from tests.support.making import make_collection

ROWS = [
    {"id": "cloak", "title": "Feather cape", "culture": "Native", "creator": "Unknown"},
    {"id": "mask", "title": "Mask", "culture": "Native"},
    {"id": "label", "title": "Rattle", "knowledge_labels": "TK Secret / Sacred"},
    {"id": "other", "title": "Xanadu vase"},
]


@pytest.fixture
def objects(db):
    return {obj.external_id: obj for obj in make_collection(ROWS).holdings.all()}


@pytest.fixture
def community(objects):
    made = communities.name_community(None, "Ngāti Awa")
    communities.open_objects(None, made, Object.objects.exclude(external_id="other"))
    return made


@pytest.fixture
def aroha(community):
    return reviewer_of(community, "Aroha")
