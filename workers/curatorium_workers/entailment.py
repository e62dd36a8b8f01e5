"""An engine for a natural-language-inference model, which says whether one text follows from another."""

from collections.abc import Sequence

import torch
import transformers

from curatorium.core.translation import Message
from curatorium_workers.engines import hardware
from curatorium_workers.engines.base import EngineSpec, Reply, Request
from curatorium_workers.engines.checkpoint import Checkpoint, gist
from curatorium_workers.engines.loading import check_tensors, loading, read_weights

_BATCH = 16


class EntailmentEngine:
    """In a request, `system` is the premise, `prompt` the hypothesis, and `choices` the model's labels."""

    def __init__(self, spec: EngineSpec) -> None:
        with loading(spec.model):
            checkpoint = Checkpoint.find(spec.model, spec.revision)
            self.revision = checkpoint.revision()
            source = {"revision": checkpoint.commit, "trust_remote_code": False}
            self._model, report = read_weights(
                transformers.AutoModelForSequenceClassification,
                checkpoint,
                dtype=torch.float32,  # the model is small, and so its scores are the same on every device
                device_map={"": hardware.choose_device(spec.device)},
                **source,
            )
            check_tensors(spec.model, report["missing_keys"], [], [])
            # "[SEP]" in a judged text stays text.
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                checkpoint.name, split_special_tokens=True, **source
            )

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        by_length = sorted(
            set(requests), key=lambda one: (len(one.system + one.prompt), one.system, one.prompt)
        )
        replies: dict[Request, Reply] = {}
        for start in range(0, len(by_length), _BATCH):
            batch = by_length[start : start + _BATCH]
            replies.update(zip(batch, self._batch(batch), strict=True))
        return [replies[request] for request in requests]

    @torch.inference_mode()
    def _batch(self, requests: Sequence[Request]) -> list[Reply]:
        premises, hypotheses = [one.system for one in requests], [one.prompt for one in requests]
        inputs = self._tokenizer(premises, hypotheses, padding=True, return_tensors="pt")
        try:
            rows = self._model(**inputs.to(self._model.device)).logits.log_softmax(-1).tolist()
        except (RuntimeError, MemoryError) as error:
            return [Reply(error=Message("The entailment model failed: %(error)s.", error=gist(error)))] * len(
                requests
            )
        places = {label: place for place, label in self._model.config.id2label.items()}
        return [
            Reply(choice_logprobs=tuple(row[places[choice]] for choice in request.choices))
            for request, row in zip(requests, rows, strict=True)
        ]
