"""A column for text that a page shows later, to a reader whose language is not yet known."""

import json
from typing import Any

from django.db import models

from curatorium.core.translation import Message, dump_message, load_message

_MARK = "\x1e"  # JSON escapes it, so the last one in a text is ours


def pack(text: Any) -> Any:
    """The English, and after it what a message was made from. Other text is stored as it is."""
    if isinstance(text, Message) or (isinstance(text, str) and _MARK in text):
        return f"{text}{_MARK}{json.dumps(dump_message(text), ensure_ascii=False, separators=(',', ':'))}"
    return text


def unpack(stored: Any) -> Any:
    if not isinstance(stored, str) or _MARK not in stored:
        return stored
    try:
        return load_message(json.loads(stored.rpartition(_MARK)[2]))
    except ValueError:  # stored before there were messages, with a mark of its own
        return stored


class MessageField(models.TextField):  # type: ignore[type-arg]
    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return unpack(value)

    def get_prep_value(self, value: Any) -> Any:
        return pack(super().get_prep_value(value))

    def deconstruct(self) -> Any:
        """To migrations and backups it is a column of text, which they copy as it stands."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.TextField", arguments, options
