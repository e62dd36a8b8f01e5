"""A field's values, and what a replacement would do to them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from django.db.models import Count, Max, Min, Prefetch, Q, QuerySet

from curatorium.catalog.claims import Draft
from curatorium.catalog.fields import FIELDS, ORIGIN
from curatorium.catalog.models import Claim, Collection, Object, Source
from curatorium.catalog.queries import is_machine_made, open_to
from curatorium.catalog.vocabularies.keys import plain
from curatorium.catalog.vocabularies.queries import concepts_at, concepts_named
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.review.models import Decision, Replacement
from curatorium.review.rewording import Rewording, applied
from curatorium.review.statements import Statement, checked
from curatorium.review.values.near_duplicates import near_duplicates
from curatorium.terms.text import fold, storable

_MOST_NAMED = 500  # wordings in one query. For more, the whole field is read.


class Value(NamedTuple):
    wording: str
    objects: int
    claim: int  # one that has it, which stands for it in a form: a browser would alter its line breaks
    linked: int
    machine_made: int
    identifier: str  # where all that are linked have the same


def find_field(name: str) -> str:
    if name not in FIELDS:
        raise Refused(
            Message(
                "There is no field “%(name)s”. The fields are: %(fields)s.",
                name=storable(name)[:60],
                fields=", ".join(FIELDS),
            )
        )
    return name


def claims_in(collection: Collection, name: str) -> QuerySet[Claim]:
    return Claim.objects.filter(object__collection=collection, field=name, current=True).order_by()


def values_among(claims: QuerySet[Claim]) -> list[Value]:
    """The commonest first."""
    is_linked = ~Q(authority="")
    is_guess = Q(confirmed=False, source__in=Source.objects.filter(kind=Source.Kind.POLICY))
    rows = claims.values_list("wording").annotate(
        holders=Count("object", distinct=True),
        claim=Min("pk"),
        linked=Count("pk", filter=is_linked),
        guessed=Count("pk", filter=is_guess),
        least=Min("authority", filter=is_linked),
        most=Max("authority"),
    )
    values = [Value._make([*row, most if least == most else ""]) for *row, least, most in rows]
    return sorted(values, key=lambda value: (-value.objects, value.wording))


def grouped_values(collection: Collection, name: str, text: str = "") -> list[list[Value]]:
    """Each with its near-duplicates, the largest group first. `text` keeps the groups that hold its words."""
    values = {value.wording: value for value in values_among(claims_in(collection, name))}
    groups = [[values[wording] for wording in group] for group in near_duplicates(tuple(values))]
    if words := fold(storable(text)[:200]).split():
        groups = [group for group in groups if any(_holds(value.wording, words) for value in group)]
    return sorted(groups, key=lambda group: -sum(value.objects for value in group))


def _holds(wording: str, words: list[str]) -> bool:
    folded = fold(wording)
    return all(word in folded for word in words)


def plan(
    collection: Collection, name: str, olds: Sequence[str], new: str, authority: str | None = None
) -> list[Rewording]:
    """For what a person typed. An old wording is found however its accents are encoded."""
    said = checked(
        Statement(new.replace("\r\n", "\n"), authority=authority or ""), FIELDS[name].label.lower()
    )
    typed = [one for old in map(storable, olds) for one in (old, old.strip())]
    forms = [form for one in typed for form in (one, normalize("NFC", one), normalize("NFD", one))]
    held = _identifiers(claims_in(collection, name), [*forms, said.wording])
    wanted = [old for old in dict.fromkeys(forms) if old in held]
    if authority is not None:
        return [Rewording(old, said.wording, said.authority) for old in wanted]
    return [
        Rewording(old, said.wording, "" if _is_another_thing(name, old, said.wording, held) else None)
        for old in wanted
        if old != said.wording
    ]


def _with_wordings(claims: QuerySet[Claim], wordings: Sequence[str]) -> QuerySet[Claim]:
    return claims.filter(wording__in=wordings) if len(wordings) <= _MOST_NAMED else claims


def _identifiers(claims: QuerySet[Claim], wordings: Sequence[str]) -> dict[str, set[str]]:
    found = defaultdict[str, set[str]](set)
    for wording, authority in _with_wordings(claims, wordings).values_list("wording", "authority").distinct():
        found[wording].update(filter(None, [authority]))
    return dict(found)


def _is_another_thing(name: str, old: str, new: str, held: dict[str, set[str]]) -> bool:
    """Whether the new wording is known to name something other than the old one's identifiers do."""
    if not held[old] or plain(old) == plain(new):
        return False
    if (linked := concepts_at(held[old], name)) and (named := concepts_named(name, [new])):
        return set(linked.values()).isdisjoint(named[new])
    return bool(held.get(new)) and held[old].isdisjoint(held[new])


@dataclass
class Effect:
    """Of one rewording, by the ids of objects."""

    rewording: Rewording
    objects: set[int] = field(default_factory=set)
    reviewed: set[int] = field(default_factory=set)
    machine_made: set[int] = field(default_factory=set)
    linked: set[int] = field(default_factory=set)


def effects_of(collection: Collection, name: str, rewordings: Sequence[Rewording]) -> list[Effect]:
    """Without those that would change nothing."""
    effects = {one.old: Effect(one) for one in rewordings}
    claims = _with_wordings(claims_in(collection, name), list(effects))
    rows = claims.values_list("object", "wording", "language", "authority", "confirmed", is_machine_made())
    for pk, wording, language, authority, is_confirmed, is_guess in rows:
        said = Draft(name, wording, language=language, authority=authority)
        if (effect := effects.get(wording)) and applied(effect.rewording, said) != said:
            effect.objects.add(pk)
            for ids, holds in (
                (effect.reviewed, is_confirmed),
                (effect.machine_made, is_guess),
                (effect.linked, authority),
            ):
                if holds:
                    ids.add(pk)
    return [effect for effect in effects.values() if effect.objects]


def objects_in(effects: Sequence[Effect]) -> list[int]:
    return sorted({pk for effect in effects for pk in effect.objects})


def examples(ids: Sequence[int]) -> QuerySet[Object]:
    """Each with its `origins`. Its country would mislead, being read from a name that may be a namesake's."""
    stated = Claim.objects.alias(guessed=is_machine_made()).filter(guessed=False)
    origins = Prefetch("claims", stated.filter(field=ORIGIN.name, current=True), to_attr="origins")
    return (
        Object.objects.filter(pk__in=ids).defer("raw", "search_text").prefetch_related(origins).order_by("pk")
    )


def newest_decision() -> int:
    return Decision.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def replacements_of(user: User | None) -> QuerySet[Replacement]:
    """Without their undos."""
    found = open_to(user, Replacement.objects.filter(undoes=None, collection__deleted=False))
    return found.select_related("collection", "user", "job", "undone_by__user", "undone_by__job")
