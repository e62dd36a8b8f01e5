"""Streams the values in a JSON or JSON Lines file, with numbers exactly as they were written.

Python's `json` parses each record, and this module only finds where the next one starts. ijson would
give no line numbers, refuse the NaN that data frames write, turn half a surrogate pair into "?" unsaid,
and end at the first broken record.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TextIO

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.readers import limits
from curatorium.imports.readers.damaged_text import mended, needs_mending
from curatorium.imports.readers.sources import Source, bad_bytes_in
from curatorium.terms.encodings import (
    BAD_BYTES,
    bounded_lines,
    unicode_encoding,
)
from curatorium.terms.text import storable

_BLOCK = 256 * 1024
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_BAD_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F]|[fF]{3}[dD])")
_FIRST_KEY = re.compile(r'\{\s*"(?:[^"\\]|\\.){1,100}"')
_LIST_OF_RECORDS = re.compile(r'"(records|objects|artworks|rows|results|data|docs|hits)"\s*:\s*\[\s*\{')
_LONGEST_WRAPPER = 4_000_000  # characters; the records of a longer one stream
_TOO_DEEP = Message("it is nested more than %(most)s deep", most=limits.NESTING)
_CUT_SHORT = Message("the file is cut short")
_PARSER_SAYS = (
    Message("expecting value"),
    Message("expecting ',' delimiter"),
    Message("expecting ':' delimiter"),
    Message("expecting property name enclosed in double quotes"),
    Message("unterminated string"),
    Message("extra data"),
)


@dataclass(slots=True)
class Item:
    number: int
    node: Any = None
    notes: list[str] = field(default_factory=list)
    cause: str = ""  # why it could not be read; `node` is then its text
    unit: str = "line"

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"

    @property
    def fault(self) -> str:
        return self.cause and Message("It is not valid JSON: %(cause)s.", cause=self.cause)


class _Invalid(Refused):
    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class _TooLong(_Invalid):
    pass


def as_json(source: Source) -> Source:
    """JSON is Unicode, so no code page is guessed for it."""
    return replace(source, encoding=source.encoding or unicode_encoding(source.path))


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


def _item(line: int, node: Any, text: str, codec: str) -> Item:
    if text.count("{") + text.count("[") > limits.NESTING and _is_too_deep(node):
        return Item(line, storable(text[:1000]), cause=_TOO_DEEP)
    item = Item(line, node)
    if BAD_BYTES in text:
        line += text.count("\n", 0, text.index(BAD_BYTES))
        cause = Message("line %(line)s holds %(fault)s", line=str(line), fault=bad_bytes_in(text, codec))
        return Item(item.number, storable(text[:10_000]), cause=cause)
    if needs_mending(text) or _BAD_ESCAPE.search(text):
        item.node = mended(node, item.notes)
    return item


def is_json_lines(source: Source) -> bool:
    """Whether most of the first lines are each an object. One bad line then spoils only itself."""
    with as_json(source).open() as file:
        lines = (line.strip() for line in iter(lambda: file.readline(limits.RECORD_CHARACTERS // 4), ""))
        shapes = [(line[0], line[-1]) for line in islice(filter(None, lines), 8)]
    return len(shapes) > 1 and shapes[0][0] != "[" and shapes.count(("{", "}")) * 2 >= len(shapes)


def json_items(source: Source, by_line: bool) -> Iterator[Item]:
    with as_json(source).open() as file:
        yield from json_lines(file, limits.RECORD_CHARACTERS) if by_line else json_values(file)


def json_lines(file: TextIO, longest: int) -> Iterator[Item]:
    for number, line in enumerate(bounded_lines(file, longest), 1):
        text = line.strip(" \t\r\n\ufeff\x1a,")
        if len(line) > longest:
            yield Item(number, storable(text[:1000]), cause=_too_long(longest))
        elif text:
            try:
                yield _item(number, None if BAD_BYTES in text else _DECODER.decode(text), text, file.encoding)
            except (ValueError, RecursionError) as error:
                yield Item(number, storable(text[:10_000]), cause=_cause(error))


def _too_long(longest: int) -> str:
    return Message("a record is longer than %(most)s characters", most=longest)


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        said = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
        return next((known for known in _PARSER_SAYS if known == said), said)
    return _TOO_DEEP if isinstance(error, RecursionError) else Message("a number is too long")


def json_values(file: TextIO) -> Iterator[Item]:
    """Each top-level object or list item. An object too large to hold gives the records inside it."""
    scanner = Scanner(file, limits.RECORD_CHARACTERS)
    while scanner.peek():
        yield from scanner.values(0)


class Scanner:
    def __init__(self, file: TextIO, longest: int) -> None:
        self.file = file
        self.longest = longest
        self.text = ""
        self.at = 0
        self.line = 1
        self.counted = 0  # how much of `text` the line number covers

    def values(self, depth: int) -> Iterator[Item]:
        if self.peek() == "[":
            for _ in self._members("]"):
                yield self._value()
            return
        head, longest = self.text[self.at : self.at + 4096], self.longest
        listed = None if "iiif.io/api/presentation" in head else _LIST_OF_RECORDS.search(head)
        try:
            self.longest = min(longest, _LONGEST_WRAPPER) if listed else longest
            whole = self._value()
        except _TooLong:
            if depth > 3 or self.peek() != "{" or "iiif.io/api/presentation" in self.text:
                raise
        else:
            # Beside a huge list of records, small values are counts and settings.
            yield from () if depth and not whole.cause else (whole,)
            return
        finally:
            self.longest = longest
        for _ in self._members("}"):
            key = self._key()
            if key == "entities" and self.peek() == "{":
                for _ in self._members("}"):
                    self._key()
                    yield self._value()
            elif self.peek() == "[":
                is_wanted = not listed or key == listed[1]
                items = self.values(depth + 1)
                yield from (one for one in items if one.fault or (is_wanted and isinstance(one.node, dict)))
            else:
                yield from self.values(depth + 1)

    def past_faults(self) -> Iterator[Item]:
        """The records of a list, or those that stand end to end. A broken one spoils only itself."""
        first_key, is_open = None, False
        while mark := self.peek():
            if mark in "[],\x1a":
                self.at, is_open = self.at + 1, {"[": True, "]": False}.get(mark, is_open)
                continue
            first_key = first_key or _FIRST_KEY.match(self.text, self.at)
            try:
                yield self._value()
            except _Invalid as error:
                text = storable(self.text[self.at : self.at + 2000])
                # Records of one file open with the same key, which tells where the next one starts.
                key = first_key[0] if first_key else "{"
                is_last = not self._skip_to(key)
                is_cut = is_last and is_open and not self.text.rstrip(" \t\r\n\x1a").endswith("]")
                text = text[0] + text[1:].partition(key)[0]
                yield Item(self.line, text, cause=_CUT_SHORT if is_cut else error.cause)
                if is_last:
                    return
        if is_open:
            yield Item(self.line, "", cause=_CUT_SHORT)

    def _skip_to(self, start: str) -> bool:
        self.at += 1
        while (found := self.text.find(start, self.at)) < 0:
            self.at = max(self.at, len(self.text) - len(start))
            if not self._read_more():
                return False
        self.at = found
        return True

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
            raise self._invalid(self.at, Message("expecting “%(mark)s”", mark=mark) if found else _CUT_SHORT)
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
                    cause = _CUT_SHORT if at_end else _cause(error)
                    raise self._invalid(self.at + where, cause) from error
            except (ValueError, RecursionError) as error:
                raise self._invalid(self.at, _cause(error)) from error
            else:
                # A number at the edge of the block may go on in the next.
                if isinstance(node, dict | list) or end < len(self.text) - 16 or not self._read_more():
                    start, self.at = self.at, end
                    return _item(self._line_at(start), node, self.text[start:end], self.file.encoding)

    def _read_more(self) -> bool:
        held = len(self.text) - self.at
        if held > self.longest:
            cause = _too_long(self.longest)
            raise _TooLong(
                Message("line %(line)s: %(cause)s.", line=str(self._line_at(self.at)), cause=cause), cause
            )
        if not (block := self.file.read(min(max(_BLOCK, 3 * held), self.longest + 1 - held))):
            return False
        self._line_at(self.at)
        self.text, self.at, self.counted = self.text[self.at :] + block, 0, 0
        return True

    def _line_at(self, position: int) -> int:
        self.line += self.text.count("\n", self.counted, position)
        self.counted = position
        return self.line

    def _invalid(self, position: int, cause: str) -> _Invalid:
        near = storable(" ".join(self.text[max(position - 30, 0) : position + 10].split()))
        return _Invalid(
            Message(
                "line %(line)s is not valid JSON: %(cause)s, near “%(near)s”.",
                line=str(self._line_at(position)),
                cause=cause,
                near=near,
            ),
            cause,
        )
