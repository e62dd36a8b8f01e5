"""A model and its optimiser on one device."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from peft.helpers import disable_input_dtype_casting
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from curatorium.core.errors import Refused
from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.core.storage import appearing_whole
from curatorium.core.translation import Message
from curatorium.evaluation.training.plans import Plan
from curatorium_workers.engines import hardware
from curatorium_workers.engines.base import LONGEST_SIDE, EngineSpec
from curatorium_workers.engines.chat import Chat
from curatorium_workers.engines.loading import load_model
from curatorium_workers.training import tuning
from curatorium_workers.training.cpu_attention import quicken
from curatorium_workers.training.encodings import Encoding, Encodings
from curatorium_workers.training.packing import Packed, Teaching, pack
from curatorium_workers.training.tuning import parts_of

_CONNECTOR_PACE = {"lora": 0.1, "full": 1.0}  # adapters start from nothing, and need the larger steps
_Ready = tuple[Packed, Encoding | None]


class Loss(NamedTuple):
    total: float
    tokens: int
    left_out: int

    @property
    def mean(self) -> float | None:
        return self.total / self.tokens if self.tokens else None


class Learner:
    """`summed` adds a tensor up over all the processes that learn together."""

    def __init__(
        self,
        spec: EngineSpec,
        plan: Plan,
        encodings: Path,
        summed: Callable[[torch.Tensor], torch.Tensor] = lambda alone: alone,
    ) -> None:
        loaded = load_model(replace(spec, dtype=_number_format(spec)))
        self.model, self._summed = loaded.model, summed
        self._parts, self._dtype, self._device = parts_of(loaded), self.model.dtype, self.model.device
        self._chat, self._end_id = Chat(loaded), loaded.tokenizer.eos_token_id
        self._encodings = Encodings(loaded, encodings)
        quicken(self.model, self._parts.encoder)
        self._pass_tokens = 1024 if self._device.type == "cpu" else 8192
        if self._device.type != "cpu":
            self._parts.decoder.activation_checkpointing_enable({"use_reentrant": False})
        tuning.unfreeze(loaded, plan)
        self._weights = tuning.learning_weights(self.model)
        connector = set(self._parts.connector.parameters())
        groups = [
            {"params": [one for one in self._weights.values() if (one in connector) == inside], "pace": pace}
            for inside, pace in ((True, _CONNECTOR_PACE[plan.method]), (False, 1.0))
        ]
        self._optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)

    def learn(self, teachings: Sequence[Teaching], rate: float) -> Loss:
        self._parts.decoder.train()
        loss = self._go_through(teachings)
        if loss.tokens:
            for weight in self._weights.values():
                # Text alone leaves the connector without a gradient, and every process must add the same.
                own = torch.zeros_like(weight) if weight.grad is None else weight.grad
                weight.grad = self._summed(own).div_(loss.tokens)
            size = torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
            if not math.isfinite(loss.total + size.item()):
                raise Refused(
                    Message("The model's numbers overflowed. Train again with a lower learning rate.")
                )
            for group in self._optimiser.param_groups:
                group["lr"] = rate * group["pace"]
            self._optimiser.step()
            self._optimiser.zero_grad()
        return loss

    @torch.no_grad()
    def measure(self, teachings: Sequence[Teaching]) -> Loss:
        self._parts.decoder.eval()
        return self._go_through(teachings)

    def save(self, path: Path, step: int) -> None:
        weights = {name: weight.detach() for name, weight in self._weights.items()}
        with appearing_whole(path) as partial, partial.open("wb") as file:
            torch.save({"step": step, "weights": weights, "optimiser": self._optimiser.state_dict()}, file)

    def resume(self, path: Path) -> int:
        """The step after which the checkpoint was saved."""
        checkpoint = tuning.read_checkpoint(path)
        tuning.restore(self.model, checkpoint)
        self._optimiser.load_state_dict(checkpoint["optimiser"])
        return checkpoint["step"]

    def _go_through(self, teachings: Sequence[Teaching]) -> Loss:
        ready, total = [self._prepare(one) for one in teachings], 0.0
        with disable_input_dtype_casting(self.model):
            for some in self._passes([one for one in ready if one[0].targets]):
                with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
                    loss = self._loss(some)
                if loss.requires_grad:
                    loss.backward()
                total += loss.item()
        own = [total, sum(len(one.targets) for one, _ in ready), sum(one.left_out for one, _ in ready)]
        total, tokens, left_out = self._summed(torch.tensor(own, device=self._device)).tolist()
        return Loss(total, round(tokens), round(left_out))

    def _prepare(self, teaching: Teaching) -> _Ready:
        try:
            picture = teaching.image and open_picture(teaching.image, LONGEST_SIDE).pixels
        except (UnreadableImage, FileNotFoundError):
            return Packed(left_out=len(teaching.exchanges)), None
        encoding = self._encodings.of(picture) if picture else None
        image_ids = encoding["ids"].tolist() if encoding else []
        return pack(teaching, self._chat, self.model.config.image_token_id, image_ids, self._end_id), encoding

    def _passes(self, ready: list[_Ready]) -> Iterator[list[_Ready]]:
        """Those of like length together, so that little is padding."""
        ready = sorted(ready, key=lambda one: -len(one[0].ids))
        while ready:
            count = max(1, self._pass_tokens // len(ready[0][0].ids))
            yield ready[:count]
            ready = ready[count:]

    def _loss(self, ready: Sequence[_Ready]) -> torch.Tensor:
        """Summed over the answers' tokens, for which alone logits are computed."""
        device, rows = self._device, [packed for packed, _ in ready]
        ids = pad_sequence([torch.tensor(row.ids) for row in rows], batch_first=True).to(device)
        positions = pad_sequence([torch.tensor(row.positions) for row in rows], batch_first=True)
        embeddings = self.model.get_input_embeddings()(ids).to(self._dtype)
        if features := [self._encodings.features(encoding) for _, encoding in ready if encoding]:
            is_image = (ids == self.model.config.image_token_id)[..., None]
            embeddings = embeddings.masked_scatter(is_image, torch.cat(features).to(self._dtype))
        sees = torch.stack([row.sees(ids.shape[1]) for row in rows])[:, None].to(device)
        mask = torch.where(sees, 0, torch.finfo(self._dtype).min).to(self._dtype)
        hidden = self._parts.decoder(
            inputs_embeds=embeddings, attention_mask=mask, position_ids=positions.to(device), use_cache=False
        ).last_hidden_state
        predicting = torch.cat([states[row.predicting] for states, row in zip(hidden, rows, strict=True)])
        targets = torch.tensor([token for row in rows for token in row.targets], device=device)
        return cross_entropy(self.model.get_output_embeddings()(predicting).float(), targets, reduction="sum")


def _number_format(spec: EngineSpec) -> str:
    """Gradients vanish in float16, so a device without bfloat16 trains in float32."""
    chosen = hardware.choose_dtype(spec.dtype, hardware.choose_device(spec.device), None)
    return "bfloat16" if chosen == torch.bfloat16 else "float32"
