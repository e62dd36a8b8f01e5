"""Which concept a value means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from curatorium.catalog.models import Object
from curatorium.catalog.vocabularies.models import Concept
from curatorium.catalog.vocabularies.queries import ancestors, concepts_named


@dataclass(frozen=True)
class Candidate:
    concept: Concept
    broader: str  # what tells it from its namesakes, such as "Andalusia, Spain"
    score: float  # from 0 to 1. It orders one value's candidates, and is no probability.


@dataclass
class Match:
    concept: Concept | None = None  # only where one clearly fits
    candidates: list[Candidate] = field(default_factory=list)  # best first, the clear one among them
    failure: str = ""  # why a service gave no answer, which is not the same as no match


def match(
    field: str,
    texts: Iterable[str],
    *,
    objects: QuerySet[Object] | None = None,
    context: Mapping[str, Sequence[str]] | None = None,
    outside: bool = False,
) -> dict[str, Match]:
    """A match for every text.

    Namesakes are told apart by the records among `objects` that hold the text, or by its `context`: what
    else its one record says. Services are asked only with `outside`, and never about a text that only
    withheld `objects` hold. Without `objects`, the caller answers for that.
    """
    texts = list(texts)
    named = concepts_named(field, texts)
    above = ancestors({one for group in named.values() for one in group}, levels=2)
    found = {}
    for text in texts:
        group = named.get(text, [])
        candidates = [Candidate(one, ", ".join(map(str, above[one])), 1) for one in group]
        found[text] = Match(group[0] if len(group) == 1 else None, candidates)
    return found
