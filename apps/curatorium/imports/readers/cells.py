"""Reads the values in one column of a row or a JSON object."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from curatorium.catalog.fields import (
    STYLE,
    FieldKind,
    fields_of,
)
from curatorium.imports.readers.makers import without_biography
from curatorium.imports.readers.targets import CellRule, Layout, column_key
from curatorium.imports.readers.values import plain_text

SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")

_BLANK = " \t\r\n\v\f\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
_BETWEEN_VALUES = r"[;|；](?<!&amp;)(?<!&lt;)(?<!&gt;)(?<!&#39;)(?<!&quot;)(?![^()\[\]]{0,200}[)\]])"
_NEEDS_WORK = re.compile("[;|；\n\xa0#=]")
_FILE_NEEDS_WORK = re.compile("[;|,\n#=]")
_BETWEEN_FILES = (
    r"[|\n]|;\s|[;,]\s*(?=https?://)|(?i:(?<=\.jpg)|(?<=\.png)|(?<=\.tif)|(?<=\.jpeg|\.tiff|\.webp))\s*[;,]"
)
# Titles, dates and media stay whole. Commas never split: they are inside places and inverted names.
_SPLIT_BY_DEFAULT = {
    **dict.fromkeys(fields_of(FieldKind.NAME, FieldKind.CULTURE, FieldKind.PLACE), _BETWEEN_VALUES),
    **dict.fromkeys((STYLE.name, "creator_qualifier", "creator_suffix", "creator_role"), _BETWEEN_VALUES),
    **dict.fromkeys(("origin_parts", "origin_qualifier"), r"\|"),
    "creator_authority": r"[;|]",
    "knowledge_labels": r"[;|\n]",
    "image": _BETWEEN_FILES,
}
# Where a JSON object stands in place of a text, these keys hold the text.
_TEXT_KEYS = (
    "wording",
    "name",
    "value",
    "text",
    "display",
    "label",
    "title",
    "@value",
    "content",
    "qualifier",
)
_IMAGE_KEYS = ("path", "file", "url", "src", "filename", "name")
_LANGUAGE_TAG = re.compile(r"(?!id$)[a-z]{2}(-\w+)*|none")
_ENDS_A_NAME = re.compile(r"(Jr|Sr|Inc|Ltd|Co|Corp|LLC|GmbH|AG|S\.p\.A|S\.A|I{2,3}|IV)\.?")


@dataclass
class SourceRow:
    place: str
    source: dict[str, Any]
    warnings: list[str] = field(default_factory=list)
    envelope: dict[str, Any] = field(default_factory=dict)  # the rest of the API reply that held it
    retyped: dict[str, str] = field(default_factory=dict)  # workbook columns holding a "date" or a "decimal"


CellReader = Callable[[SourceRow], list[str]]


def cell_reader(column: str, target: str, layout: Layout, columns: list[str]) -> CellReader:
    """A function that gives a column's values. Empty slots stay, so that parallel lists line up."""
    rule = layout.cells.get(column_key(target + column)) or layout.cells.get(column_key(column), CellRule())
    pattern = rule.split or _SPLIT_BY_DEFAULT.get(target)
    split = re.compile(pattern).split if pattern and pattern != "never" else None
    path, keys = column.split("."), _IMAGE_KEYS if target == "image" else _TEXT_KEYS
    wanted = layout.labels.get(target) if path[-1] == "content" else None
    counter, substitute = (
        next((name for name in columns if other and column_key(name) == column_key(other)), "")
        for other in (rule.counted_by, rule.otherwise)
    )
    split = None if rule.counted_by and not counter else split
    read_substitute = cell_reader(substitute, target, layout, columns) if substitute else None
    has_rule = rule != CellRule()
    needs_work = (_FILE_NEEDS_WORK if target == "image" else _NEEDS_WORK).search

    def read(row: SourceRow) -> list[str]:
        cell = row.source.get(column)
        if isinstance(cell, str):
            if not cell and not read_substitute:
                return [""]
            # ="007" is how exporters stop a spreadsheet from retyping a text.
            is_guarded = cell[:2] == '="' and cell.find('"', 2) == len(cell) - 1
            texts, in_list = [cell[2:-1] if is_guarded else cell], False
        else:
            texts, in_list = texts_at(row.source, [column] if column in row.source else path, keys)
        if wanted:
            labels = texts_at(row.source, [*path[:-1], "type" if target == "image" else "label"])[0]
            pairs = zip(texts, labels, strict=False)
            texts = [text if re.search(wanted, label.lower()) else "" for text, label in pairs]
        if rule.html:
            texts = [plain_text(text) for text in texts]
        if rule.remove:
            texts = [re.sub(rule.remove, "", text) for text in texts]
        if split and not in_list:  # a JSON list has already said where its values end
            texts = split(texts[0])
        texts = [text.strip(_BLANK) for text in texts]
        if target != "image":  # a file's name has to match exactly
            texts = [text.replace("\xa0", " ") for text in texts]
        if texts and texts[0][:1] == "#" and target != "id" and SPREADSHEET_ERROR.fullmatch(texts[0]):
            row.warnings.append(f"“{column}” holds the spreadsheet error {texts[0]}, which was left out.")
            return [""]
        if counter:
            texts = _rejoined(texts, str(row.source.get(counter)).count(",") + 1, in_list, row)
        if has_rule:
            texts = [_by_rule(text, rule, row) for text in texts]
        if read_substitute:
            texts = [own or other for own, other in zip_longest(texts, read_substitute(row), fillvalue="")]
        return texts

    def read_plain(row: SourceRow) -> list[str]:
        """The same result, sooner, for the usual cell that needs nothing done to it."""
        cell = row.source.get(column)
        if isinstance(cell, str) and not (cell and needs_work(cell)):
            return [cell.strip(_BLANK)]
        return read(row)

    return read if has_rule or wanted else read_plain


