"""Streams the elements of an XML file, within limits, and with no entity or DTD ever resolved."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.readers import limits
from curatorium.imports.readers.columns import TEXT
from curatorium.imports.readers.damaged_text import mended
from curatorium.imports.readers.sources import Source, bad_bytes_in
from curatorium.terms.encodings import BAD_BYTES

_DECLARED = re.compile(r"""<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)
_DAMAGED_TEXT = Message("Some characters were damaged by an earlier export. Check the accents.")
_PARSER_SAYS = (
    Message("mismatched tag"),
    Message("not well-formed (invalid token)"),
    Message("undefined entity"),
    Message("duplicate attribute"),
    Message("junk after document element"),
)
_OPENING_ELEMENTS = 20_000
_INLINE = frozenset(("i", "b", "em", "strong", "br", "p", "span", "sup", "sub", "a"))


def local(name: str) -> str:
    """Without its prefix."""
    return name.rpartition(":")[2]


def as_node(element: Element) -> Any:
    """An element as JSON would hold it: a text, or its children and "@" attributes by name."""
    text = (element.text or "").strip()
    if not len(element) and not element.attrib:
        return text
    node: dict[str, Any] = {f"@{key}": value for key, value in element.items()}
    if (
        len(element)
        and all(child.tag in _INLINE for child in element)
        and (text or (element[0].tail or "").strip())
    ):
        return node | {TEXT: "".join(element.itertext()).strip()}
    for child in element:
        if child.tag not in node:
            node[child.tag] = as_node(child)
        elif isinstance(earlier := node[child.tag], list):
            earlier.append(as_node(child))
        else:
            node[child.tag] = [earlier, as_node(child)]
    return node | {TEXT: text} if text else node


def opening_of(source: Source) -> Element:
    """The root element, with as much inside it as shows the file's shape."""
    reader = _Opening(lambda path: True)
    with suppress(_Enough):
        for _ in reader.read(source, []):
            pass
    return reader.first


def note(warnings: list[str], *notes: str) -> None:
    warnings.extend(note for note in notes if note not in warnings)


def _as_declared(source: Source) -> Source:
    """Re-saving changes the bytes but not the declaration, so it only settles which code page this is."""
    declared = _DECLARED.match(source.opening)
    if declared and not source.encoding and not source.codec.startswith("utf"):
        is_western = declared[1].lower() in ("iso-8859-1", "latin1", "us-ascii")  # as browsers take these
        with suppress(Refused):
            if (stated := replace(source, encoding="cp1252" if is_western else declared[1])).opening:
                return stated
    return source


class _Parser(DefusedExpatParser):
    """Passes a DOCTYPE that only names its DTD, as many exports have. That is never read."""

    def defused_start_doctype_decl(
        self, name: str, sysid: Any, pubid: Any, has_internal_subset: bool
    ) -> None:
        if has_internal_subset:
            raise DefusedXmlException

    def skipped_entity_handler(self, name: str, is_pe: bool) -> None:
        raise DefusedXmlException


class Elements(ContentHandler):
    """Builds the elements whose paths are wanted. iterparse gives no line numbers, and sets no limits."""

    def __init__(self, is_wanted: Callable[[list[str]], bool]) -> None:
        self.is_wanted = is_wanted
        self.parser = _Parser(forbid_dtd=True, forbid_external=False)
        self.parser.setContentHandler(self)
        self.path: list[str] = []
        self.first = Element("")
        self.found: list[tuple[int, Element]] = []
        self.builder: TreeBuilder | None = None
        self.start_depth = self.start_line = self.elements = self.unfinished = 0

    def read(self, source: Source, warnings: list[str]) -> Iterator[tuple[int, Element]]:
        source = _as_declared(source)
        note(warnings, *source.encoding_warnings())
        try:
            with source.open() as file:
                block, line = file.read(65536).lstrip(), 1
                while block:
                    if BAD_BYTES in block:
                        line += block.count("\n", 0, block.index(BAD_BYTES))
                        raise Refused(
                            Message(
                                "line %(line)s holds %(fault)s.",
                                line=str(line),
                                fault=bad_bytes_in(block, source.codec),
                            )
                        )
                    damage: list[str] = []
                    self.unfinished += len(block)
                    self.parser.feed(mended(block, damage))
                    if damage:
                        note(warnings, _DAMAGED_TEXT)
                    if self.unfinished > limits.RECORD_CHARACTERS:
                        raise self._refusal(
                            Message(
                                "a record is longer than %(most)s characters", most=limits.RECORD_CHARACTERS
                            )
                        )
                    yield from self.found
                    self.found.clear()
                    block, line = file.read(65536), line + block.count("\n")
            self.parser.close()
        except DefusedXmlException as error:
            cause: str = Message(
                "it uses XML entities or a DTD, which are never resolved. Export it without them"
            )
            raise self._refusal(cause) from error
        except SAXParseException as error:
            yield from self.found
            cause = error.getMessage()
            cause = (
                Message("the file is cut short") if cause in ("no element found", "unclosed token") else cause
            )
            cause = next((known for known in _PARSER_SAYS if known == cause), cause)
            raise Refused(
                Message(
                    "line %(line)s: it is not well-formed XML (%(cause)s).",
                    line=str(error.getLineNumber()),
                    cause=cause,
                )
            ) from error
        yield from self.found

    def _refusal(self, cause: str) -> Refused:
        return Refused(
            Message("line %(line)s: %(cause)s.", line=str(self.parser.getLineNumber()), cause=cause)
        )

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self.path.append(name)
        if len(self.path) > limits.NESTING:
            raise self._refusal(Message("it is nested more than %(most)s deep", most=limits.NESTING))
        if self.builder is None:
            self.unfinished = 0
            if not self.is_wanted(self.path):
                return
            self.builder, self.elements = TreeBuilder(), 0
            self.start_depth, self.start_line = len(self.path), self.parser.getLineNumber() or 0
        self.elements += 1
        if self.elements > limits.RECORD_ELEMENTS:
            raise self._refusal(
                Message("a record has more than %(most)s elements", most=limits.RECORD_ELEMENTS)
            )
        element = self.builder.start(name, {key: text for key, text in attrs.items() if key[:5] != "xmlns"})
        if self.elements == 1:
            self.first = element

    def characters(self, content: str) -> None:
        if self.builder is not None:
            self.builder.data(content)

    def endElement(self, name: str) -> None:
        if self.builder is not None:
            element = self.builder.end(name)
            if len(self.path) == self.start_depth:
                self.found.append((self.start_line, element))
                self.builder = None
        self.path.pop()


class _Enough(Exception):
    pass


class _Opening(Elements):
    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        super().startElement(name, attrs)
        if self.elements > _OPENING_ELEMENTS or self.unfinished > limits.RECORD_CHARACTERS // 4:
            raise _Enough
