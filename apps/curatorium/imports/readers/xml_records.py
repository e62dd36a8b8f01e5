"""Streams the LIDO records out of an XML file, bare or inside an OAI-PMH reply."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from curatorium.core.errors import Refused
from curatorium.imports.readers import limits
from curatorium.imports.readers.damaged_text import mended
from curatorium.imports.readers.lido import lido_record
from curatorium.imports.readers.sources import CHOOSE_ENCODING, Reader, Source, in_each
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.readers.values import checked
from curatorium.imports.records import Reading, Record, Rejected
from curatorium.terms.encodings import BAD_BYTES, bad_bytes_in

_START = re.compile(r"<[?!]|<[\w:.-]+(\s[^<>]*)?>\s*<|<[\w:.-]+\s+[\w:]+=")
_DECLARED = re.compile(r"""<\?xml[^>]*encoding=["'](?!utf)([\w-]+)""", re.IGNORECASE)
_WEB_PAGE = re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype\s+)?html\b", re.IGNORECASE)
# OAI-PMH's <request> can echo an API key, so nothing outside these elements is ever kept.
_KEPT = ("lido", "error", "resumptionToken")
_MORE_PAGES = "This is one page of an OAI-PMH harvest, and the server has more."
_DAMAGED_TEXT = "Some characters were damaged by an earlier export. Check the accents."
_OTHER_ROOTS = {
    "OAI-PMH": "an OAI-PMH reply without LIDO. Ask the server for records with metadataPrefix=lido",
    "Workbook": "an XML spreadsheet. Save it as XLSX or CSV",
}
_SAMPLE_RECORDS = 200


def _reading(records: Iterator[Record | Rejected], column_map: ColumnMap, warnings: list[str]) -> Reading:
    first = list(islice(records, _SAMPLE_RECORDS))  # so that a file that is broken early is refused whole
    if column_map:
        raise Refused("it is LIDO, which has no columns to map.")
    return Reading("LIDO XML", chain(first, records), warnings=warnings)


def _read(source: Source, column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    return _reading(_records(source, warnings), column_map, warnings)


def _read_many(sources: Sequence[Source], column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    return _reading(in_each(sources, _records, warnings), column_map, warnings)


READER = Reader((".xml",), lambda source: bool(_START.match(source.opening)), _read, _read_many)


def _records(source: Source, warnings: list[str]) -> Iterator[Record | Rejected]:
    """Raises Refused where the rest of the file cannot be read."""
    if _WEB_PAGE.match(source.opening):
        raise Refused("it holds no object records. It is a web page.")
    elements, count = _Elements(), 0
    for line, element in elements.read(_as_declared(source), warnings):
        if element.tag == "lido":
            count += 1
            yield checked(lido_record(f"line {line}", element))
        elif elements.root == "OAI-PMH" and element.tag == "error":
            code = element.get("code", "")[:60]
            raise Refused(f"it is an OAI-PMH error message ({code}), and holds no object records.")
        elif element.tag == "resumptionToken" and element.text:
            _note(warnings, _MORE_PAGES)
    if not count:
        what = _OTHER_ROOTS.get(elements.root, f"XML (<{elements.root[:60]}>) without LIDO records")
        raise Refused(f"it holds no object records. It is {what}.")


def _note(warnings: list[str], *notes: str) -> None:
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


class _Elements(ContentHandler):
    """Builds the kept elements, without prefixes. iterparse gives no line numbers, and sets no limits."""

    def __init__(self) -> None:
        self.parser = _Parser(forbid_dtd=True, forbid_external=False)
        self.parser.setContentHandler(self)
        self.root = ""
        self.found: list[tuple[int, Element]] = []
        self.builder: TreeBuilder | None = None
        self.depth = self.start_depth = self.start_line = self.elements = self.unfinished = 0

    def read(self, source: Source, warnings: list[str]) -> Iterator[tuple[int, Element]]:
        _note(warnings, *source.encoding_warnings())
        try:
            with source.open() as file:
                block, line = file.read(65536).lstrip(), 1
                while block:
                    if BAD_BYTES in block:
                        line += block.count("\n", 0, block.index(BAD_BYTES))
                        raise Refused(
                            f"line {line} holds {bad_bytes_in(block, source.codec)}. {CHOOSE_ENCODING}."
                        )
                    damage: list[str] = []
                    self.unfinished += len(block)
                    self.parser.feed(mended(block, damage))
                    if damage:
                        _note(warnings, _DAMAGED_TEXT)
                    if self.unfinished > limits.RECORD_CHARACTERS:
                        raise self._refusal(
                            f"a record is longer than {limits.RECORD_CHARACTERS:,} characters"
                        )
                    yield from self.found
                    self.found.clear()
                    block, line = file.read(65536), line + block.count("\n")
            self.parser.close()
        except DefusedXmlException as error:
            cause = "it uses XML entities or a DTD, which are never resolved. Export it without them"
            raise self._refusal(cause) from error
        except SAXParseException as error:
            yield from self.found
            cause = error.getMessage()
            cause = "the file is cut short" if cause in ("no element found", "unclosed token") else cause
            raise Refused(f"line {error.getLineNumber()}: it is not well-formed XML ({cause}).") from error
        yield from self.found

    def _refusal(self, cause: str) -> Refused:
        return Refused(f"line {self.parser.getLineNumber()}: {cause}.")

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self._refusal(f"it is nested more than {limits.NESTING} deep")
        tag = name.rpartition(":")[2]
        if self.builder is None:
            self.root, self.unfinished = self.root or tag, 0
            if tag not in _KEPT:
                return
            self.builder, self.elements = TreeBuilder(), 0
            self.start_depth, self.start_line = self.depth, self.parser.getLineNumber() or 0
        self.elements += 1
        if self.elements > limits.RECORD_ELEMENTS:
            raise self._refusal(f"a record has more than {limits.RECORD_ELEMENTS:,} elements")
        self.builder.start(
            tag, {key.rpartition(":")[2]: text for key, text in attrs.items() if key[:5] != "xmlns"}
        )

    def characters(self, content: str) -> None:
        if self.builder is not None:
            self.builder.data(content)

    def endElement(self, name: str) -> None:
        if self.builder is not None:
            element = self.builder.end(name.rpartition(":")[2])
            if self.depth == self.start_depth:
                self.found.append((self.start_line, element))
                self.builder = None
        self.depth -= 1
