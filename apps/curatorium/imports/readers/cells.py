"""Reads the values in one column of a row or a JSON object."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from itertools import zip_longest
from typing import Any

from curatorium.catalog.fields import FIELDS, STYLE, FieldKind, field_kind
from curatorium.catalog.term_lists import BETWEEN_VALUES, is_list
from curatorium.core.translation import Message
from curatorium.imports.readers.column_names import column_key
from curatorium.imports.readers.columns import LINK, TEXT, TEXT_KEYS, SourceRow, texts_at
from curatorium.imports.readers.damaged_text import mended
from curatorium.imports.readers.guessing import DATING, YEARS
from curatorium.imports.readers.makers import without_biography
from curatorium.imports.readers.samples import Sample, is_uri
from curatorium.imports.readers.targets import CellRule, Layout, authorities
from curatorium.imports.readers.values import decoded, plain_text

SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")

_BLANK = " \t\r\n\v\f\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
# Adlib, Omeka and FileMaker have separators of their own. "Ke$ha" and "US$40" are one value.
_OWN_SEPARATOR = re.compile(r"\^\^|\x1d|(?<=[^\s$]{2})\$(?=[^\s\d$][^$\n]{2})")
_ANY_SEPARATOR = re.compile(rf"\s*(?:\|\||{_OWN_SEPARATOR.pattern}|{BETWEEN_VALUES})\s*")
_WRITTEN_LIST = re.compile(r"""\[\s*(?:(?:u?["'{].*["'}]|None|null)\s*,?\s*)?\]""", re.DOTALL)
_MILLISECONDS = re.compile(r"/Date\((-?\d{1,15})(?:[-+]\d{4})?\)/")  # as .NET writes a day
_NEEDS_WORK = re.compile("[;|；\n\xa0#=&<$^\x1d[]")
_FILE_NEEDS_WORK = re.compile("[;|,\n#=$^\x1d[]")
_BETWEEN_FILES = (
    r"[|\n]|;\s|[;,]\s*(?=https?://)|(?i:(?<=\.jpg)|(?<=\.png)|(?<=\.tif)|(?<=\.jpeg|\.tiff|\.webp))\s*[;,]"
)
# Commas never split: they are inside places and inverted names.
_SPLIT_BY_DEFAULT = {
    **dict.fromkeys((STYLE.name, "creator_qualifier", "creator_suffix", "creator_role"), BETWEEN_VALUES),
    **dict.fromkeys(("origin_parts", "origin_qualifier"), r"\|"),
    "creator_forename": BETWEEN_VALUES,
    "knowledge_labels": r"[;|\n]",
    "image": _BETWEEN_FILES,
}
_SPLIT_BY_KIND = {
    **dict.fromkeys((FieldKind.NAME, FieldKind.CULTURE, FieldKind.PLACE), BETWEEN_VALUES),
    FieldKind.TEXT: r"\|",
}
_AS_WRITTEN = ("id", "accession_number", "image", "source_url")
_IMAGE_KEYS = (TEXT, "path", "file", "url", "src", "filename", "name", LINK)
_ENDS_A_NAME = re.compile(r"(Jr|Sr|Inc|Ltd|Co|Corp|LLC|GmbH|AG|S\.p\.A|S\.A|I{2,3}|IV)\.?")


CellReader = Callable[[SourceRow], list[str]]


def _usual_split(target: str) -> str:
    if not (kind := field_kind(target)):
        return r"[;|]" if target in authorities().values() else _SPLIT_BY_DEFAULT.get(target, "")
    if is_list(target):
        return BETWEEN_VALUES
    return _SPLIT_BY_KIND.get(kind) or _SPLIT_BY_DEFAULT.get(target, "")


def _is_seldom_split(target: str) -> bool:
    """These are split only on a separator that the file has for its own."""
    if kind := field_kind(target):
        return kind is FieldKind.DATE or (kind is FieldKind.TERM and not FIELDS[target].own)
    return target in ("date", "year_begin", "year_end", "object_type")


def is_split(target: str) -> bool:
    return bool(_usual_split(target)) or _is_seldom_split(target)


def own_separator(cells: Iterable[str]) -> str:
    """The file's, if it has one besides semicolons and bars."""
    text = "\n".join(cells)
    marks = Counter(_OWN_SEPARATOR.findall(text))
    if set(re.findall(r"\|+", text)) == {"||"}:  # as DSpace writes. Beside single bars, it is an empty slot.
        marks["||"] = text.count("||")
    return max(marks, key=marks.__getitem__, default="")


def separator_in(cells: Iterable[str], target: str, own: str) -> str:
    """What stands between a column's values, as it is written: "[]" for a list, and "" if nothing may."""
    marks = Counter[str]()
    for cell in cells:
        if _WRITTEN_LIST.fullmatch(cell):
            return "[]"
        found = _ANY_SEPARATOR.findall(plain_text(cell))
        marks.update(mark if own == "||" else mark.replace("||", "|") for mark in found)
    usual = _usual_split(target) or "(?!)"
    splitting = (mark for mark, _ in marks.most_common() if mark.strip() == own or re.search(usual, mark))
    return next(
        splitting, own or ("" if _is_seldom_split(target) else "; " if usual == BETWEEN_VALUES else "|")
    )


def _splitter(target: str, rule: CellRule, own: str) -> Callable[[str], list[str]] | None:
    if rule.split or not is_split(target):
        return None if rule.split in ("", "never") else re.compile(rule.split).split
    is_title = field_kind(target) is FieldKind.TEXT  # which may hold a price
    marks = [re.escape(own)] if own and not is_title else []
    marks += [_OWN_SEPARATOR.pattern] if own or not is_title else []
    marks += filter(None, [_usual_split(target)])
    return re.compile("|".join(marks)).split


def written_list(cell: str) -> Any:
    """A list as JSON or Python writes it, or None."""
    if cell[:1] == "[" and len(cell) < 100_000 and _WRITTEN_LIST.fullmatch(cell):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return mended(parse(cell), [])
    return None


def cell_reader(name: str, target: str, layout: Layout, sample: Sample, own: str = "") -> CellReader:
    """A function that gives a column's values. Empty slots stay, so that parallel lists line up.

    `own` is the file's own separator.
    """
    columns = sample.columns
    # 0 is a year, or an id.
    blanks = frozenset() if target == "id" else sample.blanks - {"0"} if target in YEARS else sample.blanks
    rule = layout.cells.get(column_key(target + name)) or layout.cells.get(column_key(name), CellRule())
    path, keys = columns[name].path, _IMAGE_KEYS if target == "image" else TEXT_KEYS
    key = "" if path[1:] else name
    wanted = layout.labels.get(target) if path[-1] == "content" else None
    counter, substitute = (
        next((one for one in columns if other and column_key(one) == column_key(other)), "")
        for other in (rule.counted_by, rule.otherwise)
    )
    split = None if rule.counted_by and not counter else _splitter(target, rule, own)
    read_substitute = cell_reader(substitute, target, layout, sample) if substitute else None
    has_rule = rule != CellRule()
    has_html = not (target in _AS_WRITTEN or target in authorities().values() or layout.verbatim)
    needs_work = (_FILE_NEEDS_WORK if target == "image" else _NEEDS_WORK).search
    names_things = target in (*FIELDS, "date") and not layout.verbatim
    decode = (lambda text: plain_text(decoded(text))) if layout.name else decoded  # museums' APIs give HTML
    counts_time = target in DATING and sample.share(name, _MILLISECONDS.fullmatch) > 0

    def read(row: SourceRow) -> list[str]:
        cell = row.source.get(key)
        if not isinstance(cell, str):
            texts, in_list = texts_at(row.source, path, keys)
        elif cell in blanks or not (cell or read_substitute):
            return [""]
        elif split and (written := written_list(cell)) is not None:
            texts, in_list = texts_at(written, (), keys)
        else:
            # ="007" is how exporters stop a spreadsheet from retyping a text.
            is_guarded = cell[:2] == '="' and cell.find('"', 2) == len(cell) - 1
            texts, in_list = [cell[2:-1] if is_guarded else cell], False
        if wanted:
            labels = texts_at(row.source, [*path[:-1], "type" if target == "image" else "label"])[0]
            pairs = zip(texts, labels, strict=False)
            texts = [text if re.search(wanted, label.lower()) else "" for text, label in pairs]
        if names_things and isinstance(cell, dict | list):  # Dublin Core mixes names and their URIs
            texts = [text for text in texts if not is_uri(text.strip())] or [""]
        if counts_time and texts and (count := _MILLISECONDS.fullmatch(texts[0])):
            with suppress(OverflowError):
                texts = [str(date(1970, 1, 1) + timedelta(days=round(int(count[1]) / 86_400_000)))]
        if has_html:  # before splitting, since an entity ends in a semicolon
            texts = [decode(text) if "&" in text or "<" in text else text for text in texts]
        if rule.remove:
            texts = [re.sub(rule.remove, "", text) for text in texts]
        if split and texts and not in_list:  # a list has already said where its values end
            texts = split(texts[0])
        texts = [text.strip(_BLANK) for text in texts]
        if target != "image":  # a file's name has to match exactly
            texts = [text.replace("\xa0", " ") for text in texts]
        if texts and texts[0][:1] == "#" and target != "id" and SPREADSHEET_ERROR.fullmatch(texts[0]):
            row.warnings.append(
                Message(
                    "“%(name)s” holds the spreadsheet error %(error)s, which was left out.",
                    name=name,
                    error=texts[0],
                )
            )
            return [""]
        if counter:
            texts = _rejoined(texts, str(row.source.get(counter)).count(",") + 1, in_list, row)
        if has_rule:
            texts = [_by_rule(text, rule, row) for text in texts]
        if read_substitute:
            texts = [its or other for its, other in zip_longest(texts, read_substitute(row), fillvalue="")]
        return texts

    def read_plain(row: SourceRow) -> list[str]:
        """The same result, sooner, for the usual cell that needs nothing done to it."""
        cell = row.source.get(key)
        if isinstance(cell, str) and not (cell and needs_work(cell)):
            return ["" if cell in blanks else cell.strip(_BLANK)]
        return read(row)

    return read if has_rule or wanted or counts_time or not key else read_plain


def _by_rule(text: str, rule: CellRule, row: SourceRow) -> str:
    if rule.extract:
        text = "".join(re.findall(rule.extract, text)[:1])
    if rule.biography:
        text = without_biography(text)
    text = rule.rename.get(text.lower(), text)
    if rule.damaged and re.fullmatch(rule.damaged, text):
        row.warnings.append(
            Message(
                "“%(text)s” seems to have been changed by a spreadsheet. Check it at the source.", text=text
            )
        )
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
    row.warnings.append(
        Message(
            "It is unclear where each name ends in “%(text)s”, so they were kept together.", text=whole[:80]
        )
    )
    return [whole]
