"""Image-text models of other designs than Pangea's, tiny and random, against their own `generate`."""

import json

import pytest
import torch
import transformers
from PIL import Image

from curatorium_workers.engines import open_engine
from curatorium_workers.engines.base import EngineSpec, Request
from curatorium_workers.engines.one_by_one import OneByOneRunner
from curatorium_workers.engines.packed import PackedRunner
from tests.support.needs import DEVICE

pytestmark = pytest.mark.full

TEXT = {
    "vocab_size": 320,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "bos_token_id": 257,
    "pad_token_id": 257,
    "eos_token_id": 259,
}
VISION = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 56,
    "patch_size": 14,
}
TEMPLATE = (
    "{% for message in messages %}<|im_start|>{% for part in message.content %}"
    "{{ 'IMAGE' if part.type == 'image' else part.text }}{% endfor %}<|im_end|>{% endfor %}<|im_start|>"
)


def llava():
    """With the gaps in its processor's settings that Pangea-7B-hf has."""
    vision = {**VISION, "model_type": "clip_vision_model"}
    config = transformers.LlavaConfig(text_config=TEXT, vision_config=vision, image_token_index=260)
    images = {"image_processor_type": "CLIPImageProcessor", "size": 56, "crop_size": 56}
    return config, images, ["<image>"], "<image>"


def idefics3():
    config = transformers.Idefics3Config(
        text_config=TEXT, vision_config=VISION, image_token_id=260, scale_factor=2, pad_token_id=257
    )
    images = {
        "image_processor_type": "Idefics3ImageProcessor",
        "size": {"longest_edge": 112},
        "max_image_size": {"longest_edge": 56},
    }
    return config, images, ["<image>", "<fake_token_around_image>", "<global-img>"], "<image>"


def qwen2_vl():
    config = transformers.Qwen2VLConfig(
        text_config={**TEXT, "rope_parameters": {"rope_theta": 1e4, "mrope_section": [2, 3, 3]}},
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2},
        vision_start_token_id=260,
        image_token_id=261,
        vision_end_token_id=262,
    )
    tokens = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>"]
    return config, {"image_processor_type": "Qwen2VLImageProcessor"}, tokens, "".join(tokens)


@pytest.mark.parametrize(
    ("design", "split_images", "runner"),
    [
        (llava, False, PackedRunner),
        (idefics3, False, PackedRunner),
        (idefics3, True, PackedRunner),
        (qwen2_vl, False, OneByOneRunner),
    ],
)
def test_answers_as_its_own_generate_does(pangea, tmp_path, design, split_images, runner):
    config, images, tokens, placeholder = design()
    tokenizer = transformers.AutoTokenizer.from_pretrained(pangea / "checkpoint")
    tokenizer.add_tokens(tokens, special_tokens=True)
    tokenizer.chat_template = TEMPLATE.replace("IMAGE", placeholder)
    tokenizer.save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(images))
    if design is idefics3:
        (tmp_path / "processor_config.json").write_text('{"image_seq_len": 4}')
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(tmp_path)

    engine = open_engine(EngineSpec(str(tmp_path), device=DEVICE, dtype="float32", split_images=split_images))
    assert isinstance(engine.runner, runner)
    paths = [pangea / "images/small.png", pangea / "images/portrait.png"]
    requests = [
        Request(question, first, max_tokens=4, more_images=tuple(more))
        for first, *more in (paths[:1], paths[1:], paths, paths[::-1])
        for question in ("Who?", "Where from?")
    ]
    for request, reply in zip(requests, engine.answer(requests), strict=True):
        text = f"<|im_start|>{placeholder * len(request.images)}{request.prompt}<|im_end|><|im_start|>"
        inputs = engine.loaded.processor(
            text=text, images=[*map(Image.open, request.images)], return_tensors="pt"
        )
        output = engine.loaded.model.generate(
            **inputs, max_new_tokens=4, output_logits=True, return_dict_in_generate=True
        )
        best = torch.cat(output.logits).log_softmax(-1).max(-1)
        assert (reply.error, reply.token_ids) == ("", tuple(best.indices.tolist()))
        assert reply.token_logprobs == pytest.approx(best.values.tolist(), abs=1e-4)
        if design is idefics3:
            assert (inputs["pixel_values"].shape[1] > len(request.images)) == split_images
