import uuid

import pytest

from curatorium.review.workbench import decisions
from curatorium.review.workbench.undo import undo
from tests.support.making import make_user
from tests.support.pairs import annotator, make_pairs, pair_in, rule


@pytest.fixture
def follow(db, script, curator):
    """Gives the entries since it was last called."""
    call, place = script(curator), {"cursor": ""}

    def entries(status=200):
        page = call("GET pair-decisions/", status, collection="Ground", page_size=1, **place)
        place["cursor"] = page.get("cursor", "")
        return page.get("results", []) + (entries() if page.get("next") else [])

    return entries


def test_each_decision_and_undo_comes_once_with_the_pair_as_it_is(follow):
    make_pairs()
    assert follow() == []
    made = rule(person := annotator(), "en", question="Where does it stand?")
    rule(person, "ja", "reject", "language")
    corrected, rejected = follow()
    assert (corrected["by"], corrected["pair"]["question"]) == (person.username, "Where does it stand?")
    assert (rejected["reason"], rejected["pair"]["status"], follow()) == ("language", "rejected", [])
    undo(person, made)
    (undone,) = follow()
    assert (undone["undoes"], undone["pair"]["status"]) == (corrected["decision"], "unreviewed")
    addition = decisions.Addition("en", "open", pair_in("en").wording._replace(question="And where now?"))
    undo(person, decisions.add(person, pair_in("en"), uuid.uuid4().hex, addition))
    assert [(one["action"], one["pair"]["status"]) for one in follow()] == [
        ("add", "undone"),
        ("undo", "undone"),
    ]


def test_it_tells_nothing_of_a_review_to_someone_who_may_yet_give_one_blind(follow):
    decisions.set_policy(None, make_pairs(), reviews=2)
    first, second = annotator(), annotator()
    undo(first, rule(first, "en", "accept"))
    rule(first, "en", "accept")
    assert follow() == []
    agreed = rule(second, "en", "accept")
    assert [(one["way"], one["pair"]["status"]) for one in follow()] == [("agreed", "accepted")]
    undo(second, agreed)
    assert [set(one) for one in follow()] == [{"id", "pair"}]


def test_a_review_that_takes_effect_late_is_not_skipped(follow):
    decisions.set_policy(None, ground := make_pairs(), reviews=2)
    rule(annotator(), "en", "accept")
    rule(annotator(), "ja", "accept"), rule(annotator(), "ja", "accept")
    assert len(follow()) == 1
    decisions.set_policy(None, ground, reviews=1)
    follow(409)
    assert [one["pair"]["language"] for one in follow()] == ["en", "ja"] and follow() == []


def test_a_closed_collection_or_a_cursor_from_the_future_is_refused(db, script, curator):
    make_pairs()
    script(curator)("GET pair-decisions/", 409, collection="Ground", cursor="0-987654321")
    (outsider := make_user("curator")).sees_all_collections = False
    outsider.save()
    script(outsider)("GET pair-decisions/", 400, collection="Ground")
