"""Changing what the catalogue says. Callers lock the object first, and call `save_changed` afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from curatorium.catalog.models import Claim, Object, Source
from curatorium.core.errors import Stale
from curatorium.terms.dates import parse_years
from curatorium.terms.makers import parse_makers


@dataclass(frozen=True)
class Change:
    """The ids of the claims that one act touched: enough to reverse it."""

    added: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)  # those not confirmed before
    standing: list[int] = field(default_factory=list)  # the field's current claims afterwards


def draft_claim(obj: Object, field: str, wording: str, source: Source, **details: Any) -> Claim:
    """An unsaved claim, with the years and qualifier that its wording implies where none are given."""
    by_person = source.kind in (Source.Kind.PERSON, Source.Kind.ACCEPTED)
    claim = Claim(object=obj, field=field, wording=wording, source=source, confirmed=by_person, **details)
    if field == "period" and None in (claim.year_begin, claim.year_end):
        known = claim.year_end if claim.year_begin is None else claim.year_begin
        claim.year_begin, claim.year_end = parse_years(wording) or (known, known)
    if field == "creator" and not claim.qualifier and len(makers := parse_makers(wording)) == 1:
        claim.qualifier = makers[0].qualifier
    return claim


def supersede(old: Sequence[Claim], new: Sequence[Claim]) -> Change:
    for at, claim in enumerate(new):
        claim.supersedes = old[min(at, len(old) - 1)] if old else None
    retired = [claim.pk for claim in old]
    Claim.objects.filter(pk__in=retired).update(current=False)
    added = [claim.pk for claim in Claim.objects.bulk_create(new)]
    return Change(added=added, retired=retired, standing=added)


def confirm(claims: Sequence[Claim], current: Sequence[Claim]) -> Change:
    fresh = [claim.pk for claim in claims if not claim.confirmed]
    Claim.objects.filter(pk__in=fresh).update(confirmed=True)
    return Change(confirmed=fresh, standing=[claim.pk for claim in current])


def reverse(obj: Object, field: str, change: Change) -> None:
    if change.added or change.retired:
        current = obj.claims.filter(field=field, current=True).values_list("pk", flat=True)
        if set(current) != set(change.standing):
            raise Stale(f"The {field} of “{obj}” has changed again since, so this cannot be undone.")
    Claim.objects.filter(pk__in=change.added).update(current=False)
    Claim.objects.filter(pk__in=change.retired).update(current=True)
    Claim.objects.filter(pk__in=change.confirmed).update(confirmed=False)
