"""Progress counts an object under the region that the catalogue gives it now."""

from importlib import import_module

from django.apps import apps
from django.db import connection

from curatorium.catalog.models import Object
from curatorium.review.auto_accept import audits_by_slice, set_house_rules
from curatorium.review.models import Item, Stratum
from curatorium.review.queries import HouseRules
from curatorium.review.statements import Statement
from curatorium.review.undo import undo
from curatorium.terms.places import region_of
from tests.support.making import command, make_run, review, write_table
from tests.support.snapshots import edit

mending = import_module("curatorium.review.migrations.0005_mend_items")
KOREA, GERMANY, PERU, MALI = map(region_of, ("Korea", "Germany", "Peru", "Mali"))
AT_FIRST = {KOREA: (1, 0), GERMANY: (1, 0), PERU: (1, 0)}


def counts():
    return {
        one.region: (one.total, one.by_people) for one in Stratum.objects.all() if one.total or one.by_people
    }


def test_it_follows_a_correction_and_its_undoing(run, curator):
    correction = review(curator, run, "007", origin=("correct", "Mali"))
    assert counts() == {KOREA: (1, 0), GERMANY: (1, 0), MALI: (1, 1)}
    undo(curator, correction)
    assert counts() == AT_FIRST
    assert not Item.objects.exclude(first_stratum=None).exists()


def test_it_follows_an_edit_under_every_run(run, curator):
    review(
        curator, make_run(run.collection, {"1990.1": {"medium": "Clay"}}, "Later"), "1990.1", medium="accept"
    )
    edit(curator, "1990.1", "origin", Statement("Mali"))
    assert counts() == {MALI: (2, 1), GERMANY: (1, 0), PERU: (1, 0)}


def test_it_follows_a_reimport(run):
    command(
        "import", write_table([{"id": "1990.1", "origin": "Mali"}], images=False), "--collection", "Museum"
    )
    assert counts() == {MALI: (1, 0), GERMANY: (1, 0), PERU: (1, 0)}


def test_a_wrong_audit_stays_in_the_slice_that_it_was_drawn_from(run, curator, admin, engine):
    run.proposals.update(confidence=0.9)
    set_house_rules(admin, HouseRules(audit_share=1))
    command("judge", "--run", run.pk)
    review(curator, run, "007", origin=("correct", "Mali"))
    [(key, audits)] = [one for one in audits_by_slice(1).items() if one[0].basis == "fills"]
    assert (Stratum.objects.get(pk=key.stratum).region, [one.right for one in audits]) == (PERU, [False])


def test_upgrading_moves_items_that_were_left_behind(run, curator):
    review(curator, run, "1990.1", origin="keep", period="keep")
    Object.objects.filter(external_id="1990.1").update(region=MALI)
    mending.follow_regions(apps, connection.schema_editor())
    assert counts() == {MALI: (1, 1), GERMANY: (1, 0), PERU: (1, 0)}


def test_upgrading_reopens_what_was_agreed_in_part(run, curator, admin, desk):
    set_house_rules(admin, HouseRules(second_share=1))
    for one, fields in {"1990.1": ["origin", "period"], "007": ["origin"]}.items():
        review(curator, run, one, **dict.fromkeys(fields, "keep"))
        desk(admin).send(one, part="second", action_origin="keep")
    Item.objects.exclude(second="").update(second="agreed")
    mending.reopen_partly_agreed(apps, None)
    states = dict(Item.objects.values_list("object__external_id", "second"))
    assert states == {"1990.1": "wanted", "007": "agreed", "1990.10": ""}
