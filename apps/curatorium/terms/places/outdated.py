"""Names that the tables know a people by, and that the people themselves have given up or never used."""

import re

from curatorium.terms.places.gazetteer import Kind, Place
from curatorium.terms.text import fold

_OUTDATED = re.compile(r"\b(?:eskimo|esquimau|berber|anasazi|kwakiutl|nootka|sioux)")


def outdated_names(text: str) -> set[str]:
    return set(_OUTDATED.findall(fold(text)))


def renamed(place: Place) -> Place:
    """The people whose name a house may write for an outdated one, though the two only overlap."""
    peoples = (one for one in place.overlaps if one.kind is Kind.CULTURE)
    return next(peoples, place) if outdated_names(place.name) else place
