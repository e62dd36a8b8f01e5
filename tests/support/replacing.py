"""Replacements, made as the pages make them."""

from curatorium.catalog.models import Collection, Object
from curatorium.review.values import actions, queries
from tests.support.making import make_collection, work_off


def cultures(*cells, name="Museum", **columns):
    """A collection whose objects are "0", "1" and so on."""
    rows = [
        {"id": str(at), "title": f"Mask {at}", "culture": cell} | columns for at, cell in enumerate(cells)
    ]
    return make_collection(rows, name, images=False)


def start(user, old, new, field="culture", identifier=None, **options):
    collection = Collection.objects.get(name="Museum")
    rewordings = queries.plan(collection, field, [old] if isinstance(old, str) else old, new, identifier)
    return actions.start_replacement(user, collection, field, rewordings, **options)


def replaced(user, *arguments, **options):
    made = start(user, *arguments, **options)
    work_off()
    made.refresh_from_db()
    return made


def undone(user, replacement):
    reversal = actions.undo_replacement(user, replacement)
    work_off()
    reversal.refresh_from_db()
    return reversal


def held(field="culture", part="wording"):
    """For each object in the order of its import, this part of its values."""
    objects = Object.objects.filter(collection__name="Museum").order_by("pk")
    return [
        "; ".join(str(getattr(claim, part)) for claim in obj.claims.filter(field=field, current=True))
        for obj in objects
    ]
