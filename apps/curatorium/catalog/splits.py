"""Which of train, validation and test an object is in: for good, and together with its duplicates."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence

from curatorium.catalog.models import Image, Object
from curatorium.core.batches import batches

SPLITS = ("train", "validation", "test")
# Groups are evenly spread hexadecimal numbers, so these cut them at 80 and 90 percent.
VALIDATION_FROM, TEST_FROM = (f"{16**16 * tenths // 10:016x}" for tenths in (8, 9))
_BANDS = ("band_0", "band_1", "band_2")


def first_group(external_id: str) -> str:
    return hashlib.sha256(external_id.encode()).hexdigest()[:16]


def split_of(obj: Object) -> str:
    return SPLITS[(obj.split_group >= VALIDATION_FROM) + (obj.split_group >= TEST_FROM)]


def are_duplicates(one: Image, other: Image) -> bool:
    """Whether they are the same photograph, perhaps resized or recompressed."""
    if (int(one.perceptual_hash, 16) ^ int(other.perceptual_hash, 16)).bit_count() > 5:
        return False
    return max(abs(a - b) for a, b in zip(bytes(one.colours), bytes(other.colours), strict=True)) <= 6


def join_duplicates(images: Sequence[Image]) -> None:
    """Put the objects that show any of these images, or a duplicate of one, in the oldest one's group."""
    families = _families(images)
    holders = defaultdict(list)
    shown = Object.objects.filter(views__image__in={pk for family in families for pk in family})
    for image, pk, group in shown.values_list("views__image", "pk", "split_group"):
        holders[image].append((pk, group))
    for family in families:
        members = [holder for image in family for holder in holders[image]]
        if len({group for _, group in members}) > 1:
            _merge([pk for pk, _ in members])


def _families(images: Sequence[Image]) -> list[set[int]]:
    probes = [{band: _within_a_bit(getattr(image, band)) for band in _BANDS} for image in images]
    by_band = defaultdict(list)
    for band in _BANDS:
        for values in batches({value for probe in probes for value in probe[band]}, 10_000):
            for other in Image.objects.filter(**{f"{band}__in": values}):
                by_band[band, getattr(other, band)].append(other)
    families = []
    for image, probe in zip(images, probes, strict=True):
        near = {other for band in _BANDS for value in probe[band] for other in by_band.get((band, value), ())}
        families.append({other.pk for other in near if are_duplicates(image, other)})
    return families


def _within_a_bit(band: int) -> list[int]:
    return [band, *(band ^ 1 << bit for bit in range(22))]


def _merge(objects: Collection[int]) -> None:
    groups = set(Object.objects.filter(pk__in=objects).values_list("split_group", flat=True))
    members = Object.objects.filter(split_group__in=groups)
    members.update(split_group=members.earliest("pk").split_group)
