from collections.abc import Iterable

from django import template
from django.db.models import QuerySet

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair
from curatorium.catalog.vqa.properties import property_name
from curatorium.catalog.vqa.queries import in_languages_of
from curatorium.core.accounts.models import User

SHOWN = 4
register = template.Library()
register.filter(property_name)


@register.filter
def lines(texts: Iterable[str]) -> str:
    return "\n".join(texts)


@register.simple_tag
def pairs_about(obj: Object, user: User) -> QuerySet[Pair]:
    """A few of an object's pairs."""
    return in_languages_of(user, Pair.objects.filter(object=obj)).order_by("status", "pk")[:SHOWN]
