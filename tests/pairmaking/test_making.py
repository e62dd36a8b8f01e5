"""From a collection's claims to review, through the command."""

import math
from collections import Counter
from functools import partial

import pytest

from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.vqa.models import Pair
from curatorium.catalog.vqa.queries import Trust, pairs_of
from curatorium.core.jobs.leases import Lease, free_chunks, take
from curatorium.inference.proposals.profiles import choose_model
from curatorium.pairmaking.actions import start_batch
from curatorium.pairmaking.models import Batch, Mismatch, Plan
from curatorium_workers.engines.base import EngineUnavailable, Reply
from curatorium_workers.handlers import make_pairs as handler
from curatorium_workers.handlers.make_pairs import make_pairs
from tests.support.making import command, make_collection, make_run, review
from tests.support.pair_models import WORKS, make, obliging, reasons
from tests.support.pairs import assert_buckets_are_true

ALL = "--include-imported"


def test_pairs_pass_every_stage_and_wait_for_review(works):
    result = make(ALL, "--language", "en,ar", "--language", "Japanese")
    assert (result.status, result.json["made"]) == (0, 8 * (1 + 3 * 3 * 3)) == (0, Pair.objects.count())
    assert reasons(result, "fill") == {"The value has no wording in this language": 16}
    own = Pair.objects.filter(object__external_id="w1", field="origin")
    assert dict(own.filter(kind="open").values_list("language", "answer")) == {
        "en": "Present-day country that this vase comes from: Germany.",
        "ar": "البلد الذي جاءت منه هذه القطعة بحدوده الحالية: ألمانيا.",
        "ja": "この作品は現在のドイツに由来します。",
    }
    pair = own.get(kind="mcq", language="ja")
    assert (pair.claim.wording, pair.answer, pair.image) == (
        "Nuremberg, Germany",
        "ドイツ",
        pair.object.cover,
    )
    assert [one["stage"] for one in pair.stages] == ["select", "fill", "refine", "options", "filter"]
    assert "written by a model" in pair.stages[1]["note"]
    assert {(pair.status, trust) for pair, trust in pairs_of(works.holdings.all())} == {
        ("unreviewed", Trust.UNCHECKED)
    }
    assert_buckets_are_true()


def test_answers_are_balanced_and_true_only_where_they_state_the_fact(works):
    make(ALL, "--language", "en,fr")
    choices = Pair.objects.filter(kind="mcq")
    places = Counter((one.language, one.field, one.options.index(one.answer)) for one in choices)
    assert len(places) == 24 and set(places.values()) == {2}
    statements = Pair.objects.filter(kind="tf", language="en", field="creator")
    assert Counter(one.answer for one in statements) == {"True": 4, "False": 4}
    assert all((one.claim.wording in one.question) == (one.answer == "True") for one in statements)


def test_making_again_adds_nothing_and_asks_no_model(works, models):
    make(ALL)
    before, asked = Pair.objects.count(), len(models.requests)
    Pair.objects.filter(field="creator").update(status="rejected", question="Edited?")
    again = make(ALL, "--seed", "9", "--refiner", "other")
    assert (again.json["made"], Pair.objects.count(), len(models.requests)) == (0, before, asked)
    assert reasons(again, "fill") == {"Made before": 32}


def test_only_reviewed_values_are_used_unless_asked_and_a_correction_makes_new_pairs(works, curator):
    assert "has a reviewed value yet" in make().json["error"] and not Batch.objects.exists()
    review(curator, make_run(works, {"w0": {"origin": "Korea"}}), "w0", origin="keep")
    assert reasons(make(), "select") == {"Not reviewed": 3}
    assert {one.claim.wording for one in Pair.objects.all()} == {"Japan"}
    review(curator, make_run(works, {"w0": {"origin": "China"}}, "Second"), "w0", origin="accept")
    assert make().json["made"] == 3
    assert set(Pair.objects.filter(claim__wording="Japan").values_list("status", flat=True)) == {"flagged"}
    assert Pair.objects.filter(claim__wording="China", claim__current=True).count() == 3


def test_no_guess_is_stated_as_a_fact(db, models):
    guesses = {
        "creator": ["Attributed to Rubens", "Workshop of Rubens", "Rubens (?)", "Unknown", "Yoruba artist",
                    "Rubens or Van Dyck", "Possibly Rubens; Van Dyck"],
        "origin": ["probably Iran", "Iran or Iraq", "Iran; Iraq", "Ottoman Empire", "Said to be from Peru",
                   "Found in Egypt", "Paris, Texas?"],
        "date": ["n.d.", "after 1200", "1650 or 1750", "probably 1650", "Ming dynasty", "2000 BCE–100 CE"],
        "culture": ["possibly Moche", "Unknown"],
        "title": ["Untitled"],
    }  # fmt: skip
    rows = [{"id": f"{name} {text}", name: text} for name, texts in guesses.items() for text in texts]
    make_collection([*rows, {**WORKS[0], "id": "withheld"}, {"id": "machine", "origin": "Peru"}])
    Object.objects.filter(external_id="withheld").update(withheld=True)
    Claim.objects.filter(object__external_id="machine").update(source=Source.objects.create(kind="policy"))
    result = make(ALL)
    assert list(Pair.objects.values_list("claim__wording")) == [] and models.requests == []
    assert reasons(result, "select")["Made by a model, and seen by no person"] == 1


