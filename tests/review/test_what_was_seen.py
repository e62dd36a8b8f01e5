"""A write applies only to what the person saw, and U only to what it names."""

import random

import pytest

from curatorium.catalog.models import Claim, Object
from curatorium.review.auto_accept import set_house_rules
from curatorium.review.models import Item, Opinion, Submission
from curatorium.review.queries import HouseRules, last_undoable
from curatorium.review.statements import Statement
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, make_run, make_user, review, values
from tests.support.snapshots import edit


def second():
    return Item.objects.get(object__external_id="1990.10").second


@pytest.fixture
def reviewed(run, curator, admin):
    set_house_rules(admin, HouseRules(second_share=1))
    return review(curator, run, "1990.10", creator="keep", origin="keep", period=("correct", "1515"))


@pytest.fixture
def disputed(reviewed, admin, desk):
    client = desk(admin)
    form = {"action_creator": "keep", "action_origin": "keep", "action_period": "correct"}
    client.submit(client.open("1990.10"), value_period="1516", **form)
    return desk(make_user("curator"))


def sourced(wording):
    edit(make_user("curator"), "1990.10", "period", Statement(wording, citation="Meder 1932"))


def date():
    held = Claim.objects.filter(object__external_id="1990.10", field="period", current=True)
    return dict(held.values_list("wording", "citation"))


@pytest.mark.parametrize(
    ("ruling", "left"),
    [
        ("keep", {"1513": "Meder 1932"}),
        ("both", {"1513": "Meder 1932", "1515": "", "1516": ""}),
        ("second", {"1516": ""}),
    ],
)
def test_settling_shows_a_newer_date_before_it_can_replace_it(disputed, ruling, left):
    early = disputed.open("1990.10")
    assert "now says" not in early.text
    sourced("1513")
    refused = disputed.submit(early, action_period="first")
    assert (refused.status_code, date()) == (409, {"1513": "Meder 1932"})
    for page in (refused, disputed.open("1990.10")):
        assert all(text in page.text for text in ("now says", "1513", "Meder 1932"))
    disputed.submit(refused, action_period=ruling)
    assert (date(), second()) == (left, "settled")


def test_settling_keeps_a_source_added_to_the_view_that_it_takes(disputed):
    sourced("1515")
    disputed.submit(disputed.open("1990.10"), action_period="first")
    assert date() == {"1515": "Meder 1932"}


def test_settling_does_not_take_a_view_that_was_amended_since(disputed, admin, desk):
    page, client = disputed.open("1990.10"), desk(admin)
    client.submit(client.open("1990.10"), action_period="correct", value_period="1600")
    refused = disputed.submit(page, action_period="second")
    assert (refused.status_code, date()) == (409, {"1515": ""})
    assert "1600" in refused.text


@pytest.mark.parametrize("part", ["first", "second", "third"])
def test_a_form_is_safe_twice_and_can_be_amended(request, run, admin, desk, part):
    request.getfixturevalue({"first": "run", "second": "reviewed", "third": "disputed"}[part])
    client = desk(make_user("curator"))
    page, before = client.open("1990.10"), Submission.objects.count()
    assert page.context["part"] == part
    for _ in range(2):
        saved = client.submit(page, action_period="correct", value_period="1551", accept_all="")
        assert (saved.status_code, Submission.objects.count()) == (302, before + 1)
    refused = client.submit(page, action_period="correct", value_period="1517")
    assert refused.status_code == 409
    assert client.submit(refused).status_code == 302
    if part == "second":
        assert [one.second[0].wording for one, *_ in desk(admin).open("1990.10").context["disputes"]] == [
            "1517"
        ]
    else:
        assert values("1990.10", "period") == ["1517"]


def test_a_form_whose_save_was_undone_does_not_say_saved(run, curator, desk):
    client = desk(curator)
    page = client.open("007")
    client.submit(page, accept_all="")
    client.undo()
    assert client.submit(page, accept_all="").status_code == 409


def test_an_object_is_agreed_only_when_every_field_is(reviewed, admin, desk):
    client, other = desk(admin), desk(make_user("curator"))
    early = other.open("1990.10")
    client.submit(client.open("1990.10"), action_origin="keep")
    assert (second(), client.next_id("?queue=second")) == ("wanted", "1990.10")
    refused = other.submit(early, action_origin="keep", action_creator="keep")
    assert refused.status_code == 409
    other.submit(refused)
    assert second() == "wanted"
    client.submit(client.open("1990.10"), action_period="correct", value_period="1515")
    assert (second(), Opinion.objects.count()) == ("agreed", 3)


def test_agreement_does_not_cover_a_later_decision(reviewed, run, curator, admin, desk):
    form = {"action_creator": "keep", "action_origin": "keep", "action_period": "correct"}
    desk(admin).send("1990.10", part="second", value_period="1515", **form)
    review(curator, run, "1990.10", origin=("correct", "Austria"))
    assert second() == "wanted"


def test_settling_one_field_leaves_the_others_waiting(reviewed, admin, desk):
    desk(admin).send("1990.10", part="second", action_period="keep")
    desk(make_user("curator")).send("1990.10", part="third", action_period="first")
    assert second() == "wanted"
    desk(admin).send("1990.10", part="second", action_creator="keep", action_origin="keep")
    assert second() == "settled"


def test_a_second_reviewer_is_not_told_of_the_firsts_rejection(run, curator, admin, desk):
    set_house_rules(admin, HouseRules(second_share=1))
    review(curator, run, "007", origin="reject")
    page = desk(admin).open("007")
    assert "Turned down" not in page.text
    assert "Y fills in" in page.text


