from curatorium.review.undoing import undo
from tests.support.making import command, make_run, review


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
