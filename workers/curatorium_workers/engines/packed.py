"""The fast way to run a model: each image encoded once, each shared beginning computed once, no padding."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from PIL import Image

from curatorium.core.translation import Message
from curatorium_workers.engines import packed_attention
from curatorium_workers.engines.base import Reply
from curatorium_workers.engines.chat import BadRequest, Chat
from curatorium_workers.engines.loading import LoadedModel
from curatorium_workers.engines.packed_attention import Pool, Span
from curatorium_workers.engines.prefix_tree import PrefixTree, shared_length
from curatorium_workers.engines.runner import NOT_NUMBERS, Job, PreparedImage, likeliest
from curatorium_workers.engines.single_rows import SingleRows

# Designs that put an image's features in place of tokens, before a decoder with plain causal attention.
_WRAPPERS = {"idefics3", "smolvlm", "llava", "llava_next"}
_DECODERS = {"llama", "mistral", "qwen2", "qwen3"}
_LOGIT_ROWS = 256


def can_pack(config: Any) -> bool:
    text = config.get_text_config()
    rope = (getattr(text, "rope_parameters", None) or {}).get("rope_type")
    return (
        (text is config or config.model_type in _WRAPPERS)
        and text.model_type in _DECODERS
        and not getattr(text, "sliding_window", None)
        and rope not in ("dynamic", "longrope")  # these depend on the longest sequence in the batch
    )


@dataclass
class _Sequence:
    job: Job
    ids: list[int]  # the prompt, with its images' tokens
    keys: list[Hashable]  # the same, but with its image for each token that features take the place of
    room: int
    slots: list[int] = field(default_factory=list)
    choice_slots: list[list[int]] = field(default_factory=list)  # the slots that predict each choice's tokens
    generated: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class _Unread:
    span: Span
    ids: list[int]  # of the span's new tokens
    images: list[PreparedImage]  # among those tokens


class PackedRunner:
    def __init__(self, loaded: LoadedModel, chat: Chat) -> None:
        self._model, self._processor, self._chat = loaded.model, loaded.processor, chat
        self._decoder, self._head = self._model.get_decoder(), self._model.get_output_embeddings()
        self._device = self._model.device
        self._image_id: int = self._model.config.image_token_id if self._processor else -1
        suppressed = self._model.generation_config.suppress_tokens or []
        self._suppressed = torch.tensor(suppressed, dtype=torch.long, device=self._device)
        self._single_rows = SingleRows(self._decoder, self._head)
        self.batch_tokens = 32768 if self._device.type == "cuda" else 8192
        # A CPU is quickest when a pass's activations stay in its cache.
        self._pass_tokens = 1024 if self._device.type == "cpu" else 8192
        # The last text-only prompt and its keys and values: the next call's will probably begin alike.
        self._kept: tuple[list[int], list[torch.Tensor]] = ([], [])

    def prepare(self, picture: Image.Image) -> PreparedImage:
        assert self._processor is not None
        inputs = self._processor(
            text=self._processor.image_token, images=[picture], add_special_tokens=False, return_tensors="pt"
        )
        pixels = {name: value for name, value in inputs.items() if name.startswith(("pixel_", "image_"))}
        return PreparedImage(pixels, inputs["input_ids"][0].tolist())

    def take_in(self, image: PreparedImage) -> None:
        if image.encoded is None:
            inputs = {
                name: value.to(self._device, self._model.dtype if value.is_floating_point() else None)
                for name, value in image.inputs.items()
            }
            image.encoded = torch.cat(list(self._model.get_image_features(**inputs).pooler_output))
            image.inputs = None

    def run(self, jobs: Sequence[Job]) -> list[Reply]:
        sequences = [self._sequence(job) for job in jobs]
        tree = PrefixTree()
        kept = len(tree.add(self._kept[0][: self._reusable(sequences)]))
        unread = [part for sequence in sequences for part in self._place(sequence, tree)]
        writing = [sequence for sequence in sequences if not sequence.choice_slots]
        size = len(tree) + sum(sequence.room for sequence in writing)
        pool = Pool(size, [states[:kept] for states in self._kept[1]])

        hidden = self._read(unread, pool)
        if text_only := [sequence for sequence in sequences if not sequence.job.images]:
            self._kept = (text_only[-1].ids, pool.copy_of(torch.tensor(text_only[-1].slots)))
        scores = self._score(sequences, hidden, kept)
        if writing:
            self._generate(
                writing, hidden[[sequence.slots[-1] - kept for sequence in writing]], pool, len(tree)
            )
        return [self._reply(sequence, scores) for sequence in sequences]

    def _sequence(self, job: Job) -> _Sequence:
        images = iter(job.images)
        ids: list[int] = []
        keys: list[Hashable] = []
        for token in job.prompt.ids:
            image = next(images, None) if token == self._image_id else None
            tokens = image.ids if image else [token]
            ids += tokens
            keys += [image if one == self._image_id else one for one in tokens]
        if next(images, None):
            raise BadRequest(Message("This model's chat template leaves an image out."))
        return _Sequence(job, ids, keys, self._chat.room(job.prompt, len(ids)))

    def _reusable(self, sequences: Sequence[_Sequence]) -> int:
        """How much of the kept prompt to begin with. No prompt's last token, whose output is needed."""
        shared = (shared_length(self._kept[0], sequence.ids) for sequence in sequences)
        return min(max(shared), *(len(sequence.ids) - 1 for sequence in sequences))

    def _place(self, sequence: _Sequence, tree: PrefixTree) -> list[_Unread]:
        """Finds the slots of a prompt and its choices, and returns what no earlier sequence covers."""
        unread = []

        def extend(slots: list[int], ids: list[int], keys: Sequence[Hashable]) -> list[int]:
            before = len(tree)
            slots = slots + tree.add(keys, slots[-1] if slots else -1)
            if new := len(tree) - before:
                images = [key for key in dict.fromkeys(keys[-new:]) if isinstance(key, PreparedImage)]
                unread.append(_Unread(Span(torch.tensor(slots), new), ids[-new:], images))
            return slots

        sequence.slots = extend([], sequence.ids, sequence.keys)
        for choice in sequence.job.prompt.choice_ids:
            sequence.choice_slots.append(extend(sequence.slots, choice[:-1], choice[:-1])[-len(choice) :])
        return unread

    def _read(self, unread: Sequence[_Unread], pool: Pool) -> torch.Tensor:
        """The hidden state of every new slot, in order."""
        passes: list[list[_Unread]] = []
        tokens = self._pass_tokens
        for part in unread:
            if tokens >= self._pass_tokens:
                passes.append([])
                tokens = 0
            passes[-1].append(part)
            tokens += part.span.new
        hidden = []
        for parts in passes:
            embeddings = torch.cat([self._embed(part.ids, part.images) for part in parts])
            hidden.append(packed_attention.forward(self._decoder, embeddings, [p.span for p in parts], pool))
        return torch.cat(hidden)

    def _embed(self, ids: list[int], images: Sequence[PreparedImage] = ()) -> torch.Tensor:
        tokens = torch.tensor(ids, device=self._device)
        embeddings = self._model.get_input_embeddings()(tokens)
        for image in images:
            self.take_in(image)
        if images:
            features = torch.cat([image.encoded for image in images])
            embeddings[tokens == self._image_id] = features.to(embeddings.dtype)
        return embeddings

    def _score(
        self, sequences: Sequence[_Sequence], hidden: torch.Tensor, first_slot: int
    ) -> dict[tuple[int, int], float]:
        """The log-probability of each choice's tokens, by the slot that predicts it and its id."""
        wanted: dict[int, set[int]] = {}
        for sequence in sequences:
            for slots, ids in zip(sequence.choice_slots, sequence.job.prompt.choice_ids, strict=True):
                for slot, token in zip(slots, ids, strict=True):
                    wanted.setdefault(slot, set()).add(token)
        scores: dict[tuple[int, int], float] = {}
        all_slots = list(wanted)
        for start in range(0, len(all_slots), _LOGIT_ROWS):
            slots = all_slots[start : start + _LOGIT_ROWS]
            logprobs = self._head(hidden[[slot - first_slot for slot in slots]]).float().log_softmax(-1)
            cells = [(row, token) for row, slot in enumerate(slots) for token in wanted[slot]]
            values = logprobs[[row for row, _ in cells], [token for _, token in cells]].tolist()
            scores.update(zip(((slots[row], token) for row, token in cells), values, strict=True))
        return scores

    def _generate(self, writing: list[_Sequence], hidden: torch.Tensor, pool: Pool, free_slot: int) -> None:
        slots = [torch.tensor(sequence.slots) for sequence in writing]
        with self._single_rows.rounding():
            while True:
                going_on = []
                for at, (token, logprob) in enumerate(
                    zip(*likeliest(self._head(hidden), self._suppressed), strict=True)
                ):
                    sequence = writing[at]
                    sequence.generated.append(token)
                    sequence.logprobs.append(logprob)
                    ended = self._chat.has_ended(sequence.job.prompt.request, sequence.generated)
                    if not ended and len(sequence.generated) < sequence.room and not math.isnan(logprob):
                        going_on.append(at)
                if not going_on:
                    return
                writing = [writing[at] for at in going_on]
                slots = [
                    torch.cat((slots[at], torch.tensor([free_slot + n]))) for n, at in enumerate(going_on)
                ]
                free_slot += len(writing)
                embeddings = self._embed([sequence.generated[-1] for sequence in writing])
                hidden = packed_attention.forward(
                    self._decoder, embeddings, [Span(s, 1) for s in slots], pool
                )

    def _reply(self, sequence: _Sequence, scores: dict[tuple[int, int], float]) -> Reply:
        prompt = sequence.job.prompt
        totals = tuple(
            sum(scores[cell] for cell in zip(slots, ids, strict=True))
            for slots, ids in zip(sequence.choice_slots, prompt.choice_ids, strict=True)
        )
        if any(map(math.isnan, (*totals, *sequence.logprobs))):
            return NOT_NUMBERS
        if totals:
            return Reply(choice_logprobs=totals)
        return self._chat.reply(prompt.request, sequence.generated, sequence.logprobs)