@pytest.fixture
def europe(db):
    museum = make_collection([{"id": one} for one in "abcd"], images=False)
    run = make_run(museum, {one: {"origin": "Europe"} for one in "abcd"})
    return [
        f"/review/bulk/{run.proposals.first().pk}/",
        *run.proposals.order_by("pk").values_list("pk", flat=True),
    ]


def origins():
    return [values(one, "origin") for one in "abcd"]


def ticks(page):
    return [(obj.external_id, ticked) for obj, _, ticked in page.context["cards"]]


def test_a_refused_grid_unticks_what_changed_and_shows_it_first(europe, curator, admin, desk):
    client = desk(curator)
    page = client.get(europe[0])
    edit(admin, "c", "origin", Statement("France"))
    edit(admin, "d", "origin", Statement("Italy"))
    refused = client.submit(page, proposal=europe[2:])
    assert ticks(refused) == [("c", False), ("d", False), ("a", False), ("b", True)]
    assert "“c”, “d” have changed" in refused.text
    client.submit(refused)
    assert origins() == [[], ["Europe"], ["France"], ["Italy"]]


def test_a_grid_is_safe_twice_and_can_be_amended(europe, curator, desk):
    client = desk(curator)
    page = client.get(europe[0])
    assert [client.submit(page, proposal=europe[1]).status_code for _ in range(2)] == [302, 302]
    refused = client.submit(page, proposal=europe[1:3])
    assert refused.status_code == 409
    assert ticks(refused) == [("b", True), ("c", False), ("d", False)]
    client.submit(refused)
    assert origins() == [["Europe"], ["Europe"], [], []]


def test_an_undone_group_returns_whole(europe, curator, desk):
    client = desk(curator)
    client.submit(client.get(europe[0]), proposal=europe[1])
    page = client.get("/review/bulk/?collection=Museum")
    assert page.context["groups"] == []
    back = client.post(page.context["last"].url, follow=True)
    assert back.redirect_chain == [("/review/bulk/?collection=Museum", 302)]
    assert [len(group.proposals) for *_, group in back.context["groups"]] == [4]
    assert ticks(client.get(europe[0])) == [("a", True), ("b", False), ("c", False), ("d", False)]


def test_a_refused_undo_does_not_block_earlier_ones(run, curator, admin, desk):
    review(curator, run, "007", origin="accept")
    review(curator, run, "1990.1", origin=("correct", "Seoul"))
    edit(admin, "1990.1", "origin", Statement("Gwangju"))
    client = desk(curator)
    assert "Could not undo your review of “Moon jar”" in client.undo().text
    assert "Undone: your review of “007”" in client.undo().text
    assert (values("007", "origin"), values("1990.1", "origin")) == ([], ["Gwangju"])


def test_u_names_an_edit_made_on_another_page(run, curator, desk):
    edit(curator, "1990.1", "origin", Statement("Seoul"))
    name, client = "your edit of the origin on the page of “Moon jar”", desk(curator)
    assert name in client.next().text
    assert f"Undone: {name}" in client.undo().text


def test_labels_and_withholding_show_wherever_people_decide(request, run, engine, curator, admin, desk):
    command("judge", "--run", run.pk)
    Object.objects.filter(external_id="1990.10").update(withheld=True, knowledge_labels=["TK Attribution"])
    set_house_rules(admin, HouseRules(second_share=1))
    pages = [desk(curator).get(f"/review/bulk/{run.proposals.get(value='Germany').pk}/")]
    pages.append(desk(curator).open("1990.10"))
    review(curator, run, "1990.10", creator="keep", origin="reject", period=("correct", "1515"))
    pages.append(desk(admin).open("1990.10"))
    desk(admin).send("1990.10", part="second", action_period="keep")
    pages += [desk(make_user("curator")).open("1990.10"), desk(curator).get("/judge/")]
    assert [page.context["part"] for page in pages[1:4]] == ["first", "second", "third"]
    assert [("TK Attribution" in page.text, "Withheld" in page.text) for page in pages] == [(True, True)] * 5
    assert "Melencolia" not in desk(make_user("viewer")).get("/judge/").text


@pytest.mark.parametrize("seed", range(3))
def test_second_reviews_in_any_order_agree_only_what_they_cover(reviewed, desk, seed):
    first = {"creator": "Albrecht Dürer", "origin": "Germany", "period": "1515"}
    chance, people = random.Random(seed), [make_user("curator") for _ in range(2)]
    views = []  # those that stand, oldest first: who gave it, of which field, and whether it agrees
    for _ in range(12):
        who, field, agrees = chance.choice(people), chance.choice([*first]), chance.random() < 0.8
        own = [one for one in views if one[0] == who]
        if own and chance.random() < 0.25:
            undo(who, last_undoable(who))
            views.pop(max(at for at, one in enumerate(views) if one[0] == who))
        else:
            form = {f"action_{field}": "correct", f"value_{field}": first[field] if agrees else "1600"}
            is_taken = any(by != who and name == field for by, name, _ in views)
            is_open = not is_taken and (own or second() == "wanted")
            assert desk(who).send("1990.10", part="second", **form).status_code == (302 if is_open else 409)
            views += [(who, field, agrees)] if is_open else []
        latest = {name: same for _, name, same in views}
        covered = "agreed" if latest.keys() == first.keys() else "wanted"
        assert second() == (covered if all(latest.values()) else "disputed")
