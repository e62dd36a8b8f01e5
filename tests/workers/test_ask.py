"""The commands `ask` and `convert`."""

import json

import pytest

from curatorium_workers.engines.base import Reply, Request
from tests.support.making import command, picture
from tests.support.needs import shared_data

pytestmark = pytest.mark.django_db


@pytest.fixture
def image(tmp_path):
    picture(1).save(tmp_path / "bowl.png")
    return tmp_path / "bowl.png"


def test_the_question_goes_as_typed_and_the_answer_comes_unfiltered(engine, image):
    engine.reply = lambda request: Reply("Artist Artist Artist", token_ids=(7, 7, 7))
    result = command("ask", image, "  من صنع هذا؟ {x}", "--max-tokens", 3)
    assert (result.json["answer"], result.json["token_ids"]) == ("Artist Artist Artist", [7, 7, 7])
    assert engine.requests == [Request("  من صنع هذا؟ {x}", image, max_tokens=3)]
    assert "trial model" in result.stderr


def test_float32_is_kept_unless_a_profile_says_otherwise(engine, image):
    command("model", "add", "plain", "--model", "some/model")
    command("model", "add", "fast", "--model", "other/model", "--dtype", "auto")
    for model in ("a/model", "plain", "fast"):
        assert "token_ids" not in command("ask", image, "What?", "--model", model).json
    assert [spec.dtype for spec in engine.specs] == ["checkpoint", "checkpoint", "auto"]


def test_bad_input_is_refused_before_a_model_is_loaded(engine, image, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    for path, question, said in (
        (tmp_path / "gone.jpg", "What?", "There is no file at"),
        (tmp_path / "notes.jpg", "What?", "notes.jpg cannot be read as an image"),
        (image, " ", "The question is empty"),
    ):
        result = command("ask", path, question)
        assert (result.status, said in result.json["error"]) == (2, True)
    assert engine.specs == []


def test_a_failed_reply_is_no_answer(engine, image):
    engine.reply = lambda request: Reply(error="Out of memory.")
    result = command("ask", image, "What?")
    assert (result.status, result.json) == (2, {"error": "Out of memory."})


@pytest.mark.full
@pytest.mark.any_database
def test_the_tiny_checkpoint_gives_the_reference_tokens_before_and_after_convert(installation):
    folder = shared_data("pangea")
    case = json.loads((folder / "cases.json").read_text())["landscape"]
    asked = ("ask", folder / case["image"], "Which culture made this?", "--max-tokens", 8, "--model")
    assert installation.run(*asked, folder / "checkpoint")["token_ids"] == case["greedy_ids"]
    installation.run("convert", folder / "checkpoint", "portable")
    assert installation.run(*asked, "portable")["token_ids"] == case["greedy_ids"]
