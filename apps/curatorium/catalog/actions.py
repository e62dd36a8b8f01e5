from curatorium.catalog.models import Collection
from curatorium.core.errors import Refused


def check_collection_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > 200 or not " ".join(name.split()).replace("\u200c", "").isprintable():
        raise Refused("A collection's name needs 1 to 200 printable characters.")
    return name


def ensure_collection(name: str) -> Collection:
    return Collection.objects.get_or_create(name=check_collection_name(name))[0]
