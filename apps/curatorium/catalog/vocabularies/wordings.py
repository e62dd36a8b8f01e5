"""The parts of a value, and the other ways in which a vocabulary may write the same name."""

import re
from collections.abc import Iterator

from curatorium.catalog.fields import FieldKind
from curatorium.catalog.vocabularies.keys import plain
from curatorium.terms.phrases import words_of
from curatorium.terms.places import Kind, Place, is_demonym, read_places
from curatorium.terms.places.names import known_names

_BETWEEN_PARTS = re.compile(r"[,;:|/>()\[\]，、；（）،\n]|\s[-–—]+\s")
_MOST_PARTS, _MOST_WORDS = 8, 12
# Words that say what kind of thing a culture is, and not which.
_CLASS_WORDS = (
    *("people", "peoples", "culture", "cultures", "style", "styles", "tribe", "group"),
    *("volk", "volken", "cultuur", "culturen"),
)


def parts_of(text: str) -> list[str]:
    """None if there are so many that it is a list or a sentence."""
    parts = [part.strip() for part in _BETWEEN_PARTS.split(text) if any(map(str.isalnum, part))]
    return parts if len(parts) <= _MOST_PARTS else []


def variants(text: str, kind: FieldKind | None) -> Iterator[str]:
    """Keys that are tried where its own names nothing."""
    words = (key := plain(text)).split()
    if len(parts := parts_of(text)) == 2 and "," in text:  # "Dürer, Albrecht" and "bowls, tea"
        yield plain(f"{parts[1]} {parts[0]}")
    if kind is FieldKind.NAME and len(parts) == 1:
        yield from (" ".join(words[at:] + words[:at]) for at in range(1, min(len(words), 5)))
    if kind is FieldKind.CULTURE and words:
        bare = " ".join(words[:-1]) if words[1:] and words[-1] in _CLASS_WORDS else key
        yield from (bare, *(f"{bare} {word}" for word in _CLASS_WORDS))
    if kind in (FieldKind.CULTURE, FieldKind.PLACE) and len(words) == 1 and (country := _country(text)):
        # Museums write "China" for the culture, and "Espagne" where their thesaurus has only "Spain".
        demonym = next((name for name in country.also if is_demonym(name, country)), "")
        yield plain(demonym if kind is FieldKind.CULTURE else country.name)
    if kind is FieldKind.TERM and len(key) > 2:  # thesauri name things in the plural
        yield from (f"{key}s", re.sub(r"(?<=[sxzh])$", "es", key), re.sub(r"y$", "ies", key))
        yield re.sub(r"(?<=\w\w[^s])s$", "", key)


def _country(text: str) -> Place | None:
    """Not by another name that the built-in tables list, which may be that of a part or a former state."""
    read = read_places(text)
    if read.unread or len(read.places) != 1 or (place := read.places[0]).kind is not Kind.COUNTRY:
        return None
    is_also_another = len(known_names().phrases.get(words_of(text)) or ()) > 1  # Benin, the kingdom
    return None if is_also_another or plain(text) in map(plain, place.also) else place


def phrases_in(text: str) -> Iterator[str]:
    """Its runs of words. A label among them is worth showing, and is never clear."""
    words = plain(text).split()[:_MOST_WORDS]
    runs = (" ".join(words[at : at + size]) for size in (3, 2, 1) for at in range(len(words) - size + 1))
    return (run for run in runs if len(run) > 2 and run not in _CLASS_WORDS)
