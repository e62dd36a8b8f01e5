"""Wrong options that are near enough to be plausible, and that nothing said of the object makes true."""

import random
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from itertools import chain
from typing import Any

from curatorium.catalog.fields import CREATOR, FieldKind, field_kind
from curatorium.catalog.models import Object
from curatorium.judging.rules.wording import weighty_words
from curatorium.pairmaking.dates import wrong_spans
from curatorium.pairmaking.facts import Fact, Value
from curatorium.terms.makers import Identity, Maker, identify, parse_makers
from curatorium.terms.places import Kind, Place, read_places
from curatorium.terms.places.gazetteer import all_places

WRONG_OPTIONS = 3
POOL_SIZE = 300
CANDIDATES = 12  # enough that each language finds three with a label
MAKERS = {CREATOR.name, "P170", "P84"}
_STEM = 5
Pool = dict[str, list[dict[str, Any]]]


def is_free_text(fact: Fact) -> bool:
    """No rule can show that "Dish" is untrue of a bowl, or "Metal" of "Steel, gilded"."""
    return field_kind(fact.property) in (FieldKind.TEXT, FieldKind.TERM)


def add_to_pool(pool: Pool, obj: Object, facts: Iterable[Fact]) -> None:
    for fact in facts:
        if fact.value.span or is_free_text(fact):
            continue
        held = pool.setdefault(fact.property, [])
        if len(held) < POOL_SIZE and all(one["key"] != fact.value.key for one in held):
            held.append(asdict(replace(fact.value, region=obj.region, year=obj.year_begin)))


def wrong_values(fact: Fact, obj: Object, pool: Pool, chance: random.Random) -> list[Value]:
    """The most plausible first. They differ from each other as they do from the truth."""
    true = [fact.value, *(fact.others or ())]
    if right := fact.value.span:
        spans = wrong_spans(right, [one.span.years for one in true if one.span], WRONG_OPTIONS, chance)
        return [Value(str(span), date=list(span)) for span in spans]
    if is_free_text(fact):
        return []
    candidates = [Value(**one) for one in pool.get(fact.property, ())]
    if fact.value.country:
        candidates = [one for one in candidates if one.country]
    chance.shuffle(candidates)
    candidates.sort(key=lambda one: _distance(one, fact.value, obj))
    chosen: list[Value] = []
    for one in chain(candidates, _countries_near(fact, chance)):
        if all(_differ(one, other, fact.property) for other in (*true, *chosen)):
            chosen.append(one)
            if len(chosen) == CANDIDATES:
                break
    return chosen


def _distance(candidate: Value, right: Value, obj: Object) -> tuple[bool, bool, bool, int]:
    unlike = bool(right.classes) and set(right.classes).isdisjoint(candidate.classes)
    known = candidate.year is not None and obj.year_begin is not None and not right.country
    years = abs((candidate.year or 0) - (obj.year_begin or 0)) if known else 1000
    return unlike, _shape(candidate) != _shape(right), candidate.region != obj.region, min(years // 150, 7)


def _shape(value: Value) -> tuple[bool, int]:
    """Beside "Korean", nobody would choose "hilt, Scottish"."""
    return value.name[:1].islower(), sum(map(value.name.count, ",(;"))


def _countries_near(fact: Fact, chance: random.Random) -> Iterator[Value]:
    """For a collection that has too few of its own."""
    if own := _countries().get(fact.value.country):
        near = chance.sample(list(_countries().values()), len(_countries()))
        for place in sorted(near, key=lambda place: place.region is not own.region):
            yield Value(place.code, {"en": place.name}, country=place.code)


@cache
def _countries() -> dict[str, Place]:
    return {place.code: place for place in all_places() if place.kind is Kind.COUNTRY and place.code}


def _differ(one: Value, other: Value, about: str) -> bool:
    if one.key == other.key or one.key in other.kin or other.key in one.kin:
        return False
    if (one.country and one.country in other.kin) or (other.country and other.country in one.kin):
        return False
    if one.labels.items() & other.labels.items():
        return False
    if about in MAKERS or field_kind(about) is FieldKind.NAME:
        pairs = ((a, b) for a in parse_makers(one.name) for b in parse_makers(other.name))
        are_items = bool(one.classes and other.classes)
        return all(_two_people(a, b, are_items) for a, b in pairs if a.name and b.name)
    here, there = read_places(one.name).places, read_places(other.name).places
    if any(_may_coincide(a, b, bool(one.country)) for a in here for b in there):
        return False
    if one.country:
        return True
    # Of two cultures known by wording alone, one may be part of the other unless both can be placed.
    return bool(one.classes or one.kin or (here and there)) and _stems(one.name).isdisjoint(
        _stems(other.name)
    )


def _two_people(one: Maker, other: Maker, are_items: bool) -> bool:
    identity = identify(one, other)[0]
    if identity is not Identity.OPEN:
        return identity is Identity.DIFFERENT
    # Another script, or a lone name such as Caravaggio, may hide one person. Two Wikidata items never do.
    scripts = {unicodedata.name(maker.name[0], "")[:3] for maker in (one, other)}
    are_full = scripts == {"CJK"} or (len(scripts) == 1 and " " in one.name and " " in other.name)
    return are_items or (are_full and _stems(one.name).isdisjoint(_stems(other.name)))


def _may_coincide(ours: Place, theirs: Place, is_country: bool) -> bool:
    if ours.touches(theirs):
        return True
    # "Moche" and "Andean" meet in Peru, though neither is listed within the other.
    lands = [{place for place in one.reach if not place.is_broad} for one in (ours, theirs)]
    return not is_country and not lands[0].isdisjoint(lands[1])


def _stems(text: str) -> set[str]:
    general = {"archi", "style", "art", "cultu", "peopl", "schoo", "city"}
    return {word[:_STEM] for word in weighty_words(text)} - general


def first_distinct(right: str, wordings: Sequence[str]) -> list[str]:
    """The first wrong options that, in this language too, hold no other option and lie in none."""
    chosen = [right]
    for text in filter(None, wordings):
        words = set(weighty_words(text))
        if len(chosen) <= WRONG_OPTIONS and not any(
            words <= (theirs := set(weighty_words(other))) or theirs <= words for other in chosen
        ):
            chosen.append(text)
    return chosen[1:]
