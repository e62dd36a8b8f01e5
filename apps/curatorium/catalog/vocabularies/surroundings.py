"""What a concept lies in, and whether the other words of a value or a record agree with that."""

from collections.abc import Sequence
from functools import cached_property

from curatorium.catalog.vocabularies.keys import plain, unqualified
from curatorium.catalog.vocabularies.models import Concept
from curatorium.terms.places import Place, read_places


class Surroundings:
    def __init__(self, concept: Concept, above: Sequence[Concept]) -> None:
        self.concept, self.above = concept, above

    @cached_property
    def _qualifiers(self) -> list[str]:
        """With what a service says of its entity, which has no broader concepts here."""
        written = [text for label in self.concept.synonyms for text in unqualified(label)[1]]
        written += [self.concept.note] * bool(self.concept.vocabulary.service)
        return [part for text in dict.fromkeys(written) for part in text.split(",") if part.strip()]

    def _named(self, concepts: Sequence[Concept]) -> set[str]:
        labels = (label for one in concepts for label in one.synonyms)
        return {plain(text) for label in labels for text in (label, unqualified(label)[0])}

    @cached_property
    def _names(self) -> set[str]:
        return self._named(self.above)

    @cached_property
    def _places(self) -> tuple[Place, ...]:
        """As the built-in tables know them, which adds other languages, demonyms and countries."""
        labels = [unqualified(one.label)[0] for one in self.above]
        whole = [label for label in labels if not read_places(label).unread]
        return read_places(", ".join([*self._qualifiers, *whole])).places

    def holds(self, text: str, directly: bool = False) -> bool:
        """Whether the text names something that the concept lies in."""
        key = plain(text)
        # A known place may be only part of another's name: "Mexico" in "city in New Mexico".
        if any(f" {key} " in f" {plain(qualifier)} " for qualifier in self._qualifiers) and (
            key in map(plain, self._qualifiers)
            or set(read_places(text, self._places).places) <= set(self._places)
        ):
            return True
        if directly:
            return key in self._named([one for one in self.above if one.uri in self.concept.broader])
        if key in self._names:
            return True
        named = read_places(text, self._places)
        around = {outer for place in self._places for outer in place.lineage}
        return not named.unread and bool(named.places) and around.issuperset(named.places)

    def is_known_in(self, name: str, text: str, or_around: bool) -> bool:
        """By the built-in tables: Kyoto is in Japan, and with `or_around`, Italians are in Milan."""
        own, named = read_places(name), read_places(text)
        if own.unread or named.unread or len(own.narrowest) != 1 or not named.places:
            return False
        (place,) = own.narrowest
        if not all(map(place.touches, self._places)):  # the vocabulary's is a namesake
            return False
        return all(one in place.lineage or (or_around and place in one.lineage) for one in named.places)

    def agrees_with(self, text: str) -> bool:
        """For another field's value: it names what the concept lies in, or a place of the same country."""
        countries = {place.country for place in self._places} - {None}
        return self.holds(text) or any(place.country in countries for place in read_places(text).places)
