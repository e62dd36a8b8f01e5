"""The judge beside a vocabulary, and what a proposal's agreeing does not vouch for."""

import subprocess
import sys

import pytest

from curatorium.catalog.models import Claim
from curatorium.judging.cases import Case, Reference
from curatorium.judging.queries import awaiting_verdict
from curatorium.judging.rules import settle
from curatorium.judging.vocabularies import settle_here
from curatorium.review.browsing.counts import count
from curatorium.review.browsing.selection import Selected
from tests.support.making import command, make_collection, make_run
from tests.support.vocabularies import BASE, add_vocabulary, concept


def label(field, proposal, *references, judge=settle_here):
    ruling = judge(Case(field, proposal, tuple(map(Reference, references))))
    return ruling and ruling.label


def test_synonyms_and_hierarchy_settle_what_the_tables_do_not_know(db):
    add_vocabulary(
        "culture",
        concept("sepik", "Sepik peoples"),
        concept("iatmul", "Iatmul", "Yatmul", "Big Sepik", broader="sepik", fr="Iatmoul"),
        concept("abelam", "Abelam", "Ambulas", broader="sepik"),
        concept("kwoma", "Kwoma"),
    )
    add_vocabulary(
        "origin",
        concept("jp", "Japan"),
        concept("tochigi", "Tochigi", broader="jp"),
        concept("mashiko", "Mashiko", broader="tochigi"),
    )
    add_vocabulary(
        "creator", concept("greco", "El Greco", "Domenikos Theotokopoulos"), concept("goya", "Goya")
    )
    expected = [
        ("culture", "Abelam", "Ambulas", "correct"),
        ("culture", "Probably Abelam", "ambulas (?)", "correct"),
        ("culture", "Iatmoul", "Big Sepik", "correct"),
        ("culture", "Sepik peoples", "Ambulas", "partial"),
        ("culture", "Abelam", "Sepik peoples", "partial"),
        ("culture", "Abelam", "Yatmul", "incorrect"),
        ("culture", "Not Abelam", "Ambulas", "incorrect"),
        ("culture", "Kwoma", "Ambulas", None),
        ("culture", "Japanese", "Japan", "correct"),
        ("origin", "Japan", "Mashiko", "correct"),
        ("origin", "Tochigi", "Mashiko", "partial"),
        ("creator", "El Greco", "Attributed to Domenikos Theotokopoulos", "correct"),
        ("creator", "El Greco", "Workshop of Domenikos Theotokopoulos", "incorrect"),
        ("creator", "Goya", "Domenikos Theotokopoulos", "incorrect"),
    ]
    assert [(*case[:3], label(*case[:3])) for case in expected] == expected
    assert label("culture", "Abelam", "Ambulas", judge=settle) is None
    assert label("culture", "Abelam", "Yatmul", "Unlisted") is None


def test_a_claims_identifier_says_which_namesake_it_means(db):
    add_vocabulary("culture", concept("a", "Bira", "Kibira"), concept("b", "Bira", "Birasa"))
    museum = make_collection([{"id": one, "culture": "Bira"} for one in "ab"], images=False)
    Claim.objects.filter(object__external_id="a").update(authority=BASE + "a")
    run = make_run(museum, {one: {"culture": "Kibira"} for one in "ab"})
    rulings = [settle(case) for _, case in awaiting_verdict(run.proposals.order_by("object"))]
    assert [one and one.label for one in rulings] == ["correct", None]


def test_inuit_is_not_the_same_as_eskimo_which_covers_the_yupik_too():
    assert label("culture", "Inuit", "Eskimo", judge=settle) == "partial"
    assert label("culture", "Eskimo", "Inuit", judge=settle) == "partial"
    assert label("culture", "Inuit", "Eskimo, Alaska", judge=settle) != "correct"


@pytest.mark.any_database
def test_the_rules_still_need_no_site():
    script = "import sys, curatorium.judging.rules; sys.exit('django.db.models' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_facets_pool_synonyms_and_offer_broader_concepts(curator):
    command("field", "add", "subjects", "--label", "Subjects", "--kind", "term")
    add_vocabulary(
        "subjects",
        concept("bird", "birds"),
        *(concept(one, one, broader="bird") for one in ("owls", "hawks")),
    )
    add_vocabulary(
        "culture", concept("sepik", "Sepik"), concept("abelam", "Abelam", "Ambulas", broader="sepik")
    )
    rows = [("Abelam", "owls; hawks"), ("ambulas?", "Owls"), ("Sepik", "cats"), ("Kwoma", ""), ("", "")]
    make_collection(
        [{"id": str(n), "culture": c, "subjects": s} for n, (c, s) in enumerate(rows)], images=False
    )
    for selection in ("", "collection=Museum"):
        counts = count(curator, Selected(selection)).by_facet
        assert counts["culture"] == {"Sepik": 3, "Abelam": 2, "Kwoma": 1, "-": 1}
        assert counts["subjects"] == {"birds": 2, "owls": 2, "hawks": 1, "cats": 1, "-": 2}
    for name in ("culture", "subjects"):
        assert {one: count(curator, Selected(f"{name}={one}")).total for one in counts[name]} == counts[name]
