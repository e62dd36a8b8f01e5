"""Checks of a site's health. Each says what it found, and how to mend it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from django.db import Error

from curatorium.core.errors import Refused
from curatorium.core.logs import without_secrets
from curatorium.core.translation import Message

Status = Literal["ok", "warning", "failed", "skipped"]


@dataclass(frozen=True)
class Finding:
    status: Status
    text: str
    mend: str = ""


Checkup = Callable[[], Iterable[Finding]]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def warning(text: str, mend: str) -> Finding:
    return Finding("warning", text, mend)


def failed(text: str, mend: str) -> Finding:
    return Finding("failed", text, mend)


def gist(error: Exception) -> str:
    return " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__


def examine(checkups: Mapping[str, Checkup]) -> Iterator[tuple[str, Finding]]:
    """One check's trouble never keeps the others from running."""
    for name, checkup in checkups.items():
        for one in _findings_of(checkup):
            safe = without_secrets(one.text)
            yield name, one if safe == one.text else Finding(one.status, safe, one.mend)


def _findings_of(checkup: Checkup) -> Iterator[Finding]:
    try:
        yield from checkup()
    except Error:
        yield Finding(
            "skipped",
            Message("This cannot be checked in full without the database."),
            Message("Mend that first."),
        )
    except (Refused, OSError) as error:
        yield failed(f"{gist(error)}.", Message("Mend that, and check again."))
