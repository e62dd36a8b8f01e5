"""Gathering the sources' candidates, and learning from the collection how far to trust them."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from curatorium.catalog.fields import FieldKind, fields_of
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Object
from curatorium.catalog.splits import TEST_FROM
from curatorium.catalog.vocabularies.thesaurus import thesaurus_of
from curatorium.inference.evidence import Facts
from curatorium.inference.facts import facts_of
from curatorium.judging.rules.wording import says_nothing
from curatorium.learning.memory.models import Encoder
from curatorium.learning.memory.precedents import Memory, Precedents
from curatorium.learning.memory.similarity import EXACT_UP_TO
from curatorium.learning.scope import Scope, half_of
from curatorium.learning.sources import SOURCES, Source
from curatorium.learning.weighing.options import Found, Truth, options_of
from curatorium.learning.weighing.outcome import Weighing
from curatorium.learning.weighing.trust import Trust

PRECEDENTS = "precedents"
_EXAMPLES = 400  # for each field
_GROWTH = 1.2  # of what is catalogued and embedded, at which trust is learnt again


def known_objects(
    scope: Scope, field: str, count: int, among: QuerySet[Object] | None = None
) -> list[Object]:
    """An even sample of those with a value in the field, outside the test split."""
    holders = scope.holders(scope.claims().filter(field=field)).filter(split_group__lt=TEST_FROM)
    if among is not None:
        holders = holders.filter(pk__in=among.values("pk"))
    return list(holders.order_by("split_group", "pk").defer("raw", "search_text")[:count])


class Adviser:
    """One run's, in one process. Call `refresh` before each piece of work."""

    def __init__(self, scope: Scope, encoder: Encoder | None, image_only: bool = False) -> None:
        self.scope, self._image_only, self._memory = scope, image_only, Memory(scope, encoder)
        self._trust: dict[tuple[str, Scope, bool], Trust] = {}
        self._learnt_at = self._examples = 0

    def refresh(self) -> None:
        self._memory.refresh()
        self._finder = current_finder(fresh=True)
        self._sources: dict[Scope, dict[str, Source]] = {}
        self._precedents = Precedents(self._memory, self.scope)
        encoder = self._memory.encoder
        for_size = len(self._memory.words), encoder.embeddings.count() if encoder else 0
        # Recall is slow in a large catalogue, so the first proposals make do with fewer examples.
        examples = _EXAMPLES // 4 if not self._examples and for_size[0] > EXACT_UP_TO else _EXAMPLES
        if sum(for_size) > self._learnt_at * _GROWTH or examples != self._examples:
            self._trust, self._learnt_at, self._examples = {}, sum(for_size), examples

    def _masked(self, facts: Facts, field: str) -> Facts:
        """All that the sources and the model may see."""
        return facts.masked(field).image_only() if self._image_only else facts.masked(field)

    def weigh(self, objects: Sequence[Facts], field: str) -> list[Weighing]:
        found, nearest = self._found(self.scope, objects, field), self._precedents.nearest
        thesaurus = thesaurus_of(field)
        return [
            Weighing(
                field,
                own,
                self._trust_for(facts, field),
                len(nearest.get((facts.object, field), ())),
                thesaurus,
                self._finder,
            )
            for facts, own in zip(objects, found, strict=True)
        ]

    def precedents(self, facts: Facts, field: str) -> list[Facts]:
        """For a prompt, once the object is weighed. In an image-only run a model sees none."""
        nearest = [] if self._image_only else self._precedents.nearest.get((facts.object, field), [])
        if not (finder := self._finder):
            return nearest
        shown = []
        for one in nearest:  # a model would copy a contentious term, from whichever field
            record = {
                name: [value for value in own if not finder.keys_in(value.wording, field)]
                for name, own in one.record.items()
            }
            shown += [replace(one, record=record)] if record[field] else []
        return shown

    def _found(self, scope: Scope, objects: Sequence[Facts], field: str) -> list[Found]:
        if scope not in self._sources:
            others = {} if self._image_only else {name: source(scope) for name, source in SOURCES.items()}
            precedents = self._precedents if scope is self.scope else Precedents(self._memory, scope)
            self._sources[scope] = {**others, PRECEDENTS: precedents}
        masked = [self._masked(facts, field) for facts in objects]
        given = {name: source.candidates(masked, field) for name, source in self._sources[scope].items()}
        if thesaurus := thesaurus_of(field):
            said = thesaurus.preferred(one.value for each in given.values() for own in each for one in own)
            given = {
                name: [[replace(one, value=said[one.value]) for one in own] for own in each]
                for name, each in given.items()
            }
        return [dict(zip(given, own, strict=True)) for own in zip(*given.values(), strict=True)]

    def _trust_for(self, facts: Facts, field: str) -> Trust:
        """Learnt without the object: from the lender alone, or else from the half that it is not in."""
        if len(self.scope.collections) > 1:
            scope = Scope(self.scope.lender or 0)
        else:
            scope = replace(self.scope, half=1 - half_of(facts.split_group))
        is_bare = not self._image_only and _is_bare(facts, field)
        if (key := (field, scope, is_bare)) not in self._trust:
            known = known_objects(scope, field, self._examples)
            chosen = [obj for obj in known if scope.half in (None, half_of(obj.split_group))]
            objects = [
                one for one in facts_of(chosen).values() if not all(map(says_nothing, one.wordings(field)))
            ]
            asked = [_bared(one, field) for one in objects] if is_bare else objects
            self._trust[key] = Trust(
                (options_of(field, found), Truth(field, one.record))
                for one, found in zip(objects, self._found(scope, asked, field), strict=True)
            )
        return self._trust[key]


def _is_bare(facts: Facts, field: str) -> bool:
    """Nothing else places or dates it. Its look-alikes mean less, so that trust is learnt apart."""
    return _bared(facts, field) == facts


def _bared(facts: Facts, field: str) -> Facts:
    telling = set(fields_of(FieldKind.PLACE, FieldKind.CULTURE, FieldKind.DATE)) - {field}
    return replace(facts, record={name: own for name, own in facts.record.items() if name not in telling})
