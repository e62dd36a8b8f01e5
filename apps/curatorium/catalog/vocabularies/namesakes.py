"""Which of several concepts with one name the rest of a record points to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import QuerySet

from curatorium.catalog.fields import DESCRIPTION, TITLE, FieldKind, fields_of
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import is_machine_made
from curatorium.catalog.vocabularies.keys import plain
from curatorium.catalog.vocabularies.models import Concept
from curatorium.catalog.vocabularies.surroundings import Surroundings
from curatorium.catalog.vocabularies.wordings import parts_of
from curatorium.terms.doubt import is_undecided
from curatorium.terms.mentions import Basis, Genre, Topic, find_mentions

_GENRES = {TITLE.name: Genre.TITLE, DESCRIPTION.name: Genre.DESCRIPTION}
Prose = frozenset[tuple[str, Genre]]
Records = dict[frozenset[str], set[Prose]]  # by their places, cultures and terms


def records_of(holders: QuerySet[Claim]) -> dict[str, Records]:
    """What else the records say that hold each wording. Those that say the same count once."""
    telling = [*fields_of(FieldKind.PLACE, FieldKind.CULTURE, FieldKind.TERM), *_GENRES]
    claims = Claim.objects.filter(object__in=holders.values("object"), field__in=telling, current=True)
    facts = claims.alias(guessed=is_machine_made()).filter(guessed=False).order_by()
    values, prose = defaultdict(set), defaultdict(set)
    for pk, name, wording in facts.values_list("object", "field", "wording").iterator():
        if name in _GENRES:
            prose[pk].add((wording, _GENRES[name]))
        else:
            values[pk].add(wording)
    records = defaultdict[str, Records](dict)
    for pk, text in holders.values_list("object", "wording").iterator():
        records[text].setdefault(frozenset(values[pk] - {text}), set()).add(frozenset(prose[pk]))
    return records


def chosen_by(records: Records, text: str, namesakes: Mapping[Concept, Surroundings]) -> list[Concept | None]:
    """Prose is slow to read, so it is read only where the values leave it open, until it does so too."""
    chosen: list[Concept | None] = []
    is_open = False
    for values, texts in records.items():
        if (concept := _agreeing(values, text, namesakes)) or is_open:
            chosen.append(concept)
            continue
        for prose in texts:
            chosen.append(_agreeing([*values, *_where_made(prose)], text, namesakes))
            if is_open := not chosen[-1]:
                break
    return chosen


def _where_made(prose: Prose) -> list[str]:
    """Not where it was bought, or what it shows."""
    return [
        one.wording
        for text, genre in prose
        for one in find_mentions(text, genre)
        if one.topic in (Topic.PLACE, Topic.CULTURE)
        and one.basis in (Basis.STATED, Basis.DESCRIBED)
        and not one.qualifier
    ]


def _agreeing(said: Iterable[str], text: str, namesakes: Mapping[Concept, Surroundings]) -> Concept | None:
    """The one that agrees with all that any of the others agrees with, and with more."""
    parts = {part for one in said if not is_undecided(one) for part in parts_of(one)}
    parts = {part for part in parts if plain(part) != plain(text)}  # the name again settles nothing
    agreed = {one: set(filter(around.agrees_with, parts)) for one, around in namesakes.items()}
    best = max(agreed, key=lambda one: len(agreed[one]))
    return best if all(one is best or agreed[one] < agreed[best] for one in agreed) else None
