"""Reading an origin or culture text into the places that it names."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from curatorium.terms.phrases import Phrases, tokens_of
from curatorium.terms.places.gazetteer import Kind, Place
from curatorium.terms.places.names import known_names

_LONGEST_TEXT = 600
_MARKS = {",", "(", ")", "?"}
_OR = {"or", "ou", "oder", "o", "или", "او", "或"}
_SEPARATORS = {";", "|", "/", "and", "und", "et", "y", "и", *_OR}
_NOT = {"not", "neither", "nor", "nicht", "niet", "не", "bukan"}
_COMPASS = ("north", "south", "east", "west", "central", "upper", "lower")
_FILLER: Phrases[bool] = Phrases()
_FILLER.put_all(Path(__file__).with_name("filler.txt").read_text(encoding="utf-8"), True)


@dataclass(frozen=True)
class Reading:
    places: tuple[Place, ...]  # all that the text names, in its order
    narrowest: tuple[Place, ...]  # without those that only locate another: one for "Kyoto, Japan"
    unread: tuple[str, ...]  # folded words that are neither a known name nor filler
    bearings: frozenset[str] = frozenset()  # "north", in "Northern India"


@lru_cache(maxsize=16384)
def read_places(text: str, expected: tuple[Place, ...] = ()) -> Reading:
    """Where the text leaves a choice of namesakes, one that fits the `expected` places is taken."""
    names = known_names()
    tokens = tokens_of(text[:_LONGEST_TEXT])
    if len(tokens) == 1 and not names.phrases.get(tokens) and (alone := names.standing_alone.get(tokens[0])):
        return Reading((alone,), (alone,), ())
    statements: list[list[list[Place]]] = [[]]
    others: list[str] = []
    is_denied = False
    for piece, namesakes in names.phrases.scan(tokens):
        if _FILLER.get(piece):  # even where it is a name elsewhere: "Island" is German for Iceland
            namesakes = None
        elif not namesakes:
            namesakes = names.inflected(piece[0])
        if not namesakes and piece[0] not in _OR:  # "not from China or Japan", but "not far from Kyoto"
            is_denied = piece[0] in _NOT or (is_denied and piece[0] != "but" and bool(_FILLER.get(piece)))
        if namesakes and is_denied:
            others += piece
        elif namesakes:
            statements[-1].append(namesakes)
        elif piece[0] in _SEPARATORS:
            statements.append([])
        elif piece[0] not in _MARKS:
            others.append(piece[0])
    places: list[Place] = []
    narrowest: list[Place] = []
    for statement in statements:
        chosen = [_choose(namesakes, statement, expected) for namesakes in statement]
        strangers = [place for place in chosen if _is_namesake(place, chosen)]
        others += [word for place in strangers for word in tokens_of(place.name)]
        kept = [place for place in chosen if place not in strangers]
        places += kept
        narrowest += _narrowest(kept)
    if _OR.isdisjoint(tokens):  # in "East Asia or Japan", both are answers
        narrowest = _narrowest(narrowest)
    unread = [piece[0] for piece, filler in _FILLER.scan(others) if not filler]
    bearings = frozenset(
        point for point in _COMPASS for word in others if point in word and _FILLER.get([word])
    )
    return Reading(tuple(dict.fromkeys(places)), tuple(dict.fromkeys(narrowest)), tuple(unread), bearings)


def _narrowest(places: list[Place]) -> list[Place]:
    return [place for place in places if not any(_locates(place, other) for other in places)] or places


def _choose(namesakes: list[Place], statement: list[list[Place]], expected: tuple[Place, ...]) -> Place:
    """The namesake that fits the rest of the statement: "Edo, Japan" and "Edo, Nigeria"."""
    context = [place for others in statement if others is not namesakes for place in others]

    def fit(place: Place) -> tuple[int, bool]:
        # "Benin" is the republic, unless the kingdom itself is expected.
        near = namesakes[0].kind is not Kind.COUNTRY and any(map(place.touches, expected))
        return sum(map(place.touches, context)), near or place in expected

    return max(namesakes, key=fit)


def _is_namesake(place: Place, statement: list[Place]) -> bool:
    """Whether what follows a town shows it to be another of that name: "Paris, Texas"."""
    if place.kind is not Kind.PLACE or place.country is None:
        return False
    after = statement[statement.index(place) + 1 :]
    if len(after) == 1 and after[0].kind is Kind.PLACE:
        # American states stand in for their country, and many of their towns have borrowed names.
        return place.country.code != "US" and any(parent.code == "US" for parent in after[0].within)
    countries = [other for other in after if other.kind is Kind.COUNTRY]
    return len(countries) == 1 and not any(
        map(place.touches, statement[: statement.index(place)] + countries)
    )


def _locates(outer: Place, inner: Place) -> bool:
    if outer is inner or inner in outer.lineage:
        return False
    if outer in inner.lineage:
        return True
    if outer.is_broad != inner.is_broad:  # "Mesoamerica, Mexico"
        return outer.is_broad and outer.touches(inner)
    return outer.kind is Kind.COUNTRY and outer in inner.reach  # "Maya, Guatemala"
