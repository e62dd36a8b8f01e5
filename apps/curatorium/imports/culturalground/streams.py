"""The records of a JSON array or of JSON Lines. Leaner than `json_stream`, and reads past a broken one."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from curatorium.terms.text import storable

BLOCK = 512 * 1024
LONGEST_RECORD = 200_000
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_OPENING = re.compile(r'\{\s*"(?:[^"\\]|\\.){1,100}"')
_BAD_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_decode = json.JSONDecoder(strict=False, parse_constant=lambda _: None).raw_decode


class Broken(NamedTuple):
    cause: str
    text: str


def _may_be_unstorable(text: str) -> bool:
    return "\0" in text or bool(_BAD_ESCAPE.search(text))


def _storable(node: Any) -> Any:
    def mended(part: Any) -> Any:
        if isinstance(part, dict):
            return {storable(key): mended(value) for key, value in part.items()}
        if isinstance(part, list):
            return list(map(mended, part))
        return storable(part) if isinstance(part, str) else part

    try:
        return mended(node)
    except RecursionError:
        return Broken("it is nested too deeply", "")


class Stream:
    """Yields each record, or a Broken, with its number. That is its line, in JSON Lines."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unit = "line"
        self.bytes_read = 0

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        with self.path.open("rb") as raw:
            is_wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            with io.TextIOWrapper(raw, "utf-16" if is_wide else "utf-8-sig", "replace") as file:
                head = file.read(4096).lstrip()
                file.seek(0)
                is_lines = not head.startswith("[") and not re.match(r"\{\s*\n", head)
                self.unit = "line" if is_lines else "record"
                yield from self._lines(file) if is_lines else self._items(file, head.startswith("["))

    def _read(self, file: TextIO) -> str:
        block = file.read(BLOCK)
        self.bytes_read = file.buffer.tell()
        return block

    def _lines(self, file: TextIO) -> Iterator[tuple[int, Any]]:
        number = 0
        while block := self._read(file):
            rest = "" if block.endswith("\n") else file.readline(LONGEST_RECORD)
            block += rest
            while len(rest) == LONGEST_RECORD and not rest.endswith("\n"):
                rest = file.readline(LONGEST_RECORD)
            suspect = _may_be_unstorable(block)
            for line in block.removesuffix("\n").split("\n"):
                number += 1
                if not (line := line.strip(" \t,\ufeff\x1a")):
                    continue
                try:
                    node, end = _decode(line)
                    if end < len(line):
                        raise json.JSONDecodeError("More follows the record", line, end)
                except (ValueError, RecursionError) as error:
                    yield number, _broken(error, line)
                else:
                    yield number, _storable(node) if suspect else node

    def _items(self, file: TextIO, is_array: bool) -> Iterator[tuple[int, Any]]:
        text, at, number, safe, suspect, ended, opening = "", 0, 0, 0, False, False, None
        while True:
            if at >= safe and not ended:
                text = text[at:]
                while len(text) < LONGEST_RECORD + BLOCK and not ended:
                    block = self._read(file)
                    text, ended = text + block, not block
                # Any record that starts before `safe` lies whole in the text.
                at, safe, suspect = 0, len(text) - LONGEST_RECORD, _may_be_unstorable(text)
            at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
            if at >= safe and not ended:
                continue
            if at == len(text):
                if is_array and not text.rstrip(" \t\n\x1a").endswith("]"):
                    yield number + 1, Broken("the file is cut short", "")
                return
            number += 1
            opening = opening or _OPENING.match(text, at)
            try:
                node, end = _decode(text, at)
            except (ValueError, RecursionError) as error:
                # Records of one file open with the same key, which tells where the next one starts.
                following = opening and text.find(opening[0], at + 1)
                end = following if following and following > 0 else len(text)
                if ended and end == len(text) and not text.rstrip().endswith("]"):
                    yield number, Broken("the file is cut short", storable(text[at : at + 2000]))
                    return
                yield number, _broken(error, text[at:end])
            else:
                yield number, _storable(node) if suspect else node
            at = end


def _broken(error: Exception, text: str) -> Broken:
    if len(text) >= LONGEST_RECORD:
        cause = f"it is longer than {LONGEST_RECORD:,} characters"
    elif isinstance(error, json.JSONDecodeError):
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    else:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
    return Broken(cause, storable(text[:2000]))
