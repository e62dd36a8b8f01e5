import json
import math

import pytest
import torch
from safetensors.torch import load_file, save_file

from curatorium.core.errors import Refused
from curatorium_workers.engines import convert, convert_checkpoint, open_engine
from curatorium_workers.engines.base import EngineSpec, EngineUnavailable, Request
from curatorium_workers.engines.checkpoint import Checkpoint
from curatorium_workers.engines.pangea import portable_name, read_original
from tests.support.needs import DEVICE
from tests.support.pangea_7b import SETTINGS_7B, published_7b_shapes

MATCHING = ["landscape", "portrait", "square", "wide", "small", "text_only"]


def opened(folder, **options):
    return open_engine(EngineSpec(str(folder), **{"device": DEVICE, "dtype": "checkpoint", **options}))


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_tensors(folder, change):
    tensors = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    change(tensors)
    save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})


def shard(folder):
    tensors = load_file(folder / "model.safetensors")
    places = {name: f"model-0000{at % 3 + 1}-of-00003.safetensors" for at, name in enumerate(tensors)}
    for file in set(places.values()):
        part = {name: tensor for name, tensor in tensors.items() if places[name] == file}
        save_file(part, folder / file, metadata={"format": "pt"})
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": places}))
    (folder / "model.safetensors").unlink()


@pytest.fixture
def assert_as_original(pangea, cases, passes):
    reference = load_file(pangea / "reference_logits.safetensors")

    def check(engine, names):
        passes.clear()
        replies = engine.answer([cases[name]["request"] for name in names])
        ends = {
            len(span.slots): states[-16:]
            for spans, hidden in passes
            for span, states in zip(spans, hidden.split([span.new for span in spans]), strict=True)
            if span.new > 1
        }
        for name, reply in zip(names, replies, strict=True):
            assert (reply.error, len(reply.token_ids)) == ("", 8)
            if name != "rounding":
                assert list(reply.token_ids) == cases[name]["greedy_ids"]
                with torch.inference_mode():
                    logits = engine.loaded.model.lm_head(ends[cases[name]["sequence_length"]])
                torch.testing.assert_close(logits.cpu(), reference[name], atol=1e-4, rtol=0)

    return check


@pytest.mark.parametrize("converted", [False, True])
def test_matches_the_original_code_alone_and_in_a_mixed_batch(
    pangea, tmp_path, assert_as_original, converted
):
    folder = pangea / "checkpoint"
    if converted:
        convert_checkpoint(str(folder), folder := tmp_path / "portable")
    engine = opened(folder)
    for name in [*reversed(MATCHING), "rounding"]:
        assert_as_original(engine, [name])
    engine = opened(folder)
    engine.runner.batch_tokens = 100_000
    assert_as_original(engine, [*MATCHING, "rounding"])


def test_sharded_weights_load_and_convert(checkpoint, tmp_path, assert_as_original):
    shard(checkpoint)
    assert_as_original(opened(checkpoint), ["small"])
    convert_checkpoint(str(checkpoint), tmp_path / "out")
    assert_as_original(opened(tmp_path / "out"), ["small"])
    names = json.loads((tmp_path / "out/model.safetensors.index.json").read_text())["weight_map"]
    assert {
        "image_newline",
        "language_model.lm_head.weight",
        "language_model.model.norm.weight",
        "multi_modal_projector.linear_2.bias",
        "vision_tower.vision_model.post_layernorm.weight",
    } <= names.keys()


