from curatorium.datasets.snapshots.queries import read_rows
from curatorium.evaluation.training.actions import start_training
from curatorium.evaluation.training.examples import ExampleFile, examples_in
from curatorium.evaluation.training.plans import Plan
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.review.models import Item
from curatorium.review.undo import undo
from curatorium_workers.engines.base import Reply
from tests.support.making import command, make_collection, make_run, review, scratch
from tests.support.pairs import make_pairs, record
from tests.support.snapshots import frozen, ids_in


def score(run):
    result = command("score", "--run", run.pk)
    assert result.status == 0, result
    return result.json


def origin(run):
    return {key: score(run)["fields"]["origin"][key] for key in ("accuracy", "n")}


def test_a_run_is_judged_and_scored(run, engine):
    scores = score(run)
    assert (scores["exact_match"], scores["partial_match"], scores["objects"]) == (0.5, 1, 2)
    assert {name: (one["accuracy"], one["n"]) for name, one in scores["fields"].items()} == {
        "title": (None, 0),
        "creator": (1, 1),
        "culture": (None, 0),
        "origin": (0.5, 2),
        "period": (1, 2),
    }
    assert {name: one["exact_match"] for name, one in scores["regions"].items()} == {
        "Europe": 1,
        "East Asia": 0,
    }


def test_a_person_outranks_the_judge_until_they_undo(run, engine, curator):
    submission = review(curator, run, "1990.10", origin="reject")
    assert origin(run) == {"accuracy": 0, "n": 2}
    undo(curator, submission)
    review(curator, run, "1990.1", origin="accept")
    assert origin(run) == {"accuracy": 1, "n": 2}


def test_a_correction_gives_an_uncatalogued_object_its_reference(run, engine, curator):
    review(curator, run, "007", origin=("correct", "Mali"))
    assert origin(run) == {"accuracy": 1 / 3, "n": 3}


def test_a_correction_rescores_other_runs(run, engine, curator):
    other = make_run(run.collection, {"1990.1": {"origin": "China"}}, "Another")
    assert origin(other)["accuracy"] == 0
    review(curator, run, "1990.1", origin=("correct", "China"))
    assert origin(other)["accuracy"] == 1


def test_the_page_says_what_is_not_judged(run, client, curator):
    client.force_login(curator)
    assert "5 proposals have no verdict" in client.get(f"/scores/{run.pk}/").text


def test_an_unknown_run_is_refused(run):
    result = command("score", "--run", "99999999999999999999")
    assert result.status == 2
    assert "The latest runs are: Other system" in result.stderr


def test_the_baseline_is_the_commonest_value_as_the_rules_judge_it(db):
    places = ["Kyoto, Japan", "Nara, Japan", "Japan", "Peru", "Peru"]
    rows = [{"id": at, "origin": one, "date": 1810 + 20 * at} for at, one in enumerate(places)]
    proposals = {str(at): {"origin": "Mali", "period": "1200"} for at in range(5)}
    scores = score(make_run(make_collection(rows, images=False), proposals))
    assert scores["commonest"] == {"origin": "Japan", "period": "19th century"}
    assert (scores["fields"]["origin"]["baseline"], scores["mean"]) == (0.6, 0)
    assert (list(scores["centuries"]), scores["countries"]["Peru"]["objects"]) == (["19"], 2)


def test_references_in_the_models_own_words_are_marked(run, engine, curator):
    review(curator, run, "007", origin="accept")
    scores = score(run)
    assert (scores["own_references"], scores["figures"]["mean"]["n"]) == (1, 6)
    assert scores["without_own_references"]["n"] == 5
    assert score(make_run(run.collection, {"007": {"origin": "Peru"}}, "Another"))["own_references"] == 0


def test_only_the_random_audit_gives_an_estimate_from_review(run, engine, curator):
    Item.objects.update(audit=False)
    review(curator, run, "007", origin="accept")
    assert score(run)["audit"]["n"] == 0
    Item.objects.exclude(object__external_id="007").update(audit=True)
    review(curator, run, "1990.10", origin="accept", period="reject", creator="cannot_tell")
    review(curator, run, "1990.1", origin="keep")  # the judge's verdict on it stands: wrong
    scores = score(run)
    assert (scores["audit"]["value"], scores["audit"]["n"], scores["decided_by_people"]) == (1 / 3, 3, 3)


def test_failed_declined_and_unreadable_answers_are_told_apart(museum, engine):
    replies = iter([Reply("I cannot tell."), Reply("la la la la la la la la"), Reply(error="Out of memory")])
    engine.reply = lambda request: next(replies) if "country" in request.prompt else Reply("I cannot tell.")
    run = command("propose", "--collection", "Museum", "--memory", "off").json["run"]
    field = score(Run.objects.get(pk=run))["fields"]["origin"]
    assert [field[one] for one in ("abstained", "unreadable", "failed", "n")] == [1, 1, 1, 2]


def test_an_answer_that_chooses_no_option_is_never_guessed_at(db, engine):
    choice = {"question_type": "MCQ", "options": ["Kyoto", "Nara"]}
    make_pairs([record(code, f"Where {code}?", "Nara", **choice) for code in ("en", "de", "fr")])
    said = {"en": "Answer: B", "de": "A", "fr": "A lovely temple in the hills"}
    engine.reply = lambda request: Reply(said[request.prompt[6:8]])
    scores = score(
        Run.objects.get(pk=command("propose", "--collection", "Ground", "--task", "vqa").json["run"])
    )
    assert [scores["outcomes"][one] for one in ("correct", "incorrect", "unreadable")] == [1, 1, 1]
    assert (scores["kinds"]["mcq"]["objects"], scores["commonest"]) == (1, {"Multiple choice": "B"})


def test_it_warns_of_training_and_of_memory_but_not_on_the_test_split(db, engine):
    rows = [{"id": one, "origin": "Japan"} for one in ids_in("train", 3) + ids_in("test", 1)]
    museum, snapshot = make_collection(rows), frozen("source")
    first = start_training("First", snapshot, ModelChoice({"model": "a/base"}), Plan(), None)
    ExampleFile(scratch() / "train.jsonl").write(
        examples_in(read_rows(snapshot, "train"), Plan()), first.held_path
    )
    second = start_training("Second", snapshot, ModelChoice({"model": str(first.model_folder)}), Plan(), None)
    ExampleFile(scratch() / "train.jsonl").write([], second.held_path)
    run = make_run(museum, {row["id"]: {"origin": "Japan"} for row in rows})
    assert "Nothing is known of what it was trained on" in score(run)["warnings"][0]
    Run.objects.update(name="", engine={"model": str(second.model_folder)}, memory=True)
    trained, recalled = score(run)["warnings"]
    assert "trained on 3 of these 4" in trained and "could recall 3 of these 4" in recalled
    assert command("score", "--run", run.pk, "--snapshot", snapshot.name).json["warnings"] == []
