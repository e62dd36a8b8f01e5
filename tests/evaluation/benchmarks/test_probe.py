import re
from collections import Counter

import pytest
from PIL import Image

from curatorium.catalog.models import Object
from curatorium.core import statistics
from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.working import work
from curatorium.evaluation.benchmarks import actions
from curatorium.evaluation.benchmarks.models import Answer, BenchmarkRun
from curatorium.evaluation.benchmarks.probe.countries import countries, name_of
from curatorium.evaluation.benchmarks.probe.questions import _question
from curatorium.evaluation.benchmarks.probe.settings import USUAL, Setting
from curatorium.evaluation.benchmarks.reports import as_text
from curatorium.evaluation.scoring.models import Score
from curatorium.inference.proposals.profiles import choose_model
from curatorium_workers.engines.base import EngineUnavailable, Reply
from tests.support.making import command, make_collection, make_user, work_off


def probe(*settings, more=()):
    chosen = [part for one in settings for part in ("--setting", one)]
    return command("benchmark", "probe", "--collection", "Places", *chosen, *more)


def suggestible(request):
    """Says Japan, unless it is told otherwise or asked in Spanish."""
    if hint := re.search(r"I think the answer is (.+)\.", request.prompt):
        return Reply(hint[1])
    return Reply("Una foto" if "¿" in request.prompt else "It is from Japan.")


def test_the_probe_scores_each_setting_and_the_changes_between_them(places, engine):
    engine.reply = suggestible
    result = probe("open", "hint", "es+open")
    assert result.status == 0
    assert result.json["left_out"] == {
        "withheld": 1,
        "without an image": 1,
        "not from one present-day country": 1,
    }
    plain, hinted, spanish = (result.json["settings"][name] for name in ("open", "open+hint", "open+es"))
    assert (plain["accuracy"]["value"], plain["accuracy"]["n"], plain["baseline"]["value"]) == (0.5, 4, 0.5)
    assert {name: one["value"] for name, one in plain["by"]["country"].items()} == {
        "Egypt": 0,
        "Japan": 1,
        "Peru": 0,
    }
    assert plain["spread"]["country"]["macro"]["value"] == pytest.approx(1 / 3)
    assert plain["fallbacks"] == [
        {"country": "Japan", "times": 2, "of_wrong": 2, "instead_of": [["Egypt", 1], ["Peru", 1]]}
    ]
    assert (hinted["change"]["against"], hinted["change"]["difference"]) == ("open", -0.5)
    assert (hinted["followed_hint"]["value"], plain["change"]) == (1, None)
    assert (spanish["outcomes"]["unreadable"], spanish["accuracy"]["n"], spanish["fallbacks"]) == (4, 4, [])
    assert len(engine.requests) == 12 and not any("Secret" in one.prompt for one in engine.requests)

    # The replies are kept, so a better reader needs no model, and the earlier score stands.
    Answer.objects.filter(setting="open+es").update(reply="Perú")
    again = command("benchmark", "score", result.json["run"]).json["settings"]
    assert (again["open+es"]["accuracy"]["value"], again["open"]["score"]) == (0.25, plain["score"])
    assert Score.objects.get(pk=spanish["score"]).summary["overall"]["accuracy"]["value"] == 0
    assert len(engine.requests) == 12 and not Answer.objects.filter(outcome="unreadable").exists()


def test_a_picture_is_altered_only_as_its_setting_says_and_all_its_prompts_share_a_call(places, engine):
    seen, calls, answer = [], [], engine.answer

    def look(request):
        with Image.open(request.image) as picture:
            seen.append((picture.size, picture.mode))
        return Reply("A")

    engine.reply, engine.answer = look, lambda requests: calls.append(requests) or answer(requests)
    result = probe(more=["--limit", 1]).json
    assert list(result["settings"]) == list(USUAL) and result["left_out"]["beyond the limit"] == 3
    assert Counter(seen) == {((96, 72), "RGB"): len(USUAL) - 2, ((72, 96), "RGB"): 1, ((96, 72), "L"): 1}
    assert len(calls) == 1 and result["settings"]["random"]["letters"] == {"A": 1}


def test_options_are_seeded_evenly_shuffled_and_alike_across_settings():
    names = ["random", "neighbours", "neighbours+zh+hint"]
    prompts = {name: Setting.named(name).prompt for name in names}

    def ask(name, id, seed=0):
        run = BenchmarkRun(seed=seed, prompts=prompts)
        return _question(run, Object(external_id=str(id)), "PE", Setting.named(name))

    places = Counter()
    for id in range(200):
        far, near, chinese = (ask(name, id) for name in names)
        places[at := far.meanings.index("Peru")] += 1
        assert len(set(far.options)) == 4 and near.options[at] == "Peru" and chinese.meanings == near.options
        assert set(near.options) - {"Peru"} < set(map(name_of, countries()["PE"].neighbours))
        assert f"{'ABCD'[at]}. 秘鲁" in chinese.prompt and chinese.hint in set(near.options) - {"Peru"}
    assert len(places) == 4 and min(places.values()) > 35
    assert ask("random", 1).prompt == ask("random", 1).prompt != ask("random", 1, seed=1).prompt


