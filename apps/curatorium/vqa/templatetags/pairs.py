from typing import Any

from django import template

from curatorium.accounts.models import User
from curatorium.catalog.models import Object
from curatorium.vqa.models import Pair
from curatorium.vqa.properties import property_name
from curatorium.vqa.queries import in_languages_of

SHOWN = 6
register = template.Library()
register.filter(property_name)


@register.simple_tag
def pairs_about(obj: Object, user: User) -> dict[str, Any]:
    """The first few of an object's pairs, and whether there are more."""
    found = list(in_languages_of(user, Pair.objects.filter(object=obj)).order_by("-flags", "pk")[: SHOWN + 1])
    return {"first": found[:SHOWN], "more": len(found) > SHOWN}
