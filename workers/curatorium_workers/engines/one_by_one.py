"""Runs a model of any design through transformers' own `generate`, one request at a time."""

import inspect
import math
from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from transformers import GenerationConfig

from curatorium_workers.engines.base import Reply
from curatorium_workers.engines.chat import Chat
from curatorium_workers.engines.loading import LoadedModel
from curatorium_workers.engines.runner import NOT_NUMBERS, Job, PreparedImage, likeliest


class OneByOneRunner:
    batch_tokens = 1

    def __init__(self, loaded: LoadedModel, chat: Chat) -> None:
        self._model, self._processor, self._chat = loaded.model, loaded.processor, chat
        self._model.generation_config = greedy(self._model.generation_config, chat.end_ids)
        suppressed = self._model.generation_config.suppress_tokens or []
        self._suppressed = torch.tensor(suppressed, dtype=torch.long, device=self._model.device)
        self._takes_encoded = "mm_encoder_outputs" in inspect.signature(self._model.forward).parameters

    def prepare(self, picture: Image.Image) -> PreparedImage:
        return PreparedImage(picture, [])

    def take_in(self, image: PreparedImage) -> None:
        """Nothing: a processor of unknown design must see the image together with a prompt."""

    def run(self, jobs: Sequence[Job]) -> list[Reply]:
        return [self._answer(job) for job in jobs]

    def _answer(self, job: Job) -> Reply:
        inputs = self._inputs(job)
        room = self._chat.room(job.prompt, inputs["input_ids"].shape[1])
        if job.prompt.choice_ids:
            totals = tuple(self._score(job, inputs, choice) for choice in job.prompt.choice_ids)
            return NOT_NUMBERS if any(map(math.isnan, totals)) else Reply(choice_logprobs=totals)

        ids: list[int] = []
        logprobs: list[float] = []

        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            token, logprob = likeliest(scores, self._suppressed)
            ids.extend(token)
            logprobs.extend(logprob)
            return scores

        def has_ended(*_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([self._chat.has_ended(job.prompt.request, ids)], device=self._model.device)

        self._generate(job, inputs, room, logits_processor=[choose], stopping_criteria=[has_ended])
        if any(map(math.isnan, logprobs)):
            return NOT_NUMBERS
        return self._chat.reply(job.prompt.request, ids, logprobs)

    def _score(self, job: Job, inputs: dict[str, Any], choice: list[int]) -> float:
        """Steers `generate` through the choice, since only it knows how each design extends its inputs."""
        steps = iter(choice)

        def force(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            forced = torch.full_like(scores, -torch.inf)
            forced[:, next(steps, 0)] = 0
            return forced

        output = self._generate(
            job,
            inputs,
            len(choice),
            logits_processor=[force],
            output_logits=True,
            return_dict_in_generate=True,
        )
        return sum(
            logits[0].float().log_softmax(-1)[token].item()
            for logits, token in zip(output.logits, choice, strict=True)
        )

    def _generate(self, job: Job, inputs: dict[str, Any], tokens: int, **options: Any) -> Any:
        if job.images and self._takes_encoded:
            first = job.images[0]  # keeps the features of them all
            if first.encoded is None:
                wanted = inspect.signature(self._model.base_model.get_image_features).parameters
                pixels = {name: value for name, value in inputs.items() if name in wanted}
                first.encoded = self._model.base_model.get_image_features(**pixels, return_dict=True)
            inputs = {name: value for name, value in inputs.items() if not name.startswith("pixel_")}
            inputs["mm_encoder_outputs"] = {"image": first.encoded}
        return self._model.generate(**inputs, max_new_tokens=tokens, **options)

    def _inputs(self, job: Job) -> dict[str, Any]:
        if not job.images or self._processor is None:
            ids = torch.tensor([job.prompt.ids], device=self._model.device)
            return {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        text = job.prompt.text
        inputs = self._processor(
            text=text,
            images=[image.inputs for image in job.images],
            add_special_tokens=self._chat.adds_special_tokens(text),
            return_tensors="pt",
        ).to(self._model.device, self._model.dtype)
        if "input_ids" not in inputs:
            raise TypeError("it takes no question with an image")
        kept = inputs["input_ids"][0] != self._chat.splitter_id
        by_token = [
            name for name in inputs if name.endswith(("_ids", "attention_mask")) and "pixel" not in name
        ]
        return {**inputs, **{name: inputs[name][:, kept] for name in by_token}}


def greedy(published: GenerationConfig, end_ids: set[int]) -> GenerationConfig:
    """A model's special tokens, without the sampling and penalties that its makers suggest."""
    kept = ("bos_token_id", "pad_token_id", "decoder_start_token_id", "suppress_tokens")
    return GenerationConfig(
        do_sample=False,
        eos_token_id=sorted(end_ids) or None,
        **{name: getattr(published, name, None) for name in kept},
    )
