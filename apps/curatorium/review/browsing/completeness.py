"""How many of some objects have each field, and on whose word."""

from typing import NamedTuple

from django.db.models import Count, Q
from django.db.models.functions import Length

from curatorium.catalog.models import Claim, Source
from curatorium.judging.rules.wording import says_nothing
from curatorium.review.browsing.facets import Objects

_LONGEST_PHRASE = 30


class Completeness(NamedTuple):
    """Counts of objects."""

    recorded: int = 0
    reviewed: int = 0  # among the recorded
    by_machine: int = 0  # which is not recorded, until a person has seen it
    unknown: int = 0  # says only "Unknown", or the like
    empty: int = 0


def completeness_of(objects: Objects) -> tuple[int, dict[str, Completeness]]:
    """How many they are, and by field."""
    total, claims = objects.count(), Claim.objects.filter(object__in=objects, current=True).order_by()
    short = claims.alias(length=Length("wording")).filter(length__lte=_LONGEST_PHRASE, year_begin=None)
    wordings = short.values_list("wording", flat=True).distinct().iterator()
    unknown = [one for one in wordings if says_nothing(one)]
    says_something = ~Q(wording__in=unknown, year_begin=None)
    by_machine = Q(confirmed=False, source__in=Source.objects.filter(kind=Source.Kind.POLICY))

    def having(condition: Q | None = None) -> Count:
        return Count("object", distinct=True, filter=condition)

    rows = claims.values_list("field").annotate(
        filled=having(),
        telling=having(says_something),
        recorded=having(says_something & ~by_machine),
        reviewed=having(says_something & Q(confirmed=True)),
    )
    return total, {
        field: Completeness(recorded, reviewed, telling - recorded, filled - telling, total - filled)
        for field, filled, telling, recorded, reviewed in rows
    }
