"""Which objects a snapshot or a finished export holds, so that one withheld later is noticed."""

import hashlib
from array import array
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curatorium.catalog.models import Object
from curatorium.core.storage import appearing_whole, fetched
from curatorium.core.translation import Message, plural

_KEY = "<u8"


def _key(collection_id: int, external_id: str) -> int:
    """Not the object's id, which changes if it is withdrawn and imported again."""
    return int.from_bytes(hashlib.sha256(f"{collection_id}/{external_id}".encode()).digest()[:8])


def _keys(objects: Sequence[Object]) -> np.ndarray:
    return np.array([_key(obj.collection_id, obj.external_id) for obj in objects], _KEY)


class ObjectKeys:
    def __init__(self) -> None:
        self._keys, self._last = array("Q"), (0, "")

    def add(self, collection_id: int, external_id: str) -> None:
        if (collection_id, external_id) != self._last:
            self._last = (collection_id, external_id)
            self._keys.append(_key(collection_id, external_id))

    def among(self, objects: Sequence[Object]) -> list[Object]:
        found = np.isin(_keys(objects), np.array(self._keys, _KEY))
        return [obj for obj, is_held in zip(objects, found, strict=True) if is_held]

    def save(self, path: Path) -> None:
        with appearing_whole(path) as partial:
            partial.write_bytes(np.unique(np.array(self._keys, _KEY)).tobytes())


def withheld_objects() -> list[Object]:
    withheld = Object.objects.filter(withheld=True).order_by("pk")
    return list(withheld.only("collection_id", "external_id", "title", "accession_number"))


def held_among(objects: Sequence[Object], path: Path) -> list[Object]:
    """Where the record is lost, any of them may be held."""
    if not (objects and fetched(path).is_file()):
        return list(objects)
    if not path.stat().st_size:
        return []
    held = np.memmap(path, _KEY, "r")
    keys = _keys(objects)
    found = held[np.minimum(np.searchsorted(held, keys), len(held) - 1)] == keys
    return [obj for obj, is_held in zip(objects, found, strict=True) if is_held]


def describe_withheld(objects: Sequence[Object]) -> str:
    return plural(
        "%(count)s object that has since been withheld (%(names)s)",
        "%(count)s objects that have since been withheld (%(names)s)",
        len(objects),
        names=listed([obj.external_id for obj in objects], 5),
    )


def listed(names: Sequence[str], most: int) -> str:
    first = ", ".join(f"“{name}”" for name in names[:most])
    return Message("%(names)s and others", names=first) if names[most:] else first
