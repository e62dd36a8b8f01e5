"""Builds what a model is asked about a field or a pair. Runs, exports and training all build it here."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from curatorium.catalog.fields import FIELDS, Prompt
from curatorium.catalog.images import model_input
from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Kind, Pair
from curatorium.core.errors import Refused
from curatorium.inference.requests import Request

Prompts = Mapping[str, Mapping[str, Any]]  # as a run stores them: by field, or by kind of pair

PAIR_PROMPTS: Prompts = {
    Kind.OPEN.value: {"instruction": "", "max_tokens": 64},
    Kind.CHOICE.value: {
        "instruction": "Answer with the option's letter from the given choices directly.",
        "max_tokens": 16,
    },
    Kind.TRUE_FALSE.value: {"instruction": "", "max_tokens": 16},
}


@dataclass(frozen=True)
class Evidence:
    """What a model may be shown of one object, whichever field it is asked about."""

    images: Sequence[Path] = ()
    record: Mapping[str, Sequence[str]] = field(default_factory=dict)  # wordings, by field


def evidence_of(obj: Object) -> Evidence:
    """Its first image alone. Raises UnreadableImage or FileNotFoundError."""
    return Evidence([model_input(obj.cover)] if obj.cover else [])


def field_prompt(name: str) -> Prompt:
    if name not in FIELDS:
        raise Refused(f"There is no prompt for “{name}”. The fields are {', '.join(FIELDS)}.")
    return FIELDS[name].prompt


def field_request(name: str, evidence: Evidence | None = None, prompts: Prompts | None = None) -> Request:
    """The asked field is left out of the evidence. `prompts` are a run's own, in place of today's."""
    evidence, prompt = evidence or Evidence(), prompts[name] if prompts else asdict(field_prompt(name))
    # Quoted, so that a record's words are read as data.
    shown = [
        f"{FIELDS[other].label}: {json.dumps('; '.join(wordings), ensure_ascii=False)}"
        for other, wordings in evidence.record.items()
        if other != name and wordings
    ]
    return Request(
        "\n".join([*shown, prompt["question"]]),
        next(iter(evidence.images), None),
        answer_start=prompt["answer_start"],
        max_tokens=prompt["max_tokens"],
        stop=tuple(prompt["stop"]),
        more_images=tuple(evidence.images[1:]),
    )


def question_for_model(pair: Pair) -> str:
    """Options are lettered A, B, C however the pair labels them, so that the judge can read the reply."""
    wording = pair.wording
    return wording._replace(question=wording.stem).prompt


def pair_request(
    question: str, kind: str, image: Path | None = None, prompts: Prompts = PAIR_PROMPTS
) -> Request:
    """`question` is from `question_for_model`. The model never sees the pair's answer."""
    text = "\n".join(filter(None, [question, prompts[kind]["instruction"]]))
    return Request(text, image, max_tokens=prompts[kind]["max_tokens"])
