"""The walks of every route, over what communities, glossaries, vocabularies and replacements store."""

import pytest

from curatorium.catalog.actions import comment, open_collections
from curatorium.catalog.holds import withhold_all
from curatorium.catalog.own_fields import add_field
from curatorium.review.communities.actions import suggest
from curatorium.review.statements import Statement
from tests.support.busy_site import count_from_one
from tests.support.communities import new_reviewer, signed_in
from tests.support.glossaries import add_glossary
from tests.support.making import make_collection, make_user, work_off
from tests.support.replacing import replaced
from tests.support.routes import routes, text_of
from tests.support.snapshots import edit
from tests.support.vocabularies import add_vocabulary, concept

WORD = "Xanadu"
QUERIES = ({}, {"collection": "Museum", "field": "culture"})
SHOWN_TO_CURATORS = {
    *(f"/api/v1/{name}/" for name in ("suggestions", "withholdings", "replacements", "decisions")),
    *("/api/v1/contentious-values/", "/api/v1/values/matches/", "/objects/facets/"),
}


def showing(user, paths=()):
    client = signed_in(user)
    paths = paths or {path for path, may, _ in routes(1) if may in user.may} - {"/api/v1/", "/api/v1/schema/"}
    return {path for path in paths for one in QUERIES if WORD in text_of(client.get(path, one, follow=True))}


@pytest.mark.full
def test_they_stay_within_their_collection_and_go_with_a_withheld_object(admin):
    count_from_one()
    add_field(admin, name="use", label="Use", kind="term")
    add_vocabulary("culture", concept("inuit", "Inuit"))
    add_glossary()
    objects = make_collection(
        [{"id": WORD, "title": f"Eskimo {WORD}", "culture": f"{WORD}an"}]
    ).holdings.all()
    own = make_collection([{"id": "mine", "title": "Eskimo boot", "culture": "Inuit"}], "Mine", images=False)
    edit(admin, WORD, "use", Statement(f"{WORD} rites"))
    replaced(admin, [f"{WORD}an"], f"{WORD} people")
    reviewer = new_reviewer(objects)
    suggest(reviewer, objects.get(), "title", f"{WORD} drum", "Haida", f"We say {WORD}")
    comment(reviewer, objects.get(), f"{WORD} is ours")
    withhold_all(reviewer, objects, f"{WORD} is secret")
    work_off()
    open_collections(admin, limited := make_user("curator"), [own])
    for user in (limited, make_user("annotator"), new_reviewer(own.holdings.all(), "Others")):
        assert showing(user) == set(), user.role
    assert showing(make_user("curator"), SHOWN_TO_CURATORS) == SHOWN_TO_CURATORS
