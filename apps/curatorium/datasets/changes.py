"""Where the catalogue differs from what its source last said."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from curatorium.catalog.claims import repeats
from curatorium.catalog.models import Claim, Source
from curatorium.datasets.models import HandedChange
from curatorium.review.field_state import FieldState
from curatorium.review.models import Decision
from curatorium.review.statements import Statement


def maybe_changed() -> QuerySet[Any]:
    """The ids of the objects that were handed over, or decided on and not left as the source has them."""
    in_source = Q(retracted=False, source__kind=Source.Kind.IMPORT)
    odd = Q(~in_source | Q(position__gt=0), current=True) | Q(in_source, current=False)
    decided = Decision.objects.filter(Exists(Claim.objects.filter(odd, object=OuterRef("object"))))
    return decided.values("object").union(HandedChange.objects.values("object"), all=True)


def is_changed(state: FieldState) -> bool:
    """By a person, however many steps lay between."""
    old, new = state.in_source, state.current
    if not state.is_edited:
        return False
    if not repeats(old, new):
        return True
    # Where the source has adopted the wording, it has no place for the details.
    return list(map(Statement.of, old)) != list(map(Statement.of, new)) and old[0].pk < max(
        one.pk for one in new
    )
