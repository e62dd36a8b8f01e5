"""Undoing, importing again and withdrawing agree, whatever their order."""

import csv

import pytest

from curatorium.catalog.models import Claim, Object
from curatorium.core.errors import Stale
from curatorium.inference.proposals.models import SOURCE_TASK, Run
from curatorium.review.decisions import Statement
from curatorium.review.undo import outcome_of_undoing, undo
from tests.support.making import command, make_run, make_user, review, values, write_table
from tests.support.snapshots import accept_by_machine, edit, written


def says(origin):
    table = write_table([{"id": "1", "origin": origin}], images=False)
    return command("import", table, "--collection", "Museum").json["import"]


def decides(user, proposed, choice):
    name = f"Run {Run.objects.count()}"
    return review(
        user, make_run(Object.objects.get().collection, {"1": {"origin": proposed}}, name), "1", origin=choice
    )


def answers_the_source(user, choice):
    return review(user, Run.objects.filter(task=SOURCE_TASK).latest("pk"), "1", origin=choice)


def origin():
    return values("1", "origin")


def changes():
    with written("changes-csv").open(encoding="utf-8-sig") as file:
        return [(row["old"], row["new"]) for row in csv.DictReader(file)]


@pytest.fixture
def offered(api, db):
    """What the queue serves of the source."""
    client = api(make_user("curator"))

    def served():
        reply = client.post("/api/v1/review/next/", {})
        return [one["value"] for one in reply.json()["proposals"]] if reply.status_code == 200 else []

    return served


@pytest.fixture(autouse=True)
def france(db):
    says("France")


@pytest.mark.parametrize(("source", "left"), [("Korea", ["Korea"]), ("Peru", ["Peru"]), ("", [])])
def test_an_undo_gives_what_the_source_says_now(curator, offered, source, left):
    correction = edit(curator, "1", "origin", Statement("Korea"))
    says(source)
    undo(curator, correction)
    assert (origin(), offered(), changes()) == (left, [], [])
    assert Object.objects.get().country == source
    assert "is now what its source says" in outcome_of_undoing(correction)
    says("Mali")
    assert origin() == ["Mali"]


def test_a_withdrawn_import_does_not_come_back_with_an_undo(curator):
    mistake = says("Peru")
    acceptance = decides(curator, "Japan", "accept")
    command("withdraw", mistake)
    assert (origin(), changes()) == (["Japan"], [("France", "Japan")])
    undo(curator, acceptance)
    assert origin() == ["France"]
    says("Peru")
    assert origin() == ["Peru"]


@pytest.mark.parametrize("choice", ["reject", "keep", "accept"])
def test_a_withdrawn_value_is_not_offered_again(curator, offered, choice):
    edit(curator, "1", "origin", Statement("Korea"))
    mistake = says("Peru")
    answer = answers_the_source(curator, choice)
    command("withdraw", mistake)
    undo(curator, answer)
    assert (origin(), offered()) == (["Korea"], [])
    with pytest.raises(Stale, match="no longer gives"):
        answers_the_source(curator, "accept")


def test_an_offer_returns_when_the_import_that_replaced_it_is_withdrawn(curator, offered):
    edit(curator, "1", "origin", Statement("Korea"))
    says("Peru")
    mistake = says("Mali")
    assert offered() == ["Mali"]
    command("withdraw", mistake)
    assert offered() == ["Peru"]


def test_a_colleagues_acceptance_outlasts_an_undo(curator, admin):
    first, second = decides(curator, "Korea", "accept"), decides(admin, "Korea", "accept")
    undo(curator, first)
    assert [(one.wording, one.confirmed) for one in Claim.objects.filter(current=True)] == [("Korea", True)]
    assert f"stays as {admin} left it" in outcome_of_undoing(first)
    assert changes() == [("France", "Korea")]
    undo(admin, second)
    assert [(one.wording, one.confirmed) for one in Claim.objects.filter(current=True)] == [("France", False)]


def test_a_field_that_a_person_emptied_stays_empty(curator, admin, offered):
    emptying = edit(curator, "1", "origin")
    keeping = decides(admin, "Japan", "keep")
    undo(curator, emptying)
    says("")
    says("Peru")
    assert (origin(), offered()) == ([], ["Peru"])
    undo(admin, keeping)
    assert origin() == ["Peru"]


def test_withdrawing_brings_back_a_machines_value_only_while_its_decision_stands(admin):
    says("")
    filling = accept_by_machine(
        make_run(Object.objects.get().collection, {"1": {"origin": "Mali"}}), "1", "origin"
    )
    command("withdraw", says("Peru"))
    assert origin() == ["Mali"]
    mistake = says("Peru")
    undo(admin, filling)
    command("withdraw", mistake)
    assert origin() == []


@pytest.mark.parametrize(
    ("source", "rows"), [("Korea", []), ("Peru", [("Peru", "Korea")]), ("", [("", "Korea")])]
)
def test_a_change_runs_from_what_the_source_says_now(curator, source, rows):
    edit(curator, "1", "origin", Statement("Korea", citation="Kiln mark"))
    says(source)
    assert changes() == rows


def test_keeping_a_value_that_the_source_has_left_is_a_change(curator):
    decides(curator, "Japan", "keep")
    assert changes() == []
    says("Peru")
    assert changes() == [("Peru", "France")]
    answers_the_source(curator, "accept")
    assert changes() == []
