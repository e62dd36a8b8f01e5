"""Columns for text that a page shows later, to a reader whose language is not yet known."""

import json
import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from django.db import models

from curatorium.core.translation import Message, dump_message, load_message

_MARK = "\x1e"  # JSON escapes it, so the last one in a text is ours
_KEY = "@messages"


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


def as_ever_stored(text: str) -> list[str]:
    """For `__in`. A row from before there were messages has the English alone, which a slice gives."""
    return [text, text[:]]


def holding(words: str) -> str:
    """For `__iregex`. `__icontains` would also search what a message was made from."""
    return rf"^[^\x1e]*{re.escape(words)}"


class MessageField(models.TextField):
    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return unpack(value)

    def get_prep_value(self, value: Any) -> Any:
        return pack(super().get_prep_value(value))

    def deconstruct(self) -> Any:
        """To migrations and backups it is a column of text, which they copy as it stands."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.TextField", arguments, options


class MessageJSONField(models.JSONField):
    """A list or dict whose keys and values may be messages.

    It is stored in English, with one more entry that says where each message was and what it was made from.
    """

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        content = super().from_db_value(value, expression, connection)
        if isinstance(content, list) and content and isinstance(content[-1], dict) and _KEY in content[-1]:
            placed = content.pop()[_KEY]
        else:
            placed = content.pop(_KEY, ()) if isinstance(content, dict) else ()
        for path, key, dump in placed:
            parent, message = reduce(getitem, path, content), load_message(dump)
            if key is None:
                parent[message] = parent.pop(message)
            else:
                parent[key] = message
        return content

    def get_prep_value(self, value: Any) -> Any:
        if placed := list(_placed(value, [])):
            value = {**value, _KEY: placed} if isinstance(value, dict) else [*value, {_KEY: placed}]
        return super().get_prep_value(value)

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.JSONField", arguments, options


def _placed(content: Any, path: list[str | int]) -> Iterator[list[Any]]:
    """Each message with the path to what holds it, and its key there: None if it is itself the key."""
    if not isinstance(content, dict | list | tuple):
        return
    for key, value in content.items() if isinstance(content, dict) else enumerate(content):
        step = str(key) if isinstance(content, dict) else key
        if isinstance(key, Message):
            yield [path, None, dump_message(key)]
        if isinstance(value, Message):
            yield [path, step, dump_message(value)]
        else:
            yield from _placed(value, [*path, step])