def test_one_of_several_makers_is_never_the_whole_answer_nor_a_wrong_option(db, models):
    make_collection([*WORKS, {"id": "joint", "creator": "Claude Monet; Ilya Repin"}])
    make(ALL)
    pairs = Pair.objects.filter(object__external_id="joint")
    assert {one.kind for one in pairs} == {"mcq", "tf"}
    assert not any("Repin" in one.wording.prompt for one in pairs)


def test_a_discarded_refinement_leaves_the_templates_wording(works, models):
    models.reply = lambda one: (
        obliging(one) if one.choices else Reply("Who made this vase?\nAnswer: A potter.")
    )
    assert reasons(make(ALL, "--limit", "1"), "refine") == {"Lost the fact": 4}
    pair = Pair.objects.get(kind="open", field="creator")
    assert (pair.question, pair.answer) == (
        "Who made this object?",
        "Maker of this object: Hiroshige Utagawa.",
    )
    assert "discarded: lost the fact" in pair.stages[2]["note"]


@pytest.mark.parametrize("lean", [-20, 20])
def test_the_filter_tells_images_apart_whether_the_model_leans_to_yes_or_no(works, models, lean):
    wrong = Object.objects.get(external_id="w1")

    def reply(request):
        answer = obliging(request, lean)
        is_wrong = request.image and request.image.name == wrong.cover.sha256
        return (
            Reply(choice_logprobs=(2 * (lean - 30) - 1 - answer.choice_logprobs[0], -30.5))
            if is_wrong
            else answer
        )

    models.reply = reply
    result = make(ALL)
    assert result.json["stages"]["filter"]["counts"] == {
        "passed": 70,
        "dropped": 10,
        "skipped": 0,
        "failed": 0,
    }
    assert Mismatch.objects.get().object == wrong and not wrong.pairs.exists()
    models.reply = partial(obliging, lean=lean)
    assert (make(ALL).json["made"], make(ALL, "--no-filter").json["made"]) == (0, 10)


@pytest.mark.parametrize(
    "bad",
    [Reply(error="Out of memory."), Reply("No"), Reply("Hm"), Reply(choice_logprobs=(-math.inf, -math.inf))],
)
def test_a_failure_of_the_filter_is_no_drop_and_is_tried_again(works, models, settings, bad):
    settings.CACHE_REPLIES = False
    models.reply = lambda one: bad if one.choices else obliging(one)
    result = make(ALL, "--limit", "1")
    assert (result.status, result.json["made"], Mismatch.objects.count()) == (1, 0, 0)
    assert result.json["stages"]["filter"]["counts"] == {
        "passed": 0,
        "dropped": 0,
        "skipped": 0,
        "failed": 10,
    }
    models.reply = obliging
    assert make(ALL, "--limit", "1").json["made"] == 10


@pytest.mark.parametrize(("refiner", "is_reworded"), [("", False), ("multilingual", True)])
def test_the_default_model_rewords_only_english(works, models, refiner, is_reworded):
    make(ALL, "--limit", "1", "--language", "en,fr", "--refiner", refiner)
    pairs = Pair.objects.filter(field="creator", kind="open")
    notes = {one.language: one.stages[2]["note"] for one in pairs}
    assert notes["en"] != "Not refined."
    assert (notes["fr"] != "Not refined.") == is_reworded
    assert any("Qui a" in request.prompt for request in models.requests) == is_reworded


def test_a_failure_to_refine_is_counted_as_one(works, models):
    models.reply = lambda one: Reply(error="Too long.") if "Who made" in one.prompt else obliging(one)
    result = make(ALL, "--limit", "1")
    assert (result.status, result.json["failed"], result.json["made"]) == (1, 1, 7)


def test_a_batch_goes_on_from_where_its_model_went_away(works, models):
    def reply(request):
        if "Repin" in request.prompt:
            raise EngineUnavailable("The server is down.")
        return obliging(request)

    models.reply = reply
    stopped = make(ALL)
    assert (stopped.status, stopped.json["made"]) == (1, 40) and "--resume" in stopped.json["warnings"][0]
    models.reply = obliging
    assert command("make-pairs", "--resume", stopped.json["batch"]).json["made"] == 80


def test_a_chunk_met_twice_counts_once(works):
    start_batch("Museum", Plan(["en"], include_imported=True), choose_model("a"), choose_model("b"), None)
    make_pairs(lease := take(free_chunks("models")))
    once = Batch.objects.get().tallies
    make_pairs(Lease(lease.chunk))
    assert Batch.objects.get().tallies == once


def test_an_object_withheld_while_the_models_work_gets_no_pairs(works, models):
    models.reply = lambda one: Object.objects.update(withheld=True) and obliging(one)
    assert reasons(make(ALL), "select") == {"The object is withheld": 8 * 4} and not Pair.objects.exists()


def test_nor_does_one_that_is_withheld_after_their_last_reply(works, monkeypatch):
    save = handler.save_pairs
    monkeypatch.setattr(
        handler, "save_pairs", lambda *given: Object.objects.update(withheld=True) and save(*given)
    )
    assert reasons(make(ALL), "review") == {"The object is withheld": 40} and not Pair.objects.exists()


@pytest.mark.parametrize(
    ("more", "says"),
    [
        (("--language", "sw"), "no templates for “sw”"),
        (("--language", "no such"), "not a language"),
        (("--country", "Japan"), "needs --wikidata"),
        (("--words", "zebra"), "No such object"),
    ],
)
def test_bad_requests_are_refused(works, more, says):
    result = make(ALL, *more)
    assert result.status == 2 and says in result.json["error"] and not Batch.objects.exists()