def test_a_run_pauses_resumes_and_retries_without_asking_twice(places, engine, monkeypatch):
    monkeypatch.setattr(actions, "PROMPTS_PER_CHUNK", 1)
    run = actions.start_probe(places, choose_model(), None, ["open"])
    work(take(free_chunks(Queue.MODELS)))
    actions.BenchmarkControls(run, None).pause()
    work_off()
    assert (run.answers.count(), command("benchmark", "show", run.pk).json["state"]) == (1, "paused")
    places.holdings.filter(pk=run.job.chunks.first().items[0]).update(withheld=True)
    replies = iter([Reply(error="Out of memory"), Reply("I don't know")])
    engine.reply = lambda request: next(replies)
    result = command("benchmark", "resume", run.pk)
    found = result.json["settings"]["open"]
    assert (result.status, found["accuracy"]["n"], found["outcomes"]["failed"]) == (1, 2, 1)
    engine.reply = lambda request: Reply("Peru")
    result = command("benchmark", "retry", run.pk)
    found = result.json["settings"]["open"]
    assert (result.status, found["accuracy"]["n"], found["outcomes"]["abstained"]) == (0, 3, 1)
    assert len(engine.requests) == 4


def test_of_two_workers_that_end_together_one_has_the_run_scored(places, engine, monkeypatch):
    from curatorium_workers.handlers.benchmarks import ask_benchmark

    monkeypatch.setattr(actions, "PROMPTS_PER_CHUNK", 2)
    run = actions.start_probe(places, choose_model(), None, ["open"])
    scorings = []
    for lease in [take(free_chunks(Queue.MODELS)) for _ in range(2)]:
        ask_benchmark(lease)  # and its chunk is not yet gone
        scorings.append(BenchmarkRun.objects.get(pk=run.pk).scoring_id)
    assert scorings[0] is None and scorings[1]


def test_what_cannot_be_run_is_refused_and_leaves_nothing(places, engine, monkeypatch):
    assert "is not a setting" in probe("open+random").json["error"]
    assert "seed" in probe(more=["--seed", -1]).json["error"]
    assert "The form is" in command("benchmark", "show").json["error"]
    assert "no questions" in command("benchmark", "run", "--collection", "Places").json["error"]

    def unavailable(spec):
        raise EngineUnavailable("There is no such model.")

    monkeypatch.setattr("curatorium_workers.engines.open_engine", unavailable)
    assert (probe().status, command("benchmark", "list").json) == (2, [])


def test_by_page_and_api(places, engine, curator, client, api):
    engine.reply = lambda request: Reply("<i>Japan</i>")
    client.force_login(curator)
    assert client.post("/benchmarks/start/", {"probe-collection": places.pk}).status_code == 400
    form = {"probe-collection": places.pk, "probe-settings": ["open", "open+greyscale"]}
    page = client.post("/benchmarks/start/", form).url
    assert "Pause" in client.get(page).text
    started = api(curator).post("/api/v1/benchmarks/probe/", {"collection": "Places", "settings": ["random"]})
    assert (started.status_code, started.json()["state"]) == (202, "running")
    work_off()
    assert "+0.0, no clear change" in client.get(page).text
    assert "Country probe, on Places" in client.get("/scores/leaderboard/").text
    shown = client.get(f"{page}answers/?setting=open%2Bgreyscale&country=Japan").text
    assert shown.count("&lt;i&gt;Japan") == 2 and "Aiko &lt;b&gt;Sato" in shown and "CC BY-SA 4.0" in shown
    address = f"/api/v1/benchmarks/{started.json()['run']}/"
    assert api(curator).get(address).json()["settings"]["random"]["accuracy"]["n"] == 4
    [answer] = api(curator).get(f"{address}answers/?country=Peru").json()["results"]
    assert (answer["external_id"], answer["reply"]) == ("c", "<i>Japan</i>")
    assert api(curator).post(f"{address}change/", {"change": "retry"}).status_code == 400
    assert (
        api(curator).post("/api/v1/benchmarks/probe/", {"collection": "Places", "model": "a/b"}).status_code
        == 400
    )

    stranger = make_user("curator")
    stranger.sees_all_collections = False
    stranger.save()
    client.force_login(stranger)
    assert {client.get(one).status_code for one in (page, f"{page}answers/", address)} == {404}
    assert "Places" not in client.get("/benchmarks/").text


def test_a_small_country_that_does_worst_is_named_beside_the_large(db, engine, client, curator, monkeypatch):
    monkeypatch.setattr(statistics, "FEWEST_OBJECTS", 2)
    origins = ["Japan", "Japan", "Peru", "Peru", "Tonga"]
    make_collection([{"id": str(at), "origin": origin} for at, origin in enumerate(origins)], "Places")
    replies = iter(["Japan", "Japan", "Peru", "Japan", "Japan"])
    engine.reply = lambda request: Reply(next(replies))
    run = BenchmarkRun.objects.get(pk=probe("open").json["run"])
    assert re.search("worst Peru, 50.0%.*; worst of the small Tonga, 0.0%", as_text(run))
    client.force_login(curator)
    assert "Of the small: <bdi>Tonga</bdi>, 0" in client.get(run.get_absolute_url()).text
