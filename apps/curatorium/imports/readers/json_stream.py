"""Streams the values in a JSON or JSON Lines file, with numbers exactly as they were written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from curatorium.core.errors import Refused
from curatorium.imports.readers import limits
from curatorium.imports.readers.decoding import Encoding, mended, needs_mending

_BLOCK = 256 * 1024
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_BAD_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F]|[fF]{3}[dD])")
_TOO_DEEP = f"it is nested more than {limits.NESTING} deep"
_TOO_LONG = f"a record is longer than {limits.RECORD_CHARACTERS:,} characters"


@dataclass
class Item:
    place: str
    node: Any = None
    notes: list[str] = field(default_factory=list)
    fault: str = ""  # then `node` is the text that could not be read


class _TooLong(Refused):
    pass


def _as_written(text: str) -> float | str:
    """An id such as 1990.10 stays text, since as a number it would become 1990.1."""
    return number if repr(number := float(text)) == text else text


_DECODER = json.JSONDecoder(parse_float=_as_written, parse_constant=lambda _: None, strict=False)


def _is_too_deep(node: Any) -> bool:
    level = [node] if isinstance(node, dict | list) else []
    for _ in range(limits.NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        if not (level := [child for children in inner for child in children if type(child) in (dict, list)]):
            return False
    return True


def _item(place: str, node: Any, text: str) -> Item:
    if text.count("{") + text.count("[") > limits.NESTING and _is_too_deep(node):
        return Item(place, mended(text[:1000], []), fault=f"{_TOO_DEEP.capitalize()}.")
    item = Item(place, node)
    if needs_mending(text) or _BAD_ESCAPE.search(text):
        item.node = mended(node, item.notes)
    return item


def is_json_lines(path: Path, encoding: Encoding) -> bool:
    """Whether most of the first lines are each an object. One bad line then spoils only itself."""
    with encoding.open(path) as file:
        lines = (line.strip() for line in iter(lambda: file.readline(limits.RECORD_CHARACTERS // 4), ""))
        shapes = [(line[0], line[-1]) for line in islice(filter(None, lines), 8)]
    return len(shapes) > 1 and shapes[0][0] != "[" and shapes.count(("{", "}")) * 2 >= len(shapes)


def json_lines(path: Path, encoding: Encoding) -> Iterator[Item]:
    with encoding.open(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.RECORD_CHARACTERS + 1), ""), 1):
            place, text = f"line {number}", line.strip(" \t\r\n\ufeff\x1a").removesuffix(",")
            if len(line) > limits.RECORD_CHARACTERS:
                while line and line[-1] not in "\r\n":
                    line = file.readline(_BLOCK)
                yield Item(place, mended(text[:1000], []), fault=f"{_TOO_LONG.capitalize()}.")
            elif text:
                try:
                    yield _item(place, _DECODER.decode(text), text)
                except (ValueError, RecursionError) as error:
                    yield Item(
                        place, mended(text[:10_000], []), fault=f"It is not valid JSON: {_cause(error)}."
                    )


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    return _TOO_DEEP if isinstance(error, RecursionError) else "a number is too long"


def json_values(path: Path, encoding: Encoding) -> Iterator[Item]:
    """Each top-level object or list item. An object too large to hold gives the records inside it."""
    with encoding.open(path) as file:
        scanner = _Scanner(file)
        while scanner.peek():
            yield from scanner.values(0)


class _Scanner:
    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.text = ""
        self.at = 0
        self.line = 1
        self.counted = 0  # how much of `text` the line number covers

    def values(self, depth: int) -> Iterator[Item]:
        if self.peek() == "[":
            for _ in self._members("]"):
                yield self._value()
            return
        try:
            whole = self._value()
        except _TooLong:
            if depth > 3 or self.peek() != "{" or "iiif.io/api/presentation" in self.text:
                raise
        else:
            # Beside a huge list of records, small values are counts and settings.
            yield from () if depth else (whole,)
            return
        for _ in self._members("}"):
            key = self._key()
            if key == "entities" and self.peek() == "{":
                for _ in self._members("}"):
                    self._key()
                    yield self._value()
            elif self.peek() == "[":
                yield from (
                    item for item in self.values(depth + 1) if item.fault or isinstance(item.node, dict)
                )
            else:
                yield from self.values(depth + 1)

    def peek(self) -> str:
        while True:
            self.at = space.end() if (space := _SPACE.match(self.text, self.at)) else self.at
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def _members(self, closer: str) -> Iterator[None]:
        self.at += 1
        while self.peek() != closer:
            yield
            if self.peek() != closer:
                self._expect(",")
        self.at += 1

    def _key(self) -> Any:
        key = self._value().node
        self._expect(":")
        return key

    def _expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise self._invalid(self.at, f"expecting “{mark}”" if found else "the file is cut short")
        self.at += 1

    def _value(self) -> Item:
        self.peek()
        while True:
            try:
                node, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                unfinished = error.pos > len(self.text) - 16 or error.msg.startswith("Unterminated")
                where = error.pos - self.at
                if not (unfinished and self._read_more()):
                    at_end = self.at + where >= len(self.text.rstrip())
                    cause = "the file is cut short" if at_end else _cause(error)
                    raise self._invalid(self.at + where, cause) from error
            except (ValueError, RecursionError) as error:
                raise self._invalid(self.at, _cause(error)) from error
            else:
                # A number at the edge of the block may go on in the next.
                if isinstance(node, dict | list) or end < len(self.text) - 16 or not self._read_more():
                    start, self.at = self.at, end
                    return _item(f"line {self._line_at(start)}", node, self.text[start:end])

    def _read_more(self) -> bool:
        held = len(self.text) - self.at
        if held > limits.RECORD_CHARACTERS:
            raise _TooLong(f"line {self._line_at(self.at)}: {_TOO_LONG}.")
        if not (block := self.file.read(min(max(_BLOCK, 3 * held), limits.RECORD_CHARACTERS + 1 - held))):
            return False
        self._line_at(self.at)
        self.text, self.at, self.counted = self.text[self.at :] + block, 0, 0
        return True

    def _line_at(self, position: int) -> int:
        self.line += self.text.count("\n", self.counted, position)
        self.counted = position
        return self.line

    def _invalid(self, position: int, cause: str) -> Refused:
        near = " ".join(mended(self.text[max(position - 30, 0) : position + 10], []).split())
        return Refused(f"line {self._line_at(position)} is not valid JSON: {cause}, near “{near}”.")