def test_every_tensor_of_the_real_dimensions_is_mapped(checkpoint):
    edit_config(checkpoint, **SETTINGS_7B)
    config, _, _ = read_original(Checkpoint.find(str(checkpoint)))
    shapes = published_7b_shapes()
    assert (len(shapes), sum(map(math.prod, shapes.values()))) == (735, 7_935_649_792)
    convert.check_shapes("7B", config, shapes)
    assert len(set(map(portable_name, shapes)) - set(shapes)) == 735
    del shapes["model.image_newline"]
    with pytest.raises(EngineUnavailable, match="1 missing"):
        convert.check_shapes("7B", config, shapes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("model.mm_projector.2.bias"), "1 missing.*linear_2.bias"),
        (lambda tensors: tensors.pop("lm_head.weight"), "1 missing.*lm_head"),
        (lambda tensors: tensors.update({"model.resampler": torch.ones(1)}), "1 unexpected.*resampler"),
        (
            lambda tensors: tensors.update({"model.image_newline": torch.ones(3)}),
            "wrong shape.*image_newline",
        ),
    ],
)
def test_tensors_that_do_not_fit_are_an_error(checkpoint, tmp_path, change, message):
    edit_tensors(checkpoint, change)
    with pytest.raises(EngineUnavailable, match=message):
        opened(checkpoint)
    with pytest.raises(EngineUnavailable, match=message):
        convert_checkpoint(str(checkpoint), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: edit_config(folder, mm_patch_merge_type="flat"), "mm_patch_merge_type is 'flat'"),
        (lambda folder: edit_config(folder, mm_vision_tower="./gone/clip"), "vision settings from"),
        (lambda folder: (folder / "config.json").write_text("{"), "config.json is not a JSON object"),
        (lambda folder: (folder / "config.json").unlink(), "has no config.json"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "files are complete"),
        (lambda folder: [path.unlink() for path in folder.glob("[vmast]*.[jt]*")], "tokenizer"),
        (lambda folder: (shard(folder), next(folder.glob("*00002*")).unlink()), "00002-of-00003"),
    ],
)
def test_a_damaged_checkpoint_says_what_is_wrong(checkpoint, damage, message):
    damage(checkpoint)
    with pytest.raises(EngineUnavailable, match=message):
        opened(checkpoint)


def test_leftover_settings_do_not_hide_the_layout(checkpoint, assert_as_original):
    edit_config(checkpoint, model_type="llava", text_config={"model_type": "llama"}, vision_config={})
    assert_as_original(opened(checkpoint), ["small"])


def test_a_hub_id_loads_and_converts_at_one_commit(checkpoint, tmp_path, monkeypatch, assert_as_original):
    commit, cached = "c0ffee" + "0" * 34, tmp_path / "hub/models--neulab--Tiny"
    shard(checkpoint)
    edit_config(checkpoint, mm_vision_tower=str(tmp_path / "base_clip"))
    (cached / "snapshots").mkdir(parents=True)
    checkpoint.rename(cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    engine = opened("neulab/Tiny")
    assert engine.revision == commit
    assert_as_original(engine, ["small"])
    convert_checkpoint("neulab/Tiny", tmp_path / "out")
    assert_as_original(opened(tmp_path / "out"), ["small"])
    with pytest.raises(EngineUnavailable, match="Check the name"):
        opened("neulab/Absent")


def test_ids_that_no_token_has_are_never_generated(checkpoint):
    def favour_spare_rows(tensors):
        tensors["lm_head.weight"][260:] = tensors["lm_head.weight"][:60] * 50

    edit_tensors(checkpoint, favour_spare_rows)
    (reply,) = opened(checkpoint).answer([Request("Who?", max_tokens=8)])
    assert max(reply.token_ids) < 260


def test_no_kernel_is_taken_from_the_hub(engine):
    assert engine.loaded.model.use_kernels is False


def test_the_revision_follows_the_weights(pangea, checkpoint):
    before = opened(checkpoint).revision
    assert before == opened(pangea / "checkpoint").revision
    edit_tensors(checkpoint, lambda tensors: tensors["model.mm_projector.0.bias"].add_(1))
    assert opened(checkpoint).revision != before


def test_convert_overwrites_nothing_and_leaves_nothing_half_written(checkpoint, tmp_path, monkeypatch):
    with pytest.raises(Refused, match="already exists"):
        convert_checkpoint(str(checkpoint), checkpoint)
    with pytest.raises(Refused, match="nothing to convert"):
        convert_checkpoint(str(tmp_path / "base_clip"), tmp_path / "out")

    def disk_full(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(convert, "save_file", disk_full)
    with pytest.raises(Refused, match="No space left"):
        convert_checkpoint(str(checkpoint), tmp_path / "out")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["base_clip", "checkpoint"]
