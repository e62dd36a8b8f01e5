from dataclasses import replace

import pytest
import torch

from curatorium.evaluation.training.plans import Plan
from curatorium_workers.engines import open_engine
from curatorium_workers.engines.base import EngineSpec, Request
from curatorium_workers.engines.chat import Chat
from curatorium_workers.engines.loading import load_model
from curatorium_workers.training import tuning
from curatorium_workers.training.cpu_attention import quicken
from curatorium_workers.training.distributed import learning
from curatorium_workers.training.encodings import Encodings
from curatorium_workers.training.learner import Learner
from curatorium_workers.training.packing import Teaching, pack
from tests.support.making import picture
from tests.support.needs import DEVICE

EXCHANGES = [("Where from?", "Japan", "Country:", ()), ("Where made?", "In <image> Kyoto", "", ())]


@pytest.fixture
def spec(tiny):
    return EngineSpec(str(tiny), device=DEVICE, dtype="float32")


@pytest.fixture
def teachings(tiny):
    return [Teaching(tiny.parent / "images" / "small.png", EXCHANGES), Teaching(None, EXCHANGES[:1])]


def test_the_loss_is_what_the_engine_gives_each_answer_alone(spec, teachings, tmp_path, monkeypatch):
    engine, prompt = open_engine(spec), Chat.prompt
    loss = Learner(spec, Plan(), tmp_path).measure(teachings)
    end = engine.loaded.tokenizer.convert_tokens_to_ids("<|im_end|>")

    def closed(chat, request):
        made = prompt(chat, request)
        return replace(made, choice_ids=[[*made.choice_ids[0], end]])

    monkeypatch.setattr(Chat, "prompt", closed)
    requests = [
        Request(question, one.image, answer_start=start, choices=(answer,))
        for one in teachings
        for question, answer, start, _ in one.exchanges
    ]
    expected = -sum(engine.answer([request])[0].choice_logprobs[0] for request in requests)
    assert loss.total == pytest.approx(expected, abs=1e-3)


def test_only_answers_are_targets_and_the_image_is_there_once(spec, teachings):
    loaded = load_model(spec)
    image_id, later = loaded.model.config.image_token_id, ("And?", "Tea", "", ("What?", "A jar"))
    teaching = teachings[0]._replace(exchanges=[*EXCHANGES, later, ("Long " * 9000, "No", "", ())])
    packed, decode = pack(teaching, Chat(loaded), image_id, [image_id] * 5, 0), loaded.tokenizer.decode
    assert decode(packed.targets) == " Japan<|im_end|>In <image> Kyoto<|im_end|>Tea<|im_end|>"
    assert (packed.ids.count(image_id), packed.left_out) == (5, 1)
    seen = decode(torch.tensor(packed.ids)[packed.sees(len(packed.ids))[-1]])
    assert "assistant\nA jar<|im_end|>\n<|im_start|>user\nAnd?" in seen and "Where" not in seen


def test_an_image_is_encoded_once_for_the_same_encoder(spec, tmp_path):
    loaded, calls = load_model(spec), []
    encoder = loaded.model.model.vision_tower
    encoder.register_forward_hook(lambda *_: calls.append(1))
    first, again = (Encodings(loaded, tmp_path).of(picture(1))["input"] for _ in range(2))
    assert len(calls) == 1 and torch.equal(first, again)
    next(tmp_path.rglob("*.safetensors")).write_bytes(b"damaged")
    assert torch.equal(Encodings(loaded, tmp_path).of(picture(1))["input"], first)
    list(encoder.parameters())[-1].data[-1] += 1
    Encodings(loaded, tmp_path).of(picture(1))
    assert len(calls) == 3


def test_the_quicker_attention_encodes_alike(spec, tmp_path):
    loaded = load_model(replace(spec, device="cpu", dtype="bfloat16"))
    usual = Encodings(loaded, tmp_path / "usual").of(picture(1))["input"].float()
    quicken(loaded.model, loaded.model.model.vision_tower)
    quick = Encodings(loaded, tmp_path / "quick").of(picture(1))["input"].float()
    assert 0 < (quick - usual).norm() < 0.03 * usual.norm()


@pytest.mark.parametrize("method", ["lora", "full"])
def test_the_saved_model_is_the_one_that_learned(spec, teachings, tmp_path, method):
    plan, unreadable = Plan(method=method), Teaching(tmp_path / "absent.png", EXCHANGES)
    learner = Learner(spec, plan, tmp_path)
    before = learner.learn([*teachings, unreadable], 0.01)
    learner.save(tmp_path / "checkpoint.pt", 1)
    tuning.write_model(spec, plan, tmp_path / "checkpoint.pt", tmp_path / "tuned")
    saved = Learner(replace(spec, model=str(tmp_path / "tuned")), plan, tmp_path).measure(teachings)
    assert saved.total == pytest.approx(learner.measure(teachings).total, abs=1e-3)
    assert saved.total < before.total and before.left_out == 2


@pytest.mark.full
def test_two_processes_learn_as_one_does(spec, teachings, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    spec, losses = replace(spec, device="cpu"), {}
    for processes in (1, 2):
        with learning(spec, Plan(processes=processes), tmp_path) as learner:
            # The second batch leaves one process with nothing.
            steps = [learner.learn(batch, 0.01) for batch in (teachings, teachings[1:], teachings)]
            learner.save(tmp_path / "checkpoint.pt", 3)
            assert learner.resume(tmp_path / "checkpoint.pt") == 3
            losses[processes] = [loss.mean for loss in (*steps, learner.measure(teachings))]
    assert losses[2] == pytest.approx(losses[1], abs=1e-3) and losses[2][-1] < losses[2][0]
