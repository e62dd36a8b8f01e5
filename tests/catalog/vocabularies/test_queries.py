from dataclasses import replace

import pytest

from curatorium.catalog.vocabularies import queries
from tests.support.vocabularies import BASE, add_vocabulary, concept

pytestmark = pytest.mark.django_db
ARCTIC = concept("arctic", "Arctic peoples", broader="inuit")  # a cycle
INUIT = concept(
    "inuit", "Inuit (people)", "Eskimo", broader="arctic", links=["http://vocab.getty.edu/aat/300017455"]
)


def named(*texts):
    return {
        text: [one.uri for one in found] for text, found in queries.concepts_named("culture", texts).items()
    }


def test_concepts_are_found_by_label_link_and_hierarchy():
    assert queries.vocabularies_of("culture") == []
    add_vocabulary("culture", ARCTIC, INUIT)
    assert named("ESKIMO", "Ínuit", "Sami") == {"ESKIMO": [INUIT.uri], "Ínuit": [INUIT.uri]}
    assert queries.concepts_named("origin", ["Inuit"]) == {}
    (inuit,) = queries.concepts_at(["https://vocab.getty.edu/page/aat/300017455", BASE]).values()
    assert inuit.synonyms == ["Inuit (people)", "Eskimo"]
    (arctic,) = queries.ancestors([inuit])[inuit]
    assert arctic.uri == ARCTIC.uri


def test_a_new_edition_keeps_what_it_drops_and_can_bring_it_back():
    add_vocabulary("culture", ARCTIC, INUIT)
    vocabulary = add_vocabulary("culture", concept("arctic", "Circumpolar peoples"))
    assert (vocabulary.edition, vocabulary.concept_count) == (2, 1)
    assert list(named("Inuit", "Arctic peoples", "Circumpolar peoples")) == ["Circumpolar peoples"]
    assert queries.concepts_at([INUIT.uri])[INUIT.uri].retired
    add_vocabulary("culture", replace(ARCTIC, retired=True, replaced_by=INUIT.uri), INUIT)
    assert named("Inuit", "Arctic peoples") == {"Inuit": [INUIT.uri], "Arctic peoples": [INUIT.uri]}
