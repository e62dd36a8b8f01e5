"""Sorted pages of objects, found by cursor. Objects that lack the value come last."""

from dataclasses import dataclass

from django.db.models import Q

from curatorium.catalog.models import Object
from curatorium.catalog.search.queries import matching, nearest_first
from curatorium.core.paging import Page, beyond, page_of
from curatorium.core.translation import Message
from curatorium.review.browsing.facets import Objects


@dataclass(frozen=True)
class Order:
    label: str
    column: str = ""
    descending: bool = False


ORDERS = {
    "": Order(Message("As imported")),
    "newest": Order(Message("Last imported first"), descending=True),
    "title": Order(Message("Title"), "title_key"),
    "maker": Order(Message("Maker"), "creator_key"),
    "earliest": Order(Message("Earliest first"), "year_begin"),
    "latest": Order(Message("Latest first"), "year_begin", descending=True),
}


def sorted_page(
    objects: Objects, order: Order, after: int | None, size: int, words: str = ""
) -> Page[Object]:
    """Of the objects that hold the words. `after` is the id of the last object of the page before."""
    found = matching(objects, words)
    if order.column:
        return _page_by_column(found, order, after, size)
    for some in nearest_first(found, beyond(objects, after, order.descending) if words else None):
        if (page := page_of(some, after, size, order.descending)).after:
            break
    return page


def _page_by_column(objects: Objects, order: Order, after: int | None, size: int) -> Page[Object]:
    column, sign = order.column, "-" * order.descending
    having, lacking = objects.exclude(**{column: None}), objects.filter(**{column: None})
    if after is not None:
        value = Object.objects.filter(pk=after).values_list(column, flat=True).first()
        if value is None:
            return page_of(lacking, after, size)
        past = "lt" if order.descending else "gt"
        later = Q(**{f"{column}__{past}": value}) | Q(**{f"pk__{past}": after})
        having = having.filter(later, **{f"{column}__{past}e": value})
    rows = list(having.order_by(sign + column, f"{sign}pk")[: size + 1])
    if len(rows) <= size:
        rows += lacking.order_by("pk")[: size + 1 - len(rows)]
    return Page(rows[:size], rows[size - 1].pk if len(rows) > size else None)
