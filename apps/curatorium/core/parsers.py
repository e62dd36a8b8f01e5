"""Reading the JSON that the API is sent."""

from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

DEEPEST = 64


class JSONParser(parsers.JSONParser):
    """Python can read JSON that is too deep for whatever copies, compares or stores it next."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        too_deep = ParseError(f"The JSON is nested more than {DEEPEST} levels deep.")
        try:
            data = super().parse(*args, **kwargs)
        except RecursionError as error:
            raise too_deep from error
        level = [data]
        for _ in range(DEEPEST):
            lists = (one.values() if isinstance(one, dict) else one for one in level if _nests(one))
            level = [inner for each in lists for inner in each]
        if any(map(_nests, level)):
            raise too_deep
        return data


def _nests(value: object) -> bool:
    return isinstance(value, dict | list)
