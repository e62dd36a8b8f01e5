"""A field's vocabularies as the judge, the evidence and the facets read them: by label, and remembered."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from curatorium.catalog.broader_terms import Value
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.glossaries.queries import terms_in
from curatorium.catalog.vocabularies.keys import plain, unqualified
from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.meaning import Meaning
from curatorium.catalog.vocabularies.models import Concept
from curatorium.catalog.vocabularies.queries import ancestors, concepts_at, concepts_named, vocabularies_of
from curatorium.terms.makers import parse_makers

_DOUBTED = re.compile(r"(?is)((?:probably|possibly|perhaps) )?(.*?)( ?(?:\?|\(\?\)))?")
_LONGEST, _MOST_KEPT = 200, 100_000


class Parts(NamedTuple):
    """A wording's name, and the doubt, dates or address around it, which rewording must not lose."""

    before: str
    name: str
    after: str

    @property
    def head(self) -> "Parts":
        name, comma, rest = self.name.partition(",")
        return Parts(self.before, name, comma + rest + self.after)


def parts_of(field: str, wording: str) -> Parts | None:
    """None for what names no one thing, as "Workshop of Rubens" does not name Rubens."""
    if not 0 < len(wording) <= _LONGEST:
        return None
    if field_kind(field) is FieldKind.NAME and len(makers := parse_makers(wording)) == 1:
        if not (makers[0].unknown or makers[0].attribution.by_named_person):
            return None
        if makers[0].qualifier and makers[0].name and makers[0].name in wording:
            return Parts(*wording.partition(makers[0].name))
    doubted = _DOUBTED.fullmatch(wording)
    return Parts(*doubted.groups("")) if doubted else None


def _bears(name: str, labels: Iterable[Sequence[str]]) -> bool:
    return any(plain(name) in (plain(text), plain(unqualified(text)[0])) for text, _ in labels)


def meanings_of(found: Mapping[str, tuple[Parts, Concept]]) -> dict[str, Meaning]:
    """By wording. In "Cordova, Spain" only the head is the concept's name, so only that is reworded."""
    above, meanings = ancestors({concept for _, concept in found.values()}), {}
    for wording, (parts, concept) in found.items():
        labels = concept.preferred + concept.alternative + concept.hidden
        if not _bears(parts.name, labels) and "," in parts.name:
            if not _bears(parts.head.name, labels):
                continue
            parts = parts.head
        label = unqualified(concept.label)[0] if parts.after.startswith(",") else concept.label
        meanings[wording] = Meaning(
            concept.uri,
            concept.label,
            concept.vocabulary.name,
            tuple((one.uri, one.label) for one in above[concept]),
            parts.before + label + parts.after,
            _bears(parts.name, concept.preferred),
        )
    return meanings


class Thesaurus:
    """It guesses at no misspelling, and gives no meaning to a name that several concepts share."""

    def __init__(self, field: str) -> None:
        self.field = field
        self._known: dict[str, Meaning | None] = {}

    def read(self, wordings: Iterable[str]) -> dict[str, Meaning]:
        """Those that have a meaning. Ask for many at once, since new ones take a few queries."""
        wanted, known = set(wordings), self._known
        if len(known) > _MOST_KEPT:
            known = self._known = {}
        if new := wanted - known.keys():
            known |= dict.fromkeys(new) | self._look_up(new)
        return {wording: meaning for wording in wanted if (meaning := known[wording])}

    def _look_up(self, wordings: set[str]) -> dict[str, Meaning]:
        split = {wording: parts for wording in wordings if (parts := parts_of(self.field, wording))}
        names = {name for parts in split.values() for name in (parts.name, parts.head.name)}
        named, found, unclear = concepts_named(self.field, names), {}, {}
        for wording, parts in split.items():
            if len(concepts := named.get(parts.name, [])) == 1:
                found[wording] = parts, concepts[0]
            elif concepts or parts.head.name in named:
                unclear[wording] = parts
        matches = match(self.field, {parts.name for parts in unclear.values()}) if unclear else {}
        found |= {
            text: (parts, clear) for text, parts in unclear.items() if (clear := matches[parts.name].concept)
        }
        return meanings_of(found)

    def meaning(self, wording: str) -> Meaning | None:
        return self.read([wording]).get(wording)

    def linked(self, links: Mapping[str, str]) -> dict[str, Meaning]:
        """The meanings of wordings that have these identifiers, which tell namesakes apart."""
        concepts = concepts_at(links.values(), self.field)
        split = {wording: parts_of(self.field, wording) for wording, uri in links.items() if uri in concepts}
        return meanings_of({text: (parts, concepts[links[text]]) for text, parts in split.items() if parts})

    def preferred(self, wordings: Iterable[str]) -> dict[str, str]:
        """Each of them, in the vocabulary's wording where it has one."""
        same = {wording: wording for wording in wordings}
        known = self.read(same).items()
        return same | {text: unless_contentious(self.field, text, one.wording) for text, one in known}

    def reworded(self, record: Mapping[str, Sequence[Value]]) -> Mapping[str, Sequence[Value]]:
        """An object's values, with this field's in the vocabulary's wording."""
        own = record.get(self.field, ())
        preferred = self.preferred(value.wording for value in own)
        return {**record, self.field: [value._replace(wording=preferred[value.wording]) for value in own]}

    def headings(self, wordings: Iterable[str]) -> dict[str, set[str]]:
        """What a facet counts each under: its concept's label and the broader ones, or else itself."""
        found = {wording: {wording} for wording in wordings}
        for wording, meaning in self.read(found).items():
            found[wording] = {meaning.label, *(label for _, label in meaning.broader)}
        return found

    def under(self, labels: Iterable[str], wordings: Iterable[str]) -> list[str]:
        """The wordings under these headings. Any other name chooses itself, so older links find the same."""
        chosen = set(labels)
        return [*chosen.union(text for text, own in self.headings(wordings).items() if own & chosen)]


def unless_contentious(field: str, wording: str, preferred: str) -> str:
    """An old thesaurus may prefer a contentious term. No wording is changed into one."""
    if preferred == wording:
        return wording
    before, after = ({term.key for term in terms_in(text, field)} for text in (wording, preferred))
    return preferred if after <= before else wording


def thesaurus_of(field: str) -> Thesaurus | None:
    """None where the field has no vocabulary."""
    editions = tuple((one.pk, one.name, one.edition, one.loaded) for one in vocabularies_of(field))
    return _thesaurus(field, editions) if editions else None


@lru_cache(maxsize=16)
def _thesaurus(field: str, editions: tuple[object, ...]) -> Thesaurus:
    return Thesaurus(field)
