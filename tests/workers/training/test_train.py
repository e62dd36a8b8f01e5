"""Whole trainings of the tiny checkpoint."""

import shutil

import pytest
import torch

from curatorium.catalog.models import Object
from curatorium.core.storage import stored_path
from curatorium.evaluation.training.models import Training
from curatorium.inference.proposals.models import Proposal, Run
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.engines.loading import load_model
from curatorium_workers.training import loop
from curatorium_workers.training.learner import Learner
from tests.support.making import command
from tests.support.training import TAUGHT, TESTED, make_snapshot, objects_in, withhold


def options(model, *more):
    return ["--model", model, "--field", "origin", "--batch", 2, "--learning-rate", 0.02, "--no-judge", *more]


def weights(folder):
    return load_model(EngineSpec(str(folder), device="cpu", dtype="checkpoint")).model.state_dict()


def test_it_trains_with_its_vision_unchanged_and_the_result_proposes(snapshot, tiny):
    make_snapshot("Others", objects_in("test", 1, "bowl"))
    result = command("train", "--snapshot", "Jars", *options(tiny, "--name", "Ours", "--benchmark", "Others"))
    assert result.status == 0, result
    steps = result.json["steps"]
    assert steps[-1]["loss"] < steps[1]["loss"] and steps[-1]["validation_loss"] < steps[0]["validation_loss"]

    base, tuned = weights(tiny), weights(result.json["folder"])
    changed = {name.split(".")[1] for name in base if not torch.equal(base[name], tuned[name])}
    assert changed == {"language_model", "multi_modal_projector", "image_newline"}
    assert any("vision_tower" in name for name in base)

    scored = {one["snapshot"]: one["groups"][0][1][0]["n"] for one in result.json["scores"]}
    assert scored == {"Jars": len(TESTED), "Others": 3} and not Proposal.objects.exists()
    assert command("train", "--promote", "Ours").status == 0
    assert command("propose", "--collection", "Others", "--memory", "off").status == 0
    assert str(stored_path(Run.objects.get().engine["model"])) == result.json["folder"]
    assert Proposal.objects.exclude(status="failed").count() == 5


@pytest.mark.full
@pytest.mark.any_database
def test_a_stopped_training_resumes_to_the_same_weights(snapshot, tiny, tmp_path, monkeypatch):
    base = shutil.copytree(tiny.parent, tmp_path / "pangea", copy_function=shutil.copyfile) / "checkpoint"
    whole = command("train", "--snapshot", "Jars", *options(base)).json
    learn, calls = Learner.learn, []

    def failing_once(learner, teachings, rate):
        calls.append(rate)
        if len(calls) == 4:
            raise torch.OutOfMemoryError
        return learn(learner, teachings, rate)

    monkeypatch.setattr(Learner, "learn", failing_once)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "SAVING_SHARE", float("inf"))
    stopped = command("train", "--snapshot", "Jars", *options(base, "--name", "Twice"))
    assert stopped.status == 1 and "ran out of memory" in stopped.json["error"]

    config = (base / "config.json").read_text()
    (base / "config.json").write_text(config + " ")
    assert "has changed since" in command("train", "--resume", "Twice").json["error"]
    (base / "config.json").write_text(config)
    resumed = command("train", "--resume", "Twice").json
    assert len(calls) == 5 and resumed["steps"] == whole["steps"]
    torch.testing.assert_close(weights(resumed["folder"]), weights(whole["folder"]), rtol=0, atol=0)


@pytest.mark.full
@pytest.mark.any_database
def test_withheld_objects_are_never_shown_to_the_model(snapshot, tiny, monkeypatch):
    learn, shown = Learner.learn, []

    def watching(learner, teachings, rate):
        shown.extend(one.image.name for one in teachings)
        withhold(TAUGHT[1])
        return learn(learner, teachings, rate)

    monkeypatch.setattr(Learner, "learn", watching)
    withhold(TAUGHT[0])
    withhold(TESTED[0])
    assert command("train", "--snapshot", "Jars", *options(tiny, "--batch", 4)).status == 0
    images = [Object.objects.get(external_id=row["id"]).cover.sha256 for row in TAUGHT]
    assert [sum(image in name for name in shown) for image in images] == [0, 1, 2, 2]
    assert {one.external_id for one in Training.objects.get().answers.all()} == {TESTED[1]["id"]}


def test_a_base_that_cannot_be_loaded_leaves_no_training(snapshot, tmp_path):
    result = command("train", "--snapshot", "Jars", "--model", tmp_path)
    assert result.status == 2 and "has no config.json" in result.json["error"]
    assert not Training.objects.exists()