def _by_rule(text: str, rule: CellRule, row: SourceRow) -> str:
    if rule.extract:
        text = "".join(re.findall(rule.extract, text)[:1])
    if rule.biography:
        text = without_biography(text)
    text = rule.rename.get(text.lower(), text)
    if rule.damaged and re.fullmatch(rule.damaged, text):
        row.warnings.append(f"“{text}” seems to have been changed by a spreadsheet. Check it at the source.")
    if not (rule.template and text):
        return text
    base = rule.base and ("".join(texts_at(row.envelope, rule.base[0].split("."))[0][:1]) or rule.base[1])
    return rule.template.replace("{base}", str(base).rstrip("/")).replace("{}", text)


def _rejoined(pieces: list[str], count: int, in_list: bool, row: SourceRow) -> list[str]:
    """Puts "Morphosis, Santa Monica, CA" back together, given how many names the cell holds."""
    if in_list:
        return pieces

    def belongs_to_previous(at: int) -> tuple[bool, ...]:
        piece, previous = pieces[at], pieces[at - 1]
        is_ending = bool(_ENDS_A_NAME.fullmatch(piece))
        return is_ending, " " not in piece, " " not in previous, "," in previous, " and " in piece

    whole = ", ".join(pieces)
    while count < len(pieces) <= count + 20:
        at = max(range(1, len(pieces)), key=belongs_to_previous)
        if count > 1 and not any(belongs_to_previous(at)):
            break
        pieces[at - 1 : at + 1] = [f"{pieces[at - 1]}, {pieces[at]}"]
    if len(pieces) <= count:
        return pieces
    row.warnings.append(f"It is unclear where each name ends in “{whole[:80]}”, so they were kept together.")
    return [whole]


def texts_at(node: Any, path: list[str], keys: tuple[str, ...] = _TEXT_KEYS) -> tuple[list[str], bool]:
    """The texts at a dotted path, and whether a list lay on the way."""
    if isinstance(node, list):
        return [text for item in node for text in texts_at(item, path, keys)[0]], True
    if isinstance(node, float) and node.is_integer():  # data frames write 12 as 12.0
        node = int(node)
    if not isinstance(node, dict):
        return ["" if node is None or path else str(node)], False
    for length in range(1, len(path) + 1):  # a key may itself hold dots
        if (key := ".".join(path[:length])) in node:
            return texts_at(node[key], path[length:], keys)
    if path:
        return [""], False
    if label := next((key for key in keys if node.get(key) is not None), None):
        return texts_at(node[label], [], keys)
    if node and all(map(_LANGUAGE_TAG.fullmatch, node)):
        return texts_at(list(node.values()), [], keys)
    return [""], False
