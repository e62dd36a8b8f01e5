"""A pair as a LLaVA conversation. What surrounds a turn's text is kept, so that it can be given back."""

import re
from collections.abc import Callable
from typing import Any

from curatorium.vqa.checks import right_option
from curatorium.vqa.identity import is_as_it_arrived
from curatorium.vqa.models import Kind, Pair

IMAGE_TOKEN = "<image>"
USUAL_OPENING = f"{IMAGE_TOKEN}\n"
_OPENING = re.compile(rf"(?:\s|{IMAGE_TOKEN})*")
_SURROUNDING = frozenset('<>" \n\t\r')


def unwrap(value: str) -> tuple[str, str, str]:
    """The image token, space and stray quotes before a turn's text; the text; and those after it."""
    before, text = (USUAL_OPENING, value[8:]) if value.startswith(USUAL_OPENING) else ("", value)
    if text[:1] not in _SURROUNDING and text[-1:] not in _SURROUNDING:
        return before, text, ""
    start, end = 0, len(value)
    for _ in range(8):
        start = _OPENING.match(value, start, end).end()  # type: ignore[union-attr]
        while (shorter := len(value[start:end].rstrip().removesuffix(IMAGE_TOKEN))) < end - start:
            end = start + shorter
        if not _is_quoted(value[start:end]):
            break
        start, end = start + 1, end - 1
    return value[:start], value[start:end], value[end:]


def _is_quoted(text: str) -> bool:
    """Not so for `"Guernica" or "The Dream"`, whose first quote closes before the end."""
    if len(text) < 2 or text[0] != '"' or text[-1] != '"':
        return False
    inner = text.find('"', 1, -1)
    return inner < 0 or inner == 1 or text[inner - 1] in " (:\n"


def turn_values(pair: Pair, clean: Callable[[str], str]) -> list[str]:
    """With one image token in all if the pair has an image, and else none. `clean` defuses any others."""
    published = pair.published or {} if is_as_it_arrived(pair) else {}
    wording, has_image = pair.wording, bool(pair.image_id or pair.image_name)
    texts = [wording.question if published.get("options_apart") else wording.prompt, wording.answer]
    texts += [text for turn in wording.turns for text in turn]
    if around := published.get("around"):
        values = [before + text + after for (before, after), text in zip(around, texts, strict=True)]
        tokens = [value.count(IMAGE_TOKEN) for value in values]
        if sum(tokens) == has_image and not any(tokens[1::2]):
            return [IMAGE_TOKEN.join(map(clean, value.split(IMAGE_TOKEN))) for value in values]
    return [USUAL_OPENING * has_image + clean(texts[0]), *map(clean, texts[1:])]


def as_record(pair: Pair, clean: Callable[[str], str]) -> dict[str, Any]:
    """In CulturalGround's published form, but for `image`. The pair needs its object and shelf at hand."""
    published = pair.published or {}
    values = turn_values(pair, clean)
    record = {
        "id": published.get("id", f"{pair.object.external_id}_{pair.property or None}"),
        "external_id": pair.object.external_id,
        "country": pair.shelf.country,
        "language": published.get("language", pair.language),
        "conversations": [{"from": ("human", "gpt")[at % 2], "value": one} for at, one in enumerate(values)],
    }
    if pair.kind != Kind.OPEN:
        right = right_option(pair.answer, pair.wording.options)
        record["question_type"] = pair.kind.upper()
        record["correct_answer"] = pair.answer if right is None else pair.wording.options[right]
        record["options"] = pair.options or []
        if is_as_it_arrived(pair):
            record |= {key: published[key] for key in published.keys() & {"correct_answer", "options"}}
    return record
