"""Streams chosen elements out of XML, with prefixes dropped from names and entities never resolved."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from curatorium.core.errors import Refused
from curatorium.imports.readers import limits


class Found(NamedTuple):
    line: int
    element: Element


@lru_cache(maxsize=4096)
def _local(name: str) -> str:
    return name.rpartition(":")[2]


class XmlStream:
    def __init__(self, wanted: Collection[str]) -> None:
        self.root = ""
        self._wanted = wanted
        self._found: list[Found] = []
        self._builder: TreeBuilder | None = None
        self._depth = self._start_depth = self._start_line = self._elements = self._unfinished = 0
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.EntityDeclHandler = self._refuse_entity
        self._parser.SkippedEntityHandler = self._refuse_entity
        self._parser.AttlistDeclHandler = self._refuse_entity  # default attributes multiply as entities do

    def read(self, blocks: Iterable[str] | Iterable[bytes]) -> Iterator[Found]:
        try:
            for block in blocks:
                self._unfinished += len(block)
                self._parser.Parse(block, False)
                if self._unfinished > limits.RECORD_CHARACTERS:
                    raise self._refusal(f"a record is longer than {limits.RECORD_CHARACTERS:,} characters")
                found, self._found = self._found, []
                yield from found
            self._parser.Parse(b"", True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            yield from self._found
            cause = (
                expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else "unknown encoding"
            )
            cause = "the file is cut short" if cause in ("no element found", "unclosed token") else cause
            raise self._refusal(f"it is not well-formed XML ({cause})") from error
        yield from self._found

    def _refusal(self, cause: str) -> Refused:
        return Refused(f"line {self._parser.CurrentLineNumber}: {cause}.")

    def _refuse_entity(self, *_: Any) -> None:
        raise self._refusal("it uses XML entities or a DTD, which are never resolved. Export it without them")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise self._refusal(f"it is nested more than {limits.NESTING} deep")
        tag = _local(name)
        if self._builder is None:
            self.root, self._unfinished = self.root or tag, 0
            if tag not in self._wanted:
                return
            self._builder = TreeBuilder()
            self._parser.CharacterDataHandler = self._builder.data
            self._start_depth, self._start_line, self._elements = (
                self._depth,
                self._parser.CurrentLineNumber,
                0,
            )
        self._elements += 1
        if self._elements > limits.RECORD_ELEMENTS:
            raise self._refusal(f"a record has more than {limits.RECORD_ELEMENTS:,} elements")
        if attributes and ":" in "".join(attributes):
            attributes = {_local(key): value for key, value in attributes.items() if key[:5] != "xmlns"}
        self._builder.start(tag, attributes)

    def _end(self, name: str) -> None:
        if self._builder is not None:
            element = self._builder.end(_local(name))
            if self._depth == self._start_depth:
                self._found.append(Found(self._start_line, element))
                self._builder = self._parser.CharacterDataHandler = None
        self._depth -= 1
