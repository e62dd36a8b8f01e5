"""The text that a machine has read in images. It is searched and shown, and is never a claim."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from curatorium.catalog.claims import search_also
from curatorium.catalog.models import Image, ImageText, Object, ObjectImage
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message

OCR = "ocr"  # the kind of job

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the upright picture


@dataclass(frozen=True)
class TextLine:
    """Read in one view."""

    text: str
    image: int
    box: Box
    score: float = 1.0


def lines_of(objects: Iterable[int]) -> dict[int, list[TextLine]]:
    """By object, in the order of its views and then of reading. A withheld object has none."""
    return _lines(ObjectImage.objects.filter(object__in=objects, object__withheld=False))


def _lines(views: QuerySet[ObjectImage]) -> dict[int, list[TextLine]]:
    found: dict[int, list[TextLine]] = defaultdict(list)
    read = views.filter(image__text__isnull=False).values_list("object", "image", "image__text__lines")
    for pk, image, lines in read:
        found[pk] += [TextLine(one["text"], image, tuple(one["box"]), one["score"]) for one in lines]
    return found


def unread_images(objects: QuerySet[Object]) -> QuerySet[Image]:
    """No image of a withheld object is among them, since all that show one are withheld too."""
    views = ObjectImage.objects.filter(object__in=objects, object__withheld=False)
    return Image.objects.filter(pk__in=views.values("image"), text=None)


def store_text(read: ImageText) -> None:
    """Call in a transaction. Of two workers' readings the first stands."""
    ImageText.objects.bulk_create([read], ignore_conflicts=True)
    if read.lines:
        showing = Object.objects.filter(pk__in=read.image.views.values("object")).order_by("pk")
        index_text(list(showing.select_for_update(no_key=True).only("search_text")))


def index_text(objects: Sequence[Object]) -> None:
    """Call with the objects locked, once their views or the text in them have changed."""
    lines = _lines(ObjectImage.objects.filter(object__in=[obj.pk for obj in objects]))
    for obj in objects:
        before = obj.search_text
        search_also(obj, (line.text for line in lines[obj.pk]))
        if obj.search_text != before:
            Object.objects.filter(pk=obj.pk).update(search_text=obj.search_text)


@transaction.atomic
def start_reading(objects: QuerySet[Object]) -> Job:
    """Read the images that have not been read, and those whose reading failed."""
    failures_in(objects).delete()
    unread = objects.filter(withheld=False, views__isnull=False, views__image__text=None).distinct()
    return start_job(OCR, Queue.MODELS, {}, None, items=list(unread.values_list("pk", flat=True)))


@transaction.atomic
def start_reading_object(obj: Object, by: User) -> None:
    """As `start_reading`, ahead of bulk work."""
    by.require(Permission.ANNOTATE)
    if obj.withheld:
        raise Refused(Message("This object is withheld from models."))
    if not reading_jobs(obj).filter(state=Job.State.RUNNING).exists():
        failures_in(Object.objects.filter(pk=obj.pk)).delete()
        start_job(OCR, Queue.MODELS, {"object": obj.pk}, by, urgent=True)


def reading_jobs(obj: Object) -> QuerySet[Job]:
    return Job.objects.filter(kind=OCR, params__object=obj.pk)


def failures_in(objects: QuerySet[Object]) -> QuerySet[ImageText]:
    views = ObjectImage.objects.filter(object__in=objects, object__withheld=False)
    return ImageText.objects.filter(image__in=views.values("image")).exclude(error="")
