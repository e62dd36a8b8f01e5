"""Reading what a browser sends."""

from typing import Any

from django import forms
from django.utils.http import url_has_allowed_host_and_scheme

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined

LARGEST_ID = 2**63 - 1


def own_path(given: str) -> str:
    """An address to go back to, or nothing if it could lead off the site."""
    is_ours = given.startswith("/") and given.isprintable() and url_has_allowed_host_and_scheme(given, None)
    return given if is_ours else ""


def as_id(text: object) -> int | None:
    """The number that the text spells, if a database could hold it."""
    digits = str(text)
    if digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits) <= LARGEST_ID:
        return int(digits)
    return None


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The values of a form that is not shown again with its errors."""
    if not form.is_valid():
        faults = (
            Message("%(label)s: %(fault)s", label=form[name].label, fault=errors[0])
            if name in form.fields
            else str(errors[0])
            for name, errors in form.errors.items()
        )
        raise Refused(joined(faults))
    return form.cleaned_data
