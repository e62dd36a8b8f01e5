"""Filters that every template has."""

import re

from django import template
from django.utils.html import escape
from django.utils.safestring import mark_safe

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def grouped(number: int | None) -> str:
    return "–" if number is None else f"{number:,}"


@register.filter
def roughly(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.0f} hours"


@register.filter
def is_web_address(text: str) -> bool:
    """Anything else that a source calls a link, such as `javascript:`, stays text."""
    return text.startswith(("http://", "https://"))


@register.filter
def with_code(text: str) -> str:
    """Sets what stands between backticks as code. The rest stays text."""
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))
