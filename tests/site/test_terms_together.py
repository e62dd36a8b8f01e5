"""An own field that has a vocabulary, a contentious term, a suggestion, a link and a replacement at once."""

import csv
import uuid

import pytest

from curatorium.catalog.models import Claim, Collection, Object
from curatorium.catalog.search.queries import matching
from curatorium.review.communities.actions import suggest
from curatorium.review.contentious.queries import values_for
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.models import Action
from tests.support.communities import new_reviewer
from tests.support.glossaries import add_glossary
from tests.support.making import command, make_collection, make_run, review, scratch, work_off, write_table
from tests.support.replacing import held, replaced, undone
from tests.support.vocabularies import BASE, add_vocabulary, concept

ROWS = [
    {"id": "1", "title": "Mask", "subjects": "Eskimo; fowl"},
    {"id": "2", "title": "Hook", "subjects": "Eskimo"},
    {"id": "3", "title": "Comb", "subjects": ""},
]
WORDINGS = ["Inuit; fowl", "Inuit; tuktu", "Inuit"]
LINKS = [f"{BASE}inuit; {BASE}birds", f"{BASE}inuit; ", f"{BASE}inuit"]


def done(*arguments):
    result = command(*arguments)
    assert result.status == 0, result
    work_off()
    return result.json


def imported(rows):
    return done("import", write_table(rows, images=False), "--collection", "Museum")


def state():
    return held("subjects"), held("subjects", "authority")


@pytest.fixture
def replacement(curator):
    done("field", "add", "subjects", "--label", "Subjects", "--kind", "term")
    add_vocabulary("subjects", concept("inuit", "Inuit", "Eskimo"), concept("birds", "birds", "fowl"))
    add_glossary()
    museum = make_collection(ROWS, images=False)
    review(curator, make_run(museum, {"3": {"subjects": "Inuit"}}), "3", subjects="accept")
    hook = Object.objects.get(external_id="2")
    made = suggest(new_reviewer(museum.holdings.all()), hook, "subjects", "tuktu", "iu", "It shows one")
    choice = Choice("subjects", Action.ACCEPT, made.proposal)
    decide(curator, uuid.uuid4().hex, [Sheet(hook.pk, hook.version, [choice], made.item)])
    assert values_for(None).count() == 2
    replaced(curator, "fowl", "fowl", field="subjects", identifier=BASE + "birds")
    replacement = replaced(curator, "Eskimo", "Inuit", field="subjects", identifier=BASE + "inuit")
    assert state() == (WORDINGS, LINKS) and not values_for(None).exists()
    return replacement


def test_it_outlasts_imports_withdrawals_a_new_edition_and_deleting_the_run(replacement, curator):
    later = imported([{**row, "title": "Carving"} for row in ROWS])
    assert state() == (WORDINGS, LINKS) and matching(Object.objects.all(), "eskimo").count() == 2
    done("withdraw", later["import"])
    add_vocabulary("subjects", concept("inuit", "Inuit"))
    done("run", "delete", "Other system")
    assert state() == (WORDINGS, LINKS) and matching(Object.objects.all(), "eskimo").count() == 2
    undone(curator, replacement)
    assert held("subjects") == ["Eskimo; fowl", "Eskimo; tuktu", "Inuit"] and values_for(None).count() == 2


def test_its_own_table_changes_nothing_and_the_hand_over_has_it_all(replacement):
    for format in ("handover-csv", "csv"):
        done("export", "--collection", "Museum", "--format", format, "--out", out := scratch() / "out.csv")
        rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
        assert [BASE + "inuit" in str(row) and "Eskimo" not in row["subjects"] for row in rows] == [True] * 3
        assert done("import", out, "--collection", "Museum")["conflicts"] == 0
        assert state() == (WORDINGS, LINKS)


def test_the_first_import_is_withdrawn_and_the_collection_deleted(replacement, client, curator):
    command("withdraw", Collection.objects.get().imports.get().pk)
    work_off()
    client.force_login(curator)
    for obj in Object.objects.all():
        assert client.get(f"/objects/{obj.pk}/").status_code == 200
    undone(curator, replacement)
    done("collection", "delete", "Museum")
    assert not Claim.objects.exists()
