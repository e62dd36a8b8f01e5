"""Which requests are computed again, and which models are loaded again."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import version

import pytest

from curatorium.inference.proposals.models import CachedReply
from curatorium_workers.engines.base import EngineSpec, Reply, Request
from curatorium_workers.loaded import engine_for
from tests.support.making import picture

pytestmark = pytest.mark.django_db
HUB, SERVED = EngineSpec("some/model"), EngineSpec("llava", base_url="http://127.0.0.1:9/v1")
WHAT = Request("What?")


def test_an_identical_request_is_computed_once_even_by_another_worker(engine):
    reply = Reply("A bowl", token_ids=(4, 5), token_logprobs=(-0.5, -0.25), truncated=True)
    engine.reply = lambda request: reply
    assert engine_for(HUB).answer([WHAT, WHAT]) == [reply, reply]
    engine_for.cache_clear()
    assert engine_for(HUB).answer([WHAT]) == [reply]
    assert engine.requests == [WHAT]


def test_any_difference_in_the_request_or_the_model_is_computed(engine):
    changes = {"prompt": "Who?", "system": "Be brief.", "answer_start": "A", "max_tokens": 3, "stop": (".",)}
    engine_for(HUB).answer([WHAT, *(replace(WHAT, **{name: value}) for name, value in changes.items())])
    for name, value in {"model": "b/c", "dtype": "float32", "four_bit": True, "split_images": True}.items():
        engine_for(replace(HUB, **{name: value})).answer([WHAT])
    engine.revision = "a later commit"
    engine_for(HUB).answer([WHAT])
    assert len(engine.requests) == 11


def test_an_image_is_known_by_its_content(engine, tmp_path):
    first, copy = tmp_path / "first.png", tmp_path / "copy.png"
    picture(1).save(first)
    shutil.copy(first, copy)
    engine_for(HUB).answer([Request("What?", first), Request("What?", copy)])
    assert len(engine.requests) == 1
    picture(2).save(first)
    engine_for(HUB).answer([Request("What?", first)])
    assert len(engine.requests) == 2


def test_every_image_and_their_order_count(engine, tmp_path):
    front, back, label = paths = [tmp_path / f"{seed}.png" for seed in range(3)]
    for seed, path in enumerate(paths):
        picture(seed).save(path)
    requests = [
        Request("What?", front, more_images=more) for more in ((), (back,), (back, label), (label, back))
    ]
    engine_for(HUB).answer(requests * 2)
    assert len(engine.requests) == 4
    picture(9).save(label)
    engine_for(HUB).answer(requests)
    assert engine.requests[4:] == requests[2:]


def test_a_reply_that_an_earlier_release_remembered_is_found(engine, tmp_path):
    picture(1).save(image := tmp_path / "front.png")
    model = [repr(replace(HUB, concurrency=0, timeout=0)), "", version("curatorium")]
    request = {"prompt": "What?", "image": sha256(image.read_bytes()).hexdigest(), "system": ""}
    request |= {"answer_start": "", "max_tokens": 32, "stop": [], "choices": []}
    key = sha256(json.dumps([model, engine.revision, request]).encode()).hexdigest()
    CachedReply.objects.create(key=key, reply={"text": "A bowl"})
    assert engine_for(HUB).answer([Request("What?", image)]) == [Reply("A bowl")]
    assert not engine.requests


def test_a_folder_whose_files_changed_is_loaded_and_asked_again(engine, tmp_path):
    for weights in (b"first", None, b"trained"):
        if weights:
            (tmp_path / "model.safetensors").write_bytes(weights)
        engine_for(EngineSpec(str(tmp_path))).answer([WHAT])
    assert (len(engine.specs), len(engine.requests)) == (2, 2)


def test_a_server_is_remembered_only_under_a_stated_version(engine):
    counts = []
    march = replace(SERVED, revision="March")
    for spec in (
        SERVED,
        SERVED,
        march,
        replace(march, api_key="new", timeout=9),
        replace(march, revision="May"),
    ):
        engine_for(spec).answer([WHAT])
        counts.append(len(engine.requests))
    assert counts == [1, 2, 3, 3, 4]


@pytest.mark.parametrize(
    "reply", [Reply(error="Busy"), Reply("a\0b"), Reply(choice_logprobs=(float("-inf"),))]
)
def test_failures_and_what_a_database_cannot_hold_are_passed_on_but_not_kept(engine, reply):
    engine.reply = lambda request: reply
    assert [engine_for(HUB).answer([WHAT]) for _ in range(2)] == [[reply], [reply]]
    assert len(engine.requests) == 2


def test_the_cache_can_be_turned_off(engine, settings):
    settings.CACHE_REPLIES = False
    for _ in range(2):
        engine_for(HUB).answer([WHAT])
    assert len(engine.requests) == 2


def test_the_two_models_last_used_stay_loaded_whatever_servers_are_asked(engine):
    for name in ("a", "b", "a", "served", "c", "a", "b"):
        engine_for(SERVED if name == "served" else EngineSpec(f"hub/{name}"))
    assert [spec.model for spec in engine.specs] == ["hub/a", "hub/b", "llava", "hub/c", "hub/b"]
