"""The options by which a command selects objects."""

from typing import Any

from django.core.management.base import CommandParser

from curatorium.review.browsing.preview import Preview, for_script


def add_selection_options(parser: CommandParser) -> None:
    parser.add_argument("--collection", default="")
    parser.add_argument("--within", default="", metavar="QUERY", help="a Browse page's, such as q=mask")
    parser.add_argument("--id", action="append", help="a single object of the collection (repeatable)")
    parser.add_argument("--dry-run", action="store_true", help="only count the selection")


def selection_in(options: dict[str, Any]) -> Preview:
    return for_script(None, options["collection"], options["within"], options["id"])
