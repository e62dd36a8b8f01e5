"""Changing what the catalogue says. Callers lock the object first, and call `save_changed` afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curatorium.catalog.models import Claim, Object, Source
from curatorium.core import plain_writes
from curatorium.core.errors import Stale
from curatorium.terms.dates import parse_years
from curatorium.terms.makers import parse_makers

READ_FIELDS = ("period", "creator")  # those to which `draft` may add something


@dataclass(frozen=True)
class Change:
    """The ids of the claims that one act touched: enough to reverse it."""

    added: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # those not confirmed before
    standing: list[int] = field(default_factory=list)  # the field's current claims afterwards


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


def supersede(old: Sequence[Claim], new: Sequence[Claim]) -> Change:
    for at, claim in enumerate(new):
        claim.supersedes = old[min(at, len(old) - 1)] if old else None
    retired = [claim.pk for claim in old]
    plain_writes.update(Claim, retired, current=False)
    added = [claim.pk for claim in plain_writes.insert(*new)]
    return Change(added=added, retired=retired, standing=added)


def confirm(claims: Sequence[Claim], current: Sequence[Claim]) -> Change:
    fresh = [claim.pk for claim in claims if not claim.confirmed]
    plain_writes.update(Claim, fresh, confirmed=True)
    return Change(confirmed=fresh, standing=[claim.pk for claim in current])


def reverse(obj: Object, field: str, change: Change) -> None:
    if change.added or change.retired:
        current = obj.claims.filter(field=field, current=True).values_list("pk", flat=True)
        if set(current) != set(change.standing):
            raise Stale(f"The {field} of “{obj}” has changed again since, so this cannot be undone.")
    Claim.objects.filter(pk__in=change.added).update(current=False)
    Claim.objects.filter(pk__in=change.retired).update(current=True)
    Claim.objects.filter(pk__in=change.confirmed).update(confirmed=False)
