"""Where a reply begins and ends, alike for every engine."""

from collections.abc import Iterable


def continued(text: str, more: str) -> str:
    """Join as a writer would: with a space after a word or a colon, and none after a quote or a new line."""
    wants_space = text[-1:].isalnum() or text.endswith((":", ",", ".", ";", "]"))
    return f"{text} {more}" if wants_space and more[:1].isalnum() else text + more


def before_stop(text: str, stops: Iterable[str]) -> str | None:
    """The text before the earliest stop, or None if it has none. Leading white space stops nothing."""
    start = len(text) - len(text.lstrip())
    found = [at for stop in stops if stop and (at := text.find(stop, start)) >= 0]
    return text[: min(found)] if found else None
