"""What surrounds the text of a turn in a published conversation."""

import re

IMAGE_TOKEN = "<image>"
USUAL_OPENING = f"{IMAGE_TOKEN}\n"
_OPENING = re.compile(rf"(?:\s|{IMAGE_TOKEN})*")
SURROUNDING = frozenset('<>" \n\t\r')


def unwrap(value: str) -> tuple[str, str, str]:
    """The image token, space and stray quotes before a turn's text; the text; and those after it."""
    before, text = (USUAL_OPENING, value[8:]) if value.startswith(USUAL_OPENING) else ("", value)
    if text[:1] not in SURROUNDING and text[-1:] not in SURROUNDING:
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
