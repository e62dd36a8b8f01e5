"""Changing what the catalogue says. Callers lock the object first, and call `save_changed` afterwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curatorium.catalog.fields import FieldKind, field_kind, fields_of
from curatorium.catalog.models import Claim, Object, Source
from curatorium.terms.dates import parse_years
from curatorium.terms.makers import parse_makers

READ_FIELDS = fields_of(FieldKind.DATE, FieldKind.NAME)  # those to which `draft` may add something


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
    said, kind = Draft(field, wording, **details), field_kind(field)
    if kind is FieldKind.DATE and None in (said.year_begin, said.year_end):
        known = said.year_end if said.year_begin is None else said.year_begin
        begin, end = parse_years(wording) or (known, known)
        return said._replace(year_begin=begin, year_end=end)
    if kind is FieldKind.NAME and not said.qualifier and len(makers := parse_makers(wording)) == 1:
        return said._replace(qualifier=makers[0].qualifier)
    return said


def draft_claim(obj: Object, field: str, wording: str, source: Source, **details: Any) -> Claim:
    by_person = source.kind in (Source.Kind.PERSON, Source.Kind.ACCEPTED)
    return Claim(object=obj, source=source, confirmed=by_person, **draft(field, wording, **details)._asdict())


def wordings(claims: Iterable[Claim]) -> list[str]:
    return [claim.wording for claim in claims]


def replace_claims(current: Sequence[Claim], wanted: Sequence[Claim]) -> Change:
    """Make a field hold just these, in this order. They may be unsaved, current or retired."""
    return replace_in_fields([(current, wanted)])[0]


def replace_in_fields(fields: Sequence[tuple[Sequence[Claim], Sequence[Claim]]]) -> list[Change]:
    """`replace_claims` for several fields, in the same few writes."""
    moved, unsaved, retired = [], [], []
    for current, wanted in fields:
        old = [claim for claim in current if claim not in wanted]
        retired += old
        for at, claim in enumerate(claim for claim in wanted if not claim.pk):
            claim.supersedes = old[min(at, len(old) - 1)] if old else None
            unsaved.append(claim)
        for at, claim in enumerate(wanted):
            if claim.pk and (claim.position, claim.current) != (at, True):
                moved.append(claim)
            claim.position, claim.current = at, True
    if retired:
        Claim.objects.filter(pk__in=[claim.pk for claim in retired]).update(current=False)
    Claim.objects.bulk_update(moved, ["position", "current"])
    Claim.objects.bulk_create(unsaved)
    return [
        Change(
            added=[claim.pk for claim in wanted if claim not in current],
            retired=[claim.pk for claim in current if claim not in wanted],
            standing=[claim.pk for claim in wanted],
            reordered=set(current) == set(wanted) and list(current) != list(wanted),
        )
        for current, wanted in fields
    ]


def confirm(claims: Iterable[Claim]) -> set[int]:
    """A person stands behind these. Returns the ids of those that nobody did before."""
    fresh = [claim for claim in claims if not claim.confirmed]
    for claim in fresh:
        claim.confirmed = True
    if ids := {claim.pk for claim in fresh}:
        Claim.objects.filter(pk__in=ids).update(confirmed=True)
    return ids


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
