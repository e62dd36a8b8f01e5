"""Builds records from rows or JSON objects, by a mapping of targets to columns."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from curatorium.ingest.readers.targets import CellRule, ColumnMap, choose_mapping, column_key, recognise
from curatorium.ingest.readers.values import checked, dated, distinct, is_url, maker
from curatorium.ingest.records import ImageRef, Reading, Record, Rejected, Value

Source = dict[str, Any]

_OUTSIDE_BRACKETS = r"[;|](?![^()\[\]]{0,200}[)\]])"
_BETWEEN_FILES = (
    r"[|\n]|;\s|[;,]\s*(?=https?://)|(?i:(?<=\.jpg)|(?<=\.png)|(?<=\.tif)|(?<=\.jpeg|\.tiff|\.webp))\s*[;,]"
)
# Titles and dates stay whole. Commas never split: they are inside places and inverted names.
_SPLIT_BY_DEFAULT = {
    **dict.fromkeys(("creator", "creator_qualifier", "creator_suffix", "creator_role"), _OUTSIDE_BRACKETS),
    **dict.fromkeys(("culture", "origin"), _OUTSIDE_BRACKETS),
    **dict.fromkeys(("origin_parts", "origin_qualifier"), r"\|"),
    "creator_authority": r"[;|]",
    "knowledge_labels": r"[;|\n]",
    "image": _BETWEEN_FILES,
}
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)")
_PLAIN_ORIGIN = {"made in", "from", "object place", "country of origin", "geography", "place", "place made"}


@dataclass
class Row:
    place: str
    source: Source
    warnings: list[str] = field(default_factory=list)


def read_rows(
    form: str,
    columns: list[str],
    rows: Iterable[Row | Rejected],
    column_map: ColumnMap,
    warnings: list[str],
) -> Reading:
    layout = recognise(columns)
    mapping = choose_mapping(columns, layout, column_map)
    readers = {
        target: [_cell_reader(name, target, layout.cells.get(column_key(name), CellRule())) for name in names]
        for target, names in mapping.items()
    }

    def records() -> Iterator[Record | Rejected]:
        for row in rows:
            if isinstance(row, Rejected):
                yield row
                continue
            cells = {target: [read(row.source) for read in each] for target, each in readers.items()}
            for target in layout.first_of:
                if target in cells:
                    slots = zip_longest(*cells[target], fillvalue="")
                    cells[target] = [[next(filter(None, slot), "") for slot in slots]]
            yield _record(row, cells)

    return Reading(f"{form}, {layout.name}" if layout.name else form, records(), columns, mapping, warnings)


def _cell_reader(column: str, target: str, rule: CellRule) -> Callable[[Source], list[str]]:
    """A function that gives a column's values. Empty slots stay, so that parallel lists line up."""
    pattern = rule.split or _SPLIT_BY_DEFAULT.get(target)
    split = re.compile(pattern).split if pattern else None
    path = column.split(".")

    def read(source: Source) -> list[str]:
        cell = source.get(column)
        if isinstance(cell, str):
            texts, listed = [cell], False
        else:
            texts, listed = _texts_at(source, [column] if column in source else path)
        if rule.remove:
            texts = [re.sub(rule.remove, "", text) for text in texts]
        if split and not listed:  # a JSON list has already said where its values end
            texts = split(texts[0])
        texts = [text.strip() for text in texts]
        if rule.rename:
            texts = [rule.rename.get(text.lower(), text) for text in texts]
        if rule.template:
            texts = [text and rule.template.replace("{}", text) for text in texts]
        return texts

    return read


def _texts_at(node: Any, path: list[str]) -> tuple[list[str], bool]:
    """The texts at a dotted path, and whether a list lay on the way."""
    if isinstance(node, list):
        return [text for item in node for text in _texts_at(item, path)[0]], True
    if isinstance(node, dict):
        for length in range(1, len(path) + 1):  # a key may itself hold dots
            if (key := ".".join(path[:length])) in node:
                return _texts_at(node[key], path[length:])
        label = None if path else next((key for key in LABEL_KEYS if key in node), None)
        return _texts_at(node[label], []) if label else ([""], False)
    return ["" if node is None or path else str(node)], False


