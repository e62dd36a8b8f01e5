"""Finds damaged characters in a record, and makes it storable."""

import re
from typing import Any

from curatorium.core.translation import Message
from curatorium.terms.text import storable

_GARBLED = re.compile("Ã[¡-¿]|â€")
_SUSPECT = re.compile("[\x00\ud800-\udfff\ufffd]|Ã[\xa1-\xbf]|â€")
_BEGINS_SUSPECT = re.compile("[\x00\ud800-\udfff\ufffdÃâ]")  # a far quicker search


def needs_mending(text: str) -> bool:
    if text.isascii():
        return "\x00" in text
    return bool(_BEGINS_SUSPECT.search(text) and _SUSPECT.search(text))


def mended(node: Any, notes: list[str]) -> Any:
    """A copy of a source record that can be stored, with a note for each kind of damage in it."""
    if isinstance(node, list):
        return [mended(item, notes) for item in node]
    if isinstance(node, dict):
        return {mended(key, notes): mended(item, notes) for key, item in node.items()}
    if not isinstance(node, str) or not needs_mending(node):
        return node
    text = storable(node)
    found = {
        Message("Characters that cannot be stored (NUL, or half of a surrogate pair) became �."): text
        != node,
        Message("It holds �, the mark of a character that was lost before or during export."): "\ufffd"
        in node,
        Message(
            "“%(text)s” seems garbled, by an earlier export or the wrong encoding.", text=text[:60]
        ): _GARBLED.search(node),
    }
    notes.extend(note for note, applies in found.items() if applies and note not in notes)
    return text
