"""The concepts that a person may be typing. Each look-up is a short scan of one index."""

from collections.abc import Sequence
from typing import NamedTuple

from curatorium.catalog.vocabularies.keys import plain, unqualified
from curatorium.catalog.vocabularies.models import Concept, Key, Vocabulary
from curatorium.catalog.vocabularies.queries import ancestors, broader_terms, successor

_SCANNED = 60
_NAMESAKES = 200


class Suggestion(NamedTuple):
    concept: Concept
    broader: str
    synonym: str  # the label that was typed, where that is neither the preferred one nor hidden

    @classmethod
    def of(cls, concepts: Sequence[Concept], language: str = "", start: str = "") -> list["Suggestion"]:
        broader = broader_terms(concepts, language)
        return [cls(one, broader[one], _synonym(one, start)) for one in concepts]

    @property
    def hint(self) -> str:
        return " · ".join(filter(None, (self.synonym, self.broader)))


def suggest(
    vocabularies: Sequence[Vocabulary], typed: str, most: int = 8, language: str = ""
) -> list[Suggestion]:
    """Labels that start with the text, then those with a later word that does. Shorter ones come first."""
    if not (start := plain(typed[:200])) or not (
        vocabularies := [one for one in vocabularies if not one.service]
    ):
        return []
    ids = _starting(vocabularies, Key.NAME, start, max(most, _SCANNED))
    if len(ids) < most:
        ids += _starting(vocabularies, Key.TAIL, start, max(most, _SCANNED))
    found = _standing(vocabularies, list(dict.fromkeys(ids))[:most])
    if len(found) < most:
        found += _within(vocabularies, start)
    return Suggestion.of(list(dict.fromkeys(found))[:most], language, start)


def _starting(vocabularies: Sequence[Vocabulary], kind: int, start: str, most: int) -> list[int]:
    rows: list[tuple[bytes | memoryview, int]] = []
    for vocabulary in vocabularies:  # one at a time, so that the index's order needs no sorting
        keys = Key.objects.filter(
            vocabulary=vocabulary, kind=kind, key__range=(start.encode(), start.encode() + b"\xff")
        )
        rows += keys.order_by("key", "concept_id").values_list("key", "concept")[:most]
    return list(dict.fromkeys(pk for _, pk in sorted(rows, key=lambda row: len(row[0]))))


def _standing(vocabularies: Sequence[Vocabulary], ids: list[int]) -> list[Concept]:
    known, concepts = {one.pk: one for one in vocabularies}, Concept.objects.in_bulk(ids)
    for concept in concepts.values():
        concept.vocabulary = known[concept.vocabulary_id]
    return [one for pk in ids if pk in concepts and (one := successor(concepts[pk]))]


def _within(vocabularies: Sequence[Vocabulary], start: str) -> list[Concept]:
    """ "Córdoba, Arg": a whole label, and the start of something that it lies in."""
    words = start.split()
    splits = {" ".join(words[:at]).encode(): " ".join(words[at:]) for at in range(1, min(len(words), 8))}
    keys = Key.objects.filter(vocabulary__in=vocabularies, kind=Key.NAME, key__in=splits)
    rest = {pk: splits[bytes(key)] for key, pk in keys.values_list("key", "concept")[:_NAMESAKES]}
    above = ancestors(Concept.objects.filter(pk__in=rest, retired=False).order_by("pk"), levels=4)

    def fits(concept: Concept) -> bool:
        around = [*unqualified(concept.label)[1], *(text for one in above[concept] for text in one.synonyms)]
        known = f" {' '.join(map(plain, around))}"
        return all(f" {word}" in known for word in rest[concept.pk].split())

    return list(filter(fits, above))


def _synonym(concept: Concept, start: str) -> str:
    fitting = (text for text in concept.synonyms if f" {start}" in f" {plain(text)}")
    return "" if (text := next(fitting, "")) == concept.label else text
