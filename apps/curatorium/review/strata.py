"""Counting items by region and language."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import F

from curatorium.core.bulk import Among
from curatorium.inference.proposals.models import Proposal
from curatorium.review.models import Item, Stratum
from curatorium.terms.places import region_of

Counts = defaultdict[int, Counter[str]]  # what to add to each stratum
COUNTED: dict[str, str] = {Item.State.DONE: "by_people", Item.State.MACHINE: "by_machine"}


def add_to_strata(counts: Mapping[int, Counter[str]]) -> None:
    for pk in sorted(counts):  # in one order, so that two writers never wait for each other
        Stratum.objects.filter(pk=pk).update(**{name: F(name) + step for name, step in counts[pk].items()})


def stratum_ids(collection_id: int, keys: Iterable[tuple[str, str]]) -> dict[tuple[str, str], int]:
    """By region and language. Those that are missing are made."""
    known = Stratum.objects.filter(collection=collection_id).values_list("region", "language", "pk")
    ids = {(region, language): pk for region, language, pk in known}
    for region, language in sorted(set(keys) - ids.keys()):
        made, _ = Stratum.objects.get_or_create(collection_id=collection_id, region=region, language=language)
        ids[region, language] = made.pk
    return ids


def guessed_regions(run_id: int, object_ids: Iterable[int]) -> dict[int, str]:
    """From each object's first proposal that names one."""
    places = Proposal.objects.filter(Among("object", object_ids), run=run_id, field__in=("origin", "culture"))
    named = places.exclude(value="").order_by("-pk").values_list("object", "value")
    return {pk: region for pk, value in named if (region := region_of(value))}


def follow_regions(object_ids: Iterable[int], counts: Counts) -> None:
    """Move these objects' items to the regions that the catalogue now gives, and note that in `counts`."""
    items = Item.objects.filter(Among("object", object_ids), stratum__isnull=False)
    astray = items.exclude(stratum__region=F("object__region")).select_related("stratum")
    for item in astray.annotate(region=F("object__region")).order_by("pk"):
        assert item.stratum
        was = item.stratum
        region = item.region or guessed_regions(item.run_id, [item.object_id]).get(item.object_id, "")
        if region == was.region:
            continue
        now = stratum_ids(item.collection_id, [(region, was.language)])[region, was.language]
        first = item.first_stratum_id or was.pk
        Item.objects.filter(pk=item.pk).update(stratum=now, first_stratum=None if first == now else first)
        for column in filter(None, ["total", COUNTED.get(item.state)]):
            counts[was.pk][column] -= 1
            counts[now][column] += 1