# Where a JSON object stands in place of a text, these keys hold the text.
LABEL_KEYS = ("wording", "name", "value", "text", "label", "title", "@value", "qualifier", "path", "url")


def _record(row: Row, cells: dict[str, list[list[str]]]) -> Record | Rejected:
    texts = {
        target: [text for column in columns for text in column if text] for target, columns in cells.items()
    }
    first = {target: found[0] for target, found in texts.items() if found}
    external_id = first.get("id", "")
    if len(texts["id"]) > 1:
        return Rejected(row.place, "It has more than one id.", row.source)
    if _ROUNDED_ID.fullmatch(external_id) or _SPREADSHEET_ERROR.fullmatch(external_id):
        reason = (
            f"A spreadsheet has turned its id into {external_id}. Format the column as text and export again."
        )
        return Rejected(row.place, reason, row.source)

    fields = {name: distinct(map(Value, texts[name])) for name in ("title", "culture") if name in texts}
    if "creator" in cells:
        fields["creator"] = _makers(cells, row.warnings)
    if "origin" in cells or "origin_parts" in cells:
        fields["origin"] = _origins(cells)
    if not cells.keys().isdisjoint(("date", "period", "year_begin", "year_end")):
        fields["period"] = _periods(texts, first, row.warnings)
    credit, licence = first.get("image_credit", ""), first.get("image_licence", "")
    url = first.get("source_url", "")
    return checked(
        Record(
            row.place,
            external_id,
            fields,
            [ImageRef(location, credit, licence) for location in dict.fromkeys(texts.get("image", ()))],
            accession_number=first.get("accession_number", ""),
            object_type=first.get("object_type", ""),
            credit_line=first.get("credit_line", ""),
            rights=first.get("rights", ""),
            source_url=url if is_url(url) else "",
            knowledge_labels=texts.get("knowledge_labels", []),
            raw=row.source,
            warnings=row.warnings,
        )
    )


def _slots(cells: dict[str, list[list[str]]], target: str) -> list[str]:
    return [text for column in cells.get(target, ()) for text in column]


def _makers(cells: dict[str, list[list[str]]], warnings: list[str]) -> list[Value]:
    names = _slots(cells, "creator")
    details = [_slots(cells, f"creator_{part}") for part in ("qualifier", "suffix", "role", "authority")]
    if any(any(detail) and len(detail) != len(names) for detail in details[:3]) and any(names):
        warnings.append(
            "The makers and their roles or qualifiers differ in number, and were paired in order."
        )
    return distinct(maker(*slot) for slot in zip_longest(names, *details, fillvalue=""))


def _origins(cells: dict[str, list[list[str]]]) -> list[Value]:
    places = _slots(cells, "origin")
    if not any(places):
        columns = [parts for parts in cells.get("origin_parts", ()) if any(parts)]
        count = max(map(len, columns), default=0)
        # A part that is given once, such as the country, belongs to each of the places.
        slots = zip_longest(*(parts * count if len(parts) == 1 else parts for parts in columns), fillvalue="")
        places = [", ".join(dict.fromkeys(filter(None, slot))) for slot in slots]
    values = []
    for place, words in zip_longest(places, _slots(cells, "origin_qualifier"), fillvalue=""):
        if place and words and words.lower() not in _PLAIN_ORIGIN:
            values.append(Value(f"{words} {place}", qualifier=words))
        else:
            values.append(Value(place, role=words))
    return distinct(values)


def _periods(texts: dict[str, list[str]], first: dict[str, str], warnings: list[str]) -> list[Value]:
    dates, periods = texts.get("date", []), texts.get("period", [])
    if "date" not in texts and periods and re.search(r"\d", periods[0]):
        dates, periods = periods[:1], periods[1:]  # the table keeps its date text under "period"
    date = dated(dates[0] if dates else "", first.get("year_begin", ""), first.get("year_end", ""), warnings)
    return distinct([date, *map(Value, dates[1:] + periods)])
