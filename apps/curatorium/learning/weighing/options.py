"""Pooling candidates into the answers that they back: "Paris" and "French" both back France."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from curatorium.catalog.broader_terms import Hierarchy, Term, Tier, Value, hierarchies_of
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.vocabularies.thesaurus import thesaurus_of
from curatorium.inference.evidence import Candidate, EvidenceKind
from curatorium.judging.cases import Case, Label, Reference
from curatorium.judging.rules import settle
from curatorium.judging.rules.wording import says_nothing
from curatorium.terms.dates import YearRange
from curatorium.terms.places import read_places
from curatorium.terms.text import fold

Found = Mapping[str, Sequence[Candidate]]  # for one object and field, by source
QUOTED = frozenset({EvidenceKind.RECORD, EvidenceKind.LABEL})
_CLOSE = 0.15
_MOST_CENTURIES = 12  # a longer span says nothing of any one


class Backing(NamedTuple):
    pattern: str  # the source and the basis, which together earn trust
    candidate: Candidate
    strength: float  # the candidate's, or the part of it that falls to this answer
    hierarchy: Hierarchy

    @property
    def is_detailed(self) -> bool:
        """Whether it says more than its country, culture or century."""
        details = self.hierarchy.details
        return bool(details) and details[0].width <= 0.9 * self.hierarchy.main.width


@dataclass(eq=False)
class Option:
    """A country, a culture, a century or a maker."""

    backing: list[Backing] = field(default_factory=list)  # strongest first, one of each pattern
    outside: list[tuple[str, float]] = field(default_factory=list)  # the pattern and strength of such hints

    @property
    def hierarchy(self) -> Hierarchy:
        return self.backing[0].hierarchy

    @property
    def worded(self) -> list[Backing]:
        """The object's own words first, then close precedents', which know the house's wording."""

        def rank(one: Backing) -> tuple[bool, bool]:
            kinds = {item.kind for item in one.candidate.evidence}
            return not kinds & QUOTED, not (EvidenceKind.PRECEDENT in kinds and one.strength >= _CLOSE)

        return sorted((one for one in self.backing if not one.candidate.is_hint), key=rank)


@lru_cache(maxsize=32768)
def hierarchy_of(name: str, wording: str, years: YearRange | None = None) -> Hierarchy:
    unread = Hierarchy(Term(Tier.MAIN, fold(wording), wording))  # such as "Kongo artist", which names nobody
    return next(iter(hierarchies_of(name, {name: [Value(wording, years)]})), unread)


@lru_cache(maxsize=32768)
def is_region(name: str, wording: str) -> bool:
    if field_kind(name) not in (FieldKind.PLACE, FieldKind.CULTURE):
        return False
    reading = read_places(wording)
    return bool(reading.places) and not reading.unread and all(place.is_broad for place in reading.places)


@lru_cache(maxsize=32768)
@lru_cache(maxsize=32768)
def lie_apart(one: str, other: str) -> bool:
    """Whether both texts name known lands, and none of the one's holds or overlaps any of the other's."""
    ours, theirs = read_places(one).places, read_places(other).places
    return bool(ours and theirs) and not any(a.touches(b) for a in ours for b in theirs)


def options_of(name: str, found: Found) -> list[Option]:
    options: dict[Term, Option] = {}
    regions = []
    for source, candidates in found.items():
        for candidate in candidates:
            pattern = f"{source}/{candidate.basis}"
            if says_nothing(candidate.value):
                continue
            if candidate.is_hint and field_kind(name) is not FieldKind.DATE:
                regions.append((pattern, candidate))
                continue
            for hierarchy, share in _shares(name, candidate):
                backing = Backing(pattern, candidate, candidate.strength * share, hierarchy)
                options.setdefault(hierarchy.main, Option()).backing.append(backing)
    for main, option in options.items():
        strongest: dict[str, Backing] = {}
        for backing in sorted(option.backing, key=lambda one: -one.strength):
            strongest.setdefault(backing.pattern, backing)
        option.backing = list(strongest.values())
        option.outside = [
            (pattern, hint.strength) for pattern, hint in regions if lie_apart(main.wording, hint.value)
        ]
    return list(options.values())


def _shares(name: str, candidate: Candidate) -> Iterator[tuple[Hierarchy, float]]:
    """A span of years backs each century by the part of it that lies there."""
    years = candidate.years
    if not (candidate.is_hint and years):
        yield hierarchy_of(name, candidate.value, years), 1.0
        return
    starts = range(years.begin // 100 * 100, years.end + 1, 100)
    for start in starts if len(starts) <= _MOST_CENTURIES else ():
        within = min(years.end, start + 99) - max(years.begin, start) + 1
        yield hierarchy_of(name, "", YearRange(start, start + 99)), within / (years.end - years.begin + 1)


class Truth:
    """What an object's catalogue entry says of one field, for marking answers."""

    def __init__(self, name: str, record: Mapping[str, Sequence[Value]]) -> None:
        self.field, self.values, self._thesaurus = name, record[name], thesaurus_of(name)
        self.hierarchies = hierarchies_of(
            name, self._thesaurus.reworded(record) if self._thesaurus else record
        )

    def ruling(self, wording: str) -> Label | None:
        references = tuple(Reference(one.wording, *(one.years or ())) for one in self.values)
        said = [wording, *(one.wording for one in self.values)]
        meanings = self._thesaurus.read(said) if self._thesaurus else {}
        ruling = settle(Case(self.field, wording, references, meanings=meanings))
        return ruling.label if ruling else None

    def has_main(self, hierarchy: Hierarchy) -> bool:
        if any(hierarchy.main == own.main for own in self.hierarchies):
            return True
        # One maker has many spellings.
        return field_kind(self.field) is FieldKind.NAME and (
            self.ruling(hierarchy.main.wording) is Label.CORRECT
        )

    def bears_out(self, wording: str) -> bool:
        """A wrong year in the right century is wrong, and so is a wrong town in the right country."""
        ruling = self.ruling(wording)
        return ruling is Label.CORRECT or (
            ruling is not Label.INCORRECT and self.has_main(hierarchy_of(self.field, wording))
        )
