import pytest

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Pair
from curatorium.inference.proposals.models import Run
from curatorium.review.models import Item
from curatorium_workers.engines.base import Reply
from tests.support.making import command, work_off
from tests.support.pairs import assert_buckets_are_true, make_pairs, pair_in, record, rule

pytestmark = pytest.mark.django_db
PROPOSE = ("propose", "--collection", "Ground", "--task", "vqa")


@pytest.fixture
def ground(engine):
    engine.reply = lambda request: Reply("B" if "letter" in request.prompt else "Japan")
    return make_pairs(
        [
            record("en", "Which country is this in?", "Japan", id="Q1_P17"),
            record("de", "In welchem Land ist das?", "Kenya", id="Q1_P495"),
            record("ru", "Где это?\n1) Нара\n2) Киото", "2) Киото", question_type="MCQ"),
            record("fr", "Quel est ce fort ?", "Jésus", id="Q2", image="images/kenya/Q2.jpg"),
        ]
    )


def test_answer_judge_and_score(ground, engine):
    result = command(*PROPOSE)
    run = result.json["run"]
    assert (result.json["proposed"], result.json["warnings"]) == (
        3,
        ["Pairs left out for want of an image: 1."],
    )
    assert all(one.image and "Kenya" not in one.prompt for one in engine.requests)
    labels = command("judge", "--run", run).json
    assert (labels["correct"], labels["incorrect"]) == (2, 1)
    assert [(pair.language, pair.flags) for pair in Pair.objects.exclude(flags=0)] == [
        ("de", Flag.MODEL_DISAGREES)
    ]
    assert_buckets_are_true()
    scores = command("score", "--run", run).json
    assert (scores["fields"]["vqa"]["n"], scores["exact_match"], scores["partial_match"]) == (3, 0, 1)
    assert {code: one["accuracy"] for code, one in scores["languages"].items()} == {"de": 0, "en": 1, "ru": 1}
    assert not Item.objects.exists()


def test_scores_follow_the_pairs_as_they_are_corrected(ground, curator):
    run = command(*PROPOSE, "--judge").json["run"]
    rule(curator, "de", answer="Japan")
    rule(curator, "en", question="What is this?")
    rule(curator, "ru", "reject", "language")
    scores = command("score", "--run", run).json
    assert (scores["fields"]["vqa"]["accuracy"], scores["fields"]["vqa"]["no_reference"]) == (1, 2)
    assert list(scores["references"]) == ["reviewed"]


def test_repeating_the_question_is_no_answer(ground, engine):
    engine.reply = lambda request: Reply(f"{request.prompt} {request.prompt[:9]}")
    result = command(*PROPOSE, "--language", "de,en")
    assert (result.json["proposed"], result.json["abstained"]) == (0, 2)


def test_choosing_failing_and_retrying(ground, engine):
    working, engine.reply = engine.reply, lambda request: Reply(error="Out of memory")
    result = command(*PROPOSE, "--language", "de,en")
    assert (result.status, result.json["failed"]) == (1, 2)
    engine.reply = working
    assert command("propose", "--retry", result.json["run"]).json["proposed"] == 2
    assert command(*PROPOSE, "--new").json["proposed"] == 1
    Object.objects.update(withheld=True)
    assert command(*PROPOSE).status == 2


def test_from_the_browser_and_beside_the_other_pages(ground, client, admin):
    client.force_login(admin)
    address = client.post("/pairs/answers/", {"collection": "Ground", "country": "Japan", "limit": 10}).url
    assert "Pause" in client.get(address).text
    work_off()
    assert "By language" in client.get(address).text
    assert "Incorrect" in client.get(f"/pairs/{pair_in('de').pk}/").text
    run = Run.objects.get().pk
    assert {client.get(f"/{page}/{run}/").url for page in ("runs", "scores")} == {address}
    for page in ("/", "/runs/", "/scores/", "/review/", "/judge/", f"/objects/{pair_in('de').object_id}/"):
        assert client.get(page, follow=True).status_code == 200
