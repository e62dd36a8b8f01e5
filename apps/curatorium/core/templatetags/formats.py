"""Filters that every template has."""

import re

from django import template
from django.utils.html import escape
from django.utils.safestring import mark_safe

from curatorium.core.translation import (
    Message,
    language_name,
    load_message,
    number,
    percentage,
    place_name,
    plural,
    translated,
)

register = template.Library()
register.filter(translated)
register.filter(load_message)
register.filter("language_called", language_name)  # Django's `language_name` knows only its own languages
register.filter("country", place_name)
register.filter("region", place_name)


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return "–" if share is None else percentage(share, places)


@register.filter
def grouped(count: int | None) -> str:
    return decimal(count, 0)


@register.filter
def decimal(value: float | None, places: int = 1) -> str:
    return "–" if value is None else number(value, places)


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 60:
        return Message("under a minute")
    if seconds < 5400:
        return Message("about %(minutes)s min", minutes=round(seconds / 60))
    return plural("about %(count)s hour", "about %(count)s hours", round(seconds / 3600))


@register.filter
def is_web_address(text: str) -> bool:
    """Anything else that a source calls a link, such as `javascript:`, stays text."""
    return text.startswith(("http://", "https://"))


@register.filter
def with_code(text: str) -> str:
    """Sets what stands between backticks as code. The rest stays text."""
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(translated(text))))
