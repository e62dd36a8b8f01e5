"""Changing what the catalogue says. Callers lock the object first, and call `save_changed` afterwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from curatorium.catalog.models import Claim, Object, Source
from curatorium.terms.dates import parse_years
from curatorium.terms.makers import parse_makers

READ_FIELDS = ("period", "creator")  # those to which `draft` may add something


@dataclass(frozen=True)
class Change:
    """What one decision did to one field, by the ids of claims."""

    added: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # those not confirmed before
    standing: list[int] = field(default_factory=list)  # the field's current claims afterwards, in order
    vouched: list[int] = field(default_factory=list)  # those that the person stands behind
    emptied: bool = False  # the person stands behind the field's being empty
    reordered: bool = False

    @property
    def before(self) -> set[int]:
        return set(self.standing).difference(self.added).union(self.retired)

    @property
    def alters(self) -> bool:
        return bool(self.added or self.retired or self.reordered)


class Draft(NamedTuple):
    """What a claim says. Making one of these costs a twentieth of a Claim."""

    field: str
    wording: str
    language: str = ""
    qualifier: str = ""
    role: str = ""
    authority: str = ""
    year_begin: int | None = None
    year_end: int | None = None
    citation: str = ""

    @property
    def machine_made(self) -> bool:
        return False


def draft(field: str, wording: str, **details: Any) -> Draft:
    """With the years and qualifier that its wording implies, where none are given."""
    said = Draft(field, wording, **details)
    if field == "period" and None in (said.year_begin, said.year_end):
        known = said.year_end if said.year_begin is None else said.year_begin
        begin, end = parse_years(wording) or (known, known)
        return said._replace(year_begin=begin, year_end=end)
    if field == "creator" and not said.qualifier and len(makers := parse_makers(wording)) == 1:
        return said._replace(qualifier=makers[0].qualifier)
    return said


def draft_claim(obj: Object, field: str, wording: str, source: Source, **details: Any) -> Claim:
    by_person = source.kind in (Source.Kind.PERSON, Source.Kind.ACCEPTED)
    return Claim(object=obj, source=source, confirmed=by_person, **draft(field, wording, **details)._asdict())


def wordings(claims: Iterable[Claim]) -> list[str]:
    return [claim.wording for claim in claims]


def replace_claims(current: Sequence[Claim], wanted: Sequence[Claim]) -> Change:
    """Make a field hold just these, in this order. They may be unsaved, current or retired."""
    kept = {claim.pk for claim in wanted if claim.pk}
    old, added = [one for one in current if one.pk not in kept], [one for one in wanted if one not in current]
    unsaved = [claim for claim in wanted if not claim.pk]
    for at, claim in enumerate(unsaved):
        claim.supersedes = old[min(at, len(old) - 1)] if old else None
    for at, claim in enumerate(wanted):
        if claim.pk and (claim.position, claim.current) != (at, True):
            Claim.objects.filter(pk=claim.pk).update(position=at, current=True)
        claim.position, claim.current = at, True
    if old:
        Claim.objects.filter(pk__in=[claim.pk for claim in old]).update(current=False)
    Claim.objects.bulk_create(unsaved)
    return Change(
        added=[claim.pk for claim in added],
        retired=[claim.pk for claim in old],
        standing=[claim.pk for claim in wanted],
        reordered=not (added or old) and list(current) != list(wanted),
    )


def vouch(change: Change, claims: Sequence[Claim]) -> Change:
    """The change, with a person standing behind these claims."""
    if fresh := [claim.pk for claim in claims if not claim.confirmed]:
        Claim.objects.filter(pk__in=fresh).update(confirmed=True)
    return replace(change, confirmed=fresh, vouched=[claim.pk for claim in claims])


def mark_emptied(obj: Object, field: str, emptied: bool) -> None:
    if emptied != (field in obj.emptied):
        obj.emptied = sorted({*obj.emptied} ^ {field})
        obj.save(update_fields=["emptied"])


def source_claims(obj: Object, field: str) -> list[Claim]:
    """What the imports now say of the field, whether or not the catalogue does."""
    said = obj.claims.filter(field=field, retracted=False, source__kind=Source.Kind.IMPORT)
    return list(said.order_by("pk"))


def is_reviewed(obj: Object, field: str, current: Iterable[Claim]) -> bool:
    """Whether a person has said what the field is to hold, so that no import may change it."""
    return field in obj.emptied or any(claim.confirmed for claim in current)
