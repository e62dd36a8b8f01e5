"""What withholds an object: a curator, a label that restricts its use, a hold, or a withheld photograph.

The first three are the object's own, and only a person lifts them. The last follows from them. All four set
`Object.withheld`, which is all that the rest of the code reads.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from curatorium.catalog.duplicates import shown_families
from curatorium.catalog.labels import restrictions
from curatorium.catalog.models import Collection, Hold, Image, Object, ObjectImage, WithheldImage
from curatorium.core.accounts import audit
from curatorium.core.translation import Message, plural

SAME_PHOTOGRAPH = Message("It shows the same photograph as a withheld object.")
_RELEASED = {"withheld": False, "withheld_reason": "", "withheld_cause": ""}


def reason_for(labels: Iterable[str]) -> str:
    return Message(
        "A label restricts its use: %(names)s.",
        names="; ".join(dict.fromkeys(label[:200] for label in labels)),
    )


def follow_import(objects: Iterable[Object]) -> None:
    """Call once an import or a withdrawal has written these objects, or removed some."""
    withheld, newly = [], []
    for obj in objects:
        new = [label for key, label in _restrictions(obj).items() if key not in obj.released_labels]
        if new:
            not_by_a_curator = Object.objects.filter(pk=obj.pk).exclude(withheld=True, withheld_cause="")
            not_by_a_curator.update(
                withheld=True, withheld_reason=reason_for(new), withheld_cause=Object.Cause.LABEL
            )
        if new or obj.withheld:
            withheld.append(obj.pk)
        if new and not obj.withheld:
            newly.append(obj)
    if newly:
        said = plural(
            "A label withheld %(count)s object in “%(collection)s”: %(ids)s.",
            "Labels withheld %(count)s objects in “%(collection)s”: %(ids)s.",
            len(newly),
            collection=newly[0].collection,
            ids=", ".join(obj.external_id for obj in newly),
        )
        audit.record(audit.Event.WITHHOLDING, None, said)
    follow_objects(withheld)


def follow_objects(ids: Sequence[int]) -> None:
    """Withhold the photographs of those of these that are withheld in their own right."""

    def follow() -> None:
        _note_photographs(_own().filter(id__in=ids))
        _spread()

    _now_and_after_commit(follow)


def follow_images(images: Sequence[Image]) -> None:
    """Some objects have just been given these images, which may be new copies of a withheld photograph."""

    def follow() -> None:
        if not _own().exists():
            return
        _note_photographs(_own().filter(pk__in=ObjectImage.objects.filter(image__in=images).values("object")))
        families, withheld_for = shown_families(images), defaultdict(list)
        known = WithheldImage.objects.filter(image__in=set[int]().union(*families))
        for pk, image in known.values_list("object", "image"):
            withheld_for[image].append(pk)
        _note(
            (pk, image.pk)
            for image, family in zip(images, families, strict=True)
            for member in family
            for pk in withheld_for[member]
        )
        _spread()

    _now_and_after_commit(follow)


def lift(obj: Object, within: QuerySet[Object]) -> None:
    """A curator's release of a locked object. `within` are the objects over which they have a say."""
    released = sorted({*obj.released_labels, *_restrictions(obj)})
    Object.objects.filter(pk=obj.pk).update(**_RELEASED, released_labels=released)
    WithheldImage.objects.filter(~Exists(_holds("object")), object=obj).delete()
    # A photograph that the other object no longer shows can be let go in no other way.
    by_community = Exists(_holds("pk").exclude(withholding__community=None))
    others = list((withheld_for(obj) & within).filter(~by_community).values_list("pk", flat=True))
    WithheldImage.objects.filter(object__in=others, image__in=obj.views.values("image")).delete()
    follow_holds([obj.pk, *others])


def follow_holds(ids: Sequence[int]) -> None:
    """Call once holds on these objects have been placed or lifted. A stronger cause stays as it is."""
    objects, holds = Object.objects.filter(pk__in=ids), _holds("pk")
    no_stronger = Q(withheld=False) | Q(withheld_cause__in=[Object.Cause.HOLD, Object.Cause.PHOTOGRAPH])
    reason = Subquery(holds.order_by("-pk").values("withholding__reason")[:1])
    objects.filter(no_stronger, Exists(holds)).update(
        withheld=True, withheld_reason=reason, withheld_cause=Object.Cause.HOLD
    )
    freed = objects.filter(~Exists(holds), withheld_cause=Object.Cause.HOLD)
    WithheldImage.objects.filter(object__in=freed).delete()
    freed.update(**_RELEASED)
    follow_objects(ids)


def _holds(of_object: str) -> QuerySet[Hold]:
    return Hold.objects.filter(object=OuterRef(of_object), lifted=None)


def outlive(collection: Collection) -> None:
    """Deleting it must release nothing, so what is withheld on its account now is in its own right."""
    photographs = WithheldImage.objects.filter(object__collection=collection).values("image")
    showing = ObjectImage.objects.filter(image__in=photographs).values("object")
    copies = Object.objects.filter(pk__in=showing, withheld_cause=Object.Cause.PHOTOGRAPH)
    ids = list(copies.exclude(collection=collection).values_list("pk", flat=True))
    reason = Message("It shows the same photograph as a withheld object that has since been deleted.")
    Object.objects.filter(pk__in=ids).update(withheld_cause="", withheld_reason=reason)
    follow_objects(ids)


def withheld_for(obj: Object) -> QuerySet[Object]:
    """The objects on whose account its photographs are withheld."""
    noted = WithheldImage.objects.filter(image__in=obj.views.values("image"))
    return Object.objects.filter(pk__in=noted.values("object"))


def sharing_with(obj: Object) -> QuerySet[Object]:
    """The other objects that show a photograph withheld on its account."""
    views = ObjectImage.objects.filter(image__in=WithheldImage.objects.filter(object=obj).values("image"))
    return Object.objects.filter(pk__in=views.values("object")).exclude(pk=obj.pk)


def _restrictions(obj: Object) -> dict[str, str]:
    return restrictions(obj.knowledge_labels, obj.rights, obj.raw)


def _own() -> QuerySet[Object]:
    return Object.objects.filter(withheld=True).exclude(withheld_cause=Object.Cause.PHOTOGRAPH)


def _now_and_after_commit(follow: Callable[[], None]) -> None:
    """On PostgreSQL an import and a curator cannot see each other's work until it is committed."""
    follow()
    if connection.vendor == "postgresql":
        transaction.on_commit(follow)


def _note_photographs(objects: QuerySet[Object]) -> None:
    views = list(ObjectImage.objects.filter(object__in=objects).select_related("image"))
    families = shown_families([view.image for view in views])
    _note((view.object_id, image) for view, family in zip(views, families, strict=True) for image in family)


def _note(pairs: Iterable[tuple[int, int]]) -> None:
    rows = [WithheldImage(object_id=pk, image_id=image) for pk, image in sorted(set(pairs))]
    WithheldImage.objects.bulk_create(rows, ignore_conflicts=True)


def _spread() -> None:
    """Its cost grows with what is withheld, and not with the catalogue."""
    showing = ObjectImage.objects.filter(image__in=WithheldImage.objects.values("image"))
    Object.objects.filter(pk__in=showing.values("object"), withheld=False).update(
        withheld=True, withheld_reason=SAME_PHOTOGRAPH, withheld_cause=Object.Cause.PHOTOGRAPH
    )
    copies = Object.objects.filter(withheld=True, withheld_cause=Object.Cause.PHOTOGRAPH)
    copies.filter(~Exists(showing.filter(object=OuterRef("pk")))).update(**_RELEASED)
