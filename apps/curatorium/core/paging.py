"""Pages found by cursor, which cost the same however deep they lie, and count nothing."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from curatorium.core.forms import as_id

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    after: int | None  # the cursor of the next page


def beyond(rows: QuerySet[Row], after: int | None, newest_first: bool = False) -> QuerySet[Row]:
    if after is not None:
        rows = rows.filter(pk__lt=after) if newest_first else rows.filter(pk__gt=after)
    return rows.order_by("-pk" if newest_first else "pk")


def page_of(rows: QuerySet[Row], after: int | None, size: int, newest_first: bool = False) -> Page[Row]:
    found = list(beyond(rows, after, newest_first)[: size + 1])
    return Page(found[:size], found[size - 1].pk if len(found) > size else None)


class ApiPages(CursorPagination):
    ordering = "pk"
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and as_id(cursor.position) is None:
            raise NotFound(self.invalid_cursor_message)
        return cursor

    def ahead(self, rows: QuerySet[Row], request: Request) -> QuerySet[Row] | None:
        """The rows from the page's start on. None for a link to a previous page."""
        cursor = self.decode_cursor(request)
        if cursor and cursor.reverse:
            return None
        return beyond(rows, as_id(cursor.position) if cursor else None)
