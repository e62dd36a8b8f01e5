"""A lesson in use, applied to what is already catalogued: a replacement, with its preview and its undo."""

from django.http import Http404, HttpResponse
from django.shortcuts import render

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import active_fields, collections_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.queries import lesson_statuses
from curatorium.learning.lessons.style.rules import restyled
from curatorium.learning.lessons.style.support import State
from curatorium.review.rewording import Rewording
from curatorium.review.values.queries import claims_in, values_among
from curatorium.review.values.views import Scope, preview, scope_of

MOST_VALUES = 500  # that a person is asked to look through at once


@requires(Permission.REVIEW)
def apply_lesson(request: SignedIn, pk: int) -> HttpResponse:
    """Lists where it would change something, or previews that for one field of one collection."""
    if not (known := lesson_statuses(request.user, Lesson.objects.filter(pk=pk))):
        raise Http404
    lesson = known[0].lesson
    scopes = [
        Scope(collection, field)
        for collection in collections_of(request.user)
        if _is_used_in(request, lesson, collection)
        for field in ([FIELDS[lesson.field]] if lesson.field else active_fields())
    ]
    if "collection" not in request.GET:
        changing = ((scope, _rewordings(lesson, scope)) for scope in scopes)
        places = [(scope, len(found), sum(found.values())) for scope, found in changing if found]
        return render(request, "learning/lessons/apply.html", {"lesson": lesson, "places": places})
    if (scope := scope_of(request)) not in scopes:
        raise Refused(Message("This lesson is not in use for that field and collection."))
    found = list(_rewordings(lesson, scope))
    return preview(request, scope, found[:MOST_VALUES], lesson=lesson, rest=len(found[MOST_VALUES:]))


def _is_used_in(request: SignedIn, lesson: Lesson, collection: Collection) -> bool:
    """As for proposals, since the catalogue would repeat its words."""
    there = lesson_statuses(request.user, Lesson.objects.filter(pk=lesson.pk), collection)
    is_in_use = any(one.state is State.IN_USE for one in there)
    return is_in_use and collection in (lesson.only_in.all() or [collection])


def _rewordings(lesson: Lesson, scope: Scope) -> dict[Rewording, int]:
    """The commonest first, each with its number of objects."""
    rule, name = lesson.rule, scope.field.name
    return {
        Rewording(value.wording, new): value.objects
        for value in values_among(claims_in(scope.collection, name))
        if (new := restyled(rule, name, value.wording, lesson.is_written)) != value.wording
    }
