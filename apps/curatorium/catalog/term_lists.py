"""A museum's own terms are a list, where a medium is one statement: "Silk; embroidered"."""

import re

from curatorium.catalog.fields import FIELDS, FieldKind, field_kind

BETWEEN_VALUES = r"[;|；](?![^()\[\]]{0,200}[)\]])"  # but not within brackets


def is_list(field: str) -> bool:
    return field_kind(field) is FieldKind.TERM and FIELDS[field].own is not None


def values_in(field: str, wording: str) -> list[str]:
    """What a proposal of this wording would put in the catalogue."""
    return terms_listed(wording) if is_list(field) else [wording]


def terms_listed(wording: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(BETWEEN_VALUES, wording))))) or [wording]
