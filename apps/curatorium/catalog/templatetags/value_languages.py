from collections.abc import Iterable

from django import template
from django.utils.translation import get_language

from curatorium.catalog import value_languages
from curatorium.catalog.models import Claim

register = template.Library()


@register.filter
def reader_first(claims: Iterable[Claim]) -> list[Claim]:
    return value_languages.reader_first(claims, get_language())
