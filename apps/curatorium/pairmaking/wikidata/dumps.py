"""Streaming the entities of a dump, or of a folder of smaller files."""

import bz2
import gzip
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.archives import DAMAGE
from curatorium.imports.readers import wikidata
from curatorium.imports.readers.json_stream import json_values
from curatorium.imports.readers.values import objects
from curatorium.imports.records import place_in_words
from curatorium.terms.encodings import (
    open_text,
)

Node = dict[str, Any]
SUFFIXES = (".json", ".jsonl", ".ndjson", ".gz", ".bz2")
REPORT_EVERY = 2000


def _unpacked(path: Path) -> TextIO:
    with path.open("rb") as file:
        head = file.read(3)
    opener: Any = gzip.open if head[:2] == b"\x1f\x8b" else bz2.open if head == b"BZh" else open
    return open_text(opener(path, "rb"), "utf-8")


class Dump:
    """`on_progress` hears how many entities this pass has read, and may raise to end it."""

    def __init__(self, path: Path, on_progress: Callable[[int], None] = lambda read: None) -> None:
        self._on_progress = on_progress
        inside = sorted(one for one in path.glob("[!.]*") if one.suffix.lower() in SUFFIXES)
        self._files = inside if path.is_dir() else [path]
        if not (self._files and self._files[0].is_file()):
            raise Refused(
                Message(
                    "There is no dump at %(path)s. Give a .json, .gz or .bz2 file, or a folder of them.",
                    path=path,
                )
            )

    def __iter__(self) -> Iterator[Node]:
        read = 0
        for file in self._files:
            for read, entity in enumerate(_entities_in(file), read + 1):  # noqa: B020
                if read % REPORT_EVERY == 0:
                    self._on_progress(read)
                yield entity

    def look_up(self, ids: Collection[str]) -> dict[str, Node]:
        """Costs a pass over the dump."""
        found: dict[str, Node] = {}
        for entity in self if ids else ():
            if entity["id"] in ids:
                found[entity["id"]] = entity
                if len(found) == len(ids):
                    break
        return found


def _entities_in(file: Path) -> Iterator[Node]:
    is_empty = True
    try:
        with _unpacked(file) as text:
            for item in json_values(text):
                if item.cause:
                    raise Refused(
                        Message("%(place)s: %(reason)s", place=place_in_words(item.place), reason=item.fault)
                    )
                wrapped = [one for all_of in objects(item.node, "entities") for one in all_of.values()]
                for node in objects(wrapped or item.node):
                    if wikidata.recognises(node) and isinstance(node["id"], str):
                        is_empty = False
                        yield from () if wikidata.what_it_is(node) else (node,)
    except Refused as refusal:
        raise Refused(Message("%(file)s: %(reason)s", file=file.name, reason=refusal)) from refusal
    except (*DAMAGE, OSError) as error:
        raise Refused(
            Message("%(file)s is damaged, cut short or unreadable: %(error)s.", file=file.name, error=error)
        ) from error
    if is_empty:
        raise Refused(Message("%(file)s holds no Wikidata entity.", file=file.name))
