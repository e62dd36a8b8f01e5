"""Names that the tables know a people by, and that the people themselves have given up or never used."""

import re

from curatorium.terms.text import fold

_OUTDATED = re.compile(r"\b(?:eskimo|esquimau|berber|anasazi|kwakiutl|nootka|sioux)")


def outdated_names(text: str) -> set[str]:
    return set(_OUTDATED.findall(fold(text)))
