from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.actions import ensure_collection
from curatorium.catalog.models import Source
from curatorium.catalog.queries import find_collection
from curatorium.ingest.models import Import
from curatorium.ingest.opening import Material
from curatorium.jobs.actions import start_job
from curatorium.jobs.models import Queue
from curatorium.terms.text import storable


@transaction.atomic
def start_import(
    material: Material, name: str, collection: str, by: User | None, here: bool = False
) -> Import:
    """`name` is how the claims will cite their source."""
    if by:
        by.require(May.IMPORT)
    limited = by is not None and not by.sees_all_collections
    return Import.objects.create(
        collection=find_collection(by, collection) if limited else ensure_collection(collection),
        source=Source.objects.create(kind=Source.Kind.IMPORT, name=storable(name), user=by),
        job=start_job("import", Queue.FILES, {}, by, here=here),
        path=str(material.path.absolute()),
        images_path=str(material.images.absolute()) if material.images else "",
        column_map=material.column_map,
        limit=material.limit,
    )
