"""Finds the records in XML, bare or inside an OAI-PMH reply: LIDO, EDM, Dublin Core, Adlib or any other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from curatorium.catalog.fields import FIELDS
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, plural
from curatorium.imports.readers import edm
from curatorium.imports.readers.column_names import target_named
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.lido import lido_record
from curatorium.imports.readers.nested import Standard, read_nested
from curatorium.imports.readers.sources import Reader, Source, in_each
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.readers.xml_stream import Elements, as_node, local, note, opening_of
from curatorium.imports.records import Reading, Record, Rejected

_START = re.compile(r"<[?!]|<[\w:.-]+(\s[^<>]*)?>\s*<|<[\w:.-]+\s+[\w:]+=")
_WEB_PAGE = re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype\s+)?html\b", re.IGNORECASE)
_MORE_PAGES = Message(
    "This is one page of an OAI-PMH harvest, and the server has more. Import its address for all."
)
_DELETED = Message(
    "The server lists some records as deleted. They were passed over, and nothing was removed here."
)
_USUAL_RECORDS = ("record", "row", "moduleItem")
_DEEPEST_RECORD = 6


@dataclass
class _LidoRow(SourceRow):
    element: Element = field(default_factory=lambda: Element(""))


def _lido_records(row: SourceRow, warnings: list[str]) -> Iterator[Record]:
    assert isinstance(row, _LidoRow)
    for element in row.element.iter():
        element.tag, element.attrib = local(element.tag), {local(key): text for key, text in element.items()}
    yield lido_record(row.place, row.element)


def _standard_of(row: SourceRow) -> Standard | None:
    return Standard("LIDO", _lido_records) if isinstance(row, _LidoRow) else None


def _read(source: Source, column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    return read_nested("XML", "/", _rows(source, warnings), _standard_of, column_map, warnings)


def _read_many(sources: Sequence[Source], column_map: ColumnMap) -> Reading:
    warnings: list[str] = []
    rows = in_each(sources, _rows, warnings)
    return read_nested(
        plural("%(count)s XML file", "%(count)s XML files", len(sources)),
        "/",
        rows,
        _standard_of,
        column_map,
        warnings,
    )


READER = Reader((".xml", ".rdf"), lambda source: bool(_START.match(source.opening)), _read, _read_many)


def _rows(source: Source, warnings: list[str]) -> Iterator[SourceRow | Rejected]:
    """Raises Refused where the rest of the file cannot be read."""
    if _WEB_PAGE.match(source.opening):
        raise Refused(Message("it holds no object records. It is a web page."))
    root = opening_of(source)
    if local(root.tag) == "Workbook":
        raise Refused(
            Message("it holds no object records. It is an XML spreadsheet. Save it as XLSX or CSV.")
        )
    if local(root.tag) == "OAI-PMH":
        rows = _harvested(source, warnings)
    elif any(local(one.tag) == "lido" for one in root.iter()):
        rows = _each(Elements(lambda path: local(path[-1]) == "lido").read(source, warnings))
    elif local(root.tag) == "RDF" and any(map(edm.is_object, root)):
        rows = edm.rows(Elements(lambda path: len(path) == 2).read(source, warnings))
    else:
        wanted = _path_of_records(root)
        rows = _each(Elements(lambda path: path == wanted).read(source, warnings))
    count, last_place = 0, ""
    for count, row in enumerate(rows, 1):
        # Line numbers don't help where all the records stand on one line.
        row.place, last_place = (
            f"{row.place}, record {count}" if row.place == last_place else row.place,
            row.place,
        )
        yield row
    if not count and _DELETED not in warnings:
        raise Refused(
            Message("it holds no object records. It is XML (<%(tag)s>) without any.", tag=root.tag[:60])
        )


def _each(elements: Iterable[tuple[int, Element]]) -> Iterator[SourceRow]:
    for line, element in elements:
        while len(element) == 1 and len(element[0]) and not element.attrib and local(element.tag) != "lido":
            element = element[0]  # a wrapper says nothing, and would only lengthen every column's name
        if lido := [one for one in element.iter() if local(one.tag) == "lido"]:
            yield from (_LidoRow(f"line {line}", {}, element=one) for one in lido)
        elif local(element.tag) == "RDF" and any(map(edm.is_object, element)):
            yield from edm.rows((line, one) for one in element)
        elif isinstance(node := as_node(element), dict):
            yield SourceRow(f"line {line}", node)


def _harvested(source: Source, warnings: list[str]) -> Iterator[SourceRow]:
    """The reply's <request> can echo an API key, so nothing outside its records is ever kept."""
    if _MORE_PAGES in warnings:  # this is the next one
        warnings.remove(_MORE_PAGES)
    kept = Elements(lambda path: local(path[-1]) in ("record", "lido", "error", "resumptionToken"))
    for line, element in kept.read(source, warnings):
        parts = {local(child.tag): child for child in element}
        header = parts.get("header", Element(""))
        if local(element.tag) == "error":
            code = element.get("code", "")[:60]
            raise Refused(
                Message("it is an OAI-PMH error message (%(code)s), and holds no object records.", code=code)
            )
        if local(element.tag) == "resumptionToken":
            note(warnings, *[_MORE_PAGES] * bool((element.text or "").strip()))
        elif header.get("status") == "deleted":
            note(warnings, _DELETED)
        else:
            for row in _each((line, one) for one in parts.get("metadata", [element])):
                row.source = {"header": as_node(header), **row.source} if len(header) else row.source
                yield row


def _path_of_records(root: Element) -> list[str]:
    """That of the shallowest repeated element that holds most of the file, or else the root's."""
    level: dict[tuple[str, ...], list[Element]] = {(root.tag,): [root]}
    size = sum(1 for _ in root.iter())
    for _ in range(_DEEPEST_RECORD):
        inner: dict[tuple[str, ...], list[Element]] = defaultdict(list)
        for path, elements in level.items():
            for child in (child for one in elements for child in one if _has_parts(child)):
                inner[*path, child.tag].append(child)
        for path, elements in inner.items():
            if local(path[-1]) in _USUAL_RECORDS:
                return list(path)
            inside = {id(one) for element in elements for one in element.iter()}
            is_most = len(inside) * 2 > size and target_named(local(path[-1])) not in (*FIELDS, "image")
            outside = (one for one in root.iter() if id(one) not in inside)
            if is_most and elements[1:] and _targets_in(elements[0].iter()) >= max(_targets_in(outside), 1):
                return list(path)
        level = inner
    return [root.tag]


def _has_parts(element: Element) -> bool:
    return len(element) > 0 or (len(element.attrib) > 1 and not (element.text or "").strip())


def _targets_in(elements: Iterable[Element]) -> int:
    names = (name for one in elements for name in (one.tag, one.get("name", ""), *one.attrib))
    return len(set(map(target_named, names)) - {""})
