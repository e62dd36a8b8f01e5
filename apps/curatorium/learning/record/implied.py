"""What follows from an object's other fields: its maker's life and other works, a period, a homeland."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from curatorium.catalog.broader_terms import Value
from curatorium.catalog.fields import CREATOR, CULTURE, FIELDS, ORIGIN, PERIOD
from curatorium.core.batches import batches
from curatorium.core.translation import Message, joined
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts
from curatorium.inference.facts import value_of
from curatorium.learning.record.lands import cultures, origins
from curatorium.learning.record.makers import Known, Makers, is_somebody
from curatorium.learning.record.stated import pooled
from curatorium.learning.record.wordings import Wordings
from curatorium.learning.record.years import eras, lives, working_years
from curatorium.learning.scope import Scope
from curatorium.terms.makers import Identity, Maker, identify, parse_makers


class Work(NamedTuple):
    object: int
    claim: int
    title: str
    value: Value

    @property
    def evidence(self) -> Evidence:
        text = joined([self.title or Message("Untitled"), self.value.wording], ": ")
        return Evidence(EvidenceKind.IMPLIED, text, object=self.object, claims=(self.claim,))


def _makers_of(facts: Facts) -> list[Maker]:
    """A copy or a follower's work may be of any time and place."""
    makers = (maker for wording in facts.wordings(CREATOR.name) for maker in parse_makers(wording))
    return [maker for maker in makers if maker.attribution.by_named_person][:4]


class Implied:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._wordings = cache(partial(Wordings, scope))

    @cached_property
    def _makers(self) -> Makers:
        return Makers(self._scope)

    def candidates(self, objects: Sequence[Facts], field: str) -> list[list[Candidate]]:
        if field not in (ORIGIN.name, CULTURE.name, PERIOD.name):
            return [[] for _ in objects]
        people = self._people(objects)
        works = self._works([one for known in people for one in known], field)
        found = []
        for facts, known in zip(objects, people, strict=True):
            # The maker with most works, where there are several.
            theirs = max(
                ([work for held in one.holders for work in works[held.object]] for one in known),
                key=len,
                default=[],
            )
            own = list(_like_other_works(theirs, field))
            if field == PERIOD.name:
                dated = [(work.value.years, work.evidence) for work in theirs if work.value.years]
                makers = [*_makers_of(facts), *(one.maker for one in known)]
                own += [*lives(facts, makers), *working_years(dated), *eras(facts)]
            else:
                lands = origins if field == ORIGIN.name else cultures
                own += lands(facts, partial(self._wordings(field).for_place, facts))
            found.append(pooled(own))
        return found

    def _people(self, objects: Sequence[Facts]) -> list[list[Known]]:
        """Each object's makers, as the rest of the catalogue knows them."""
        makers = [[maker for maker in _makers_of(facts) if is_somebody(maker)] for facts in objects]
        if any(makers):
            self._makers.read(maker.name for own in makers for maker in own)
        return [
            [
                known
                for maker in own
                for known in self._makers.named(facts, maker.name)
                if identify(maker, known.maker)[0] is Identity.SAME
            ]
            for facts, own in zip(objects, makers, strict=True)
        ]

    def _works(self, people: Sequence[Known], field: str) -> defaultdict[int, list[Work]]:
        works = defaultdict(list)
        claims = self._scope.claims().filter(field=field, position=0)
        columns = "object", "pk", "object__title", "wording", "year_begin", "year_end"
        for batch in batches({held.object for one in people for held in one.holders}, 5000):
            for pk, claim, title, *said in claims.filter(object__in=batch).values_list(*columns):
                works[pk].append(Work(pk, claim, title, value_of(*said)))
        return works


def _like_other_works(works: Sequence[Work], field: str) -> Iterator[Candidate]:
    for wording, count in Counter(work.value.wording for work in works).most_common(3):
        same = [work for work in works if work.value.wording == wording]
        if field == PERIOD.name and count < max(2, len(works) / 2):
            return  # only a series shares its date
        label = FIELDS[field].label.lower()
        reason = (
            Message(
                "This is the %(field)s of %(some)s of the maker's %(count)s other works here.",
                field=label,
                some=count,
                count=len(works),
            )
            if works[1:]
            else Message("This is the %(field)s of the maker's other work here.", field=label)
        )
        evidence, strength = [work.evidence for work in same[:3]], 0.9 * count / (len(works) + 0.4)
        yield Candidate(wording, evidence, strength, "other works", same[0].value.years, reason=reason)
