import pytest

from curatorium.core.errors import Stale
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.models import Item, Opinion
from curatorium.review.queries import HouseRules, last_undoable
from curatorium.review.undo import undo
from tests.support.making import make_user, review, values


@pytest.fixture
def first(run, curator, admin):
    set_house_rules(admin, HouseRules(second_share=1))
    return review(curator, run, "1990.1", origin=("correct", "Gwangju"), period="keep")


def second():
    return Item.objects.get(object__external_id="1990.1").second


def disagree(client, **more):
    form = {"action_origin": "correct", "value_origin": "Seoul", "citation_origin": "Kim 1990", **more}
    return client.send("1990.1", part="second", action_period="accept", **form)


def test_it_is_off_until_a_share_is_set(run, curator):
    review(curator, run, "1990.1", origin="keep", period="keep")
    assert second() == ""


def test_the_second_reviewer_is_someone_else_and_sees_nothing_of_the_first(first, curator, admin, desk):
    assert desk(curator).next_id("?queue=second") is None
    assert disagree(desk(curator)).status_code == 409
    page = desk(admin).next()
    assert page.context["part"] == "second"
    assert "Korea" in page.text
    assert not any(word in page.text for word in ("Gwangju", "Decided by"))


def test_agreement_is_on_the_value_that_is_left(first, admin, desk):
    disagree(desk(admin), value_origin="gwangju")
    assert second() == "agreed"
    assert [
        (name, share.value) for name, share, _ in desk(admin).get("/review/progress/").context["agreement"]
    ] == [*(("Date", 1), ("Origin", 1), ("All fields", 1))]


@pytest.mark.parametrize(
    ("ruling", "left"), [("first", ["Gwangju"]), ("second", ["Seoul"]), ("both", ["Gwangju", "Seoul"])]
)
def test_a_third_person_settles_it(first, curator, admin, desk, ruling, left):
    disagree(desk(admin))
    assert (second(), values("1990.1", "origin")) == ("disputed", ["Gwangju"])
    for party in (curator, admin):
        assert desk(party).next_id("?queue=disputes") is None
        assert desk(party).send("1990.1", part="third", action_origin=ruling).status_code == 409
    third = make_user("curator")
    assert "Kim 1990" in desk(third).next("?queue=disputes").text
    desk(third).send("1990.1", part="third", action_origin=ruling)
    assert (second(), values("1990.1", "origin")) == ("settled", left)
    with pytest.raises(Stale):
        undo(curator, first)
    undo(third, last_undoable(third))
    assert (second(), values("1990.1", "origin")) == ("disputed", ["Gwangju"])


def test_an_opinion_is_given_once_and_lapses_with_either_side(first, curator, admin, desk):
    for _ in range(2):
        form = {"part": "second", "request_key": "k", "action-origin": "keep"}
        assert desk(admin).post(f"/review/{first.decisions.first().item_id}/", form).status_code == 302
    assert Opinion.objects.count() == 1
    undo(admin, last_undoable(admin))
    assert second() == "wanted"
    disagree(desk(admin))
    undo(curator, first)
    assert second() == ""
    assert desk(admin).get("/review/progress/").context["agreement"] == []
