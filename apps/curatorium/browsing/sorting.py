"""Sorted pages of objects, found by cursor. Objects that lack the value come last."""

from dataclasses import dataclass

from django.db.models import Q

from curatorium.browsing.facets import Objects
from curatorium.catalog.models import Object
from curatorium.core.paging import Page, page_of


@dataclass(frozen=True)
class Order:
    label: str
    column: str = ""
    descending: bool = False


ORDERS = {
    "": Order("As imported"),
    "newest": Order("Last imported first", descending=True),
    "title": Order("Title", "title_key"),
    "maker": Order("Maker", "creator_key"),
    "earliest": Order("Earliest first", "year_begin"),
    "latest": Order("Latest first", "year_begin", descending=True),
}


def sorted_page(objects: Objects, order: Order, after: int | None, size: int) -> Page[Object]:
    """`after` is the id of the last object of the page before."""
    if not order.column:
        return page_of(objects, after, size, order.descending)
    column, sign = order.column, "-" * order.descending
    having, lacking = objects.exclude(**{column: None}), objects.filter(**{column: None})
    if after is not None:
        value = Object.objects.filter(pk=after).values_list(column, flat=True).first()
        if value is None:
            return page_of(lacking, after, size)
        beyond = "lt" if order.descending else "gt"
        later = Q(**{f"{column}__{beyond}": value}) | Q(**{f"pk__{beyond}": after})
        having = having.filter(later, **{f"{column}__{beyond}e": value})
    rows = list(having.order_by(sign + column, f"{sign}pk")[: size + 1])
    if len(rows) <= size:
        rows += lacking.order_by("pk")[: size + 1 - len(rows)]
    return Page(rows[:size], rows[size - 1].pk if len(rows) > size else None)
