"""Rows and their columns. A nested record has a column for each path in it, such as `creator[].full_name`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from curatorium.catalog.fields import CREATOR, TITLE
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.readers import limits
from curatorium.imports.readers.column_names import target_named, words_in

TEXT = "#text"  # of an XML element that also has attributes or children
LINK = "@rdf:resource"
# Where an object stands in place of a text, these keys hold the text.
TEXT_KEYS = (
    *(TEXT, "wording", "name", "value", "text", "display", "label", "title", "@value", "content"),
    *("qualifier", "display_title", "o:label", LINK),
)
_LANGUAGE_TAG = re.compile(r"(?!id$)[a-z]{2}(-\w+)*|none")
_LABEL = re.compile(r"[^\[\]\n]{0,30}[^\W\d_][^\[\]\n]{0,30}")
_MOST_LABELS = 200  # of one list


@dataclass
class SourceRow:
    place: str
    source: dict[str, Any]
    warnings: list[str] = field(default_factory=list)
    envelope: dict[str, Any] = field(default_factory=dict)  # the rest of the API reply that held it
    retyped: dict[str, str] = field(default_factory=dict)  # workbook columns holding a "date" or a "decimal"


class Labelled(NamedTuple):
    """A step in a path that keeps those items of a list which have this label: `places[Made in].name`."""

    key: str
    label: str


Path = tuple[str | Labelled, ...]


@dataclass(eq=False)
class Column:
    name: str
    path: Path
    holds_text: bool = True  # and not only other columns
    outer: "Column | None" = None
    inner: dict[str | Labelled, "Column"] = field(default_factory=dict)

    @property
    def wording(self) -> str:
        """Its name, with dots between the steps whatever the format."""
        return ".".join(step if isinstance(step, str) else step.label for step in self.path)

    @property
    def keys(self) -> Path:
        """Its path through all the items, whatever their labels."""
        return tuple(step for step in self.path if isinstance(step, str))

    @property
    def annotates(self) -> bool:
        """Whether it is an XML attribute of a text, such as its language or its kind."""
        return bool(
            self.outer and self.outer.holds_text and self.outer.path and str(self.path[-1])[:1] == "@"
        )

    def texts(self, source: dict[str, Any]) -> list[str]:
        return [text.strip() for text in texts_at(source, self.path)[0] if text.strip()]


def flat_columns(names: Iterable[str]) -> dict[str, Column]:
    return {name: Column(name, (name,)) for name in names}


def unused(columns: Mapping[str, Column], names: Sequence[str]) -> list[str]:
    """Those neither named nor part of what is. A list's items count by label, if any was picked so."""
    used = [columns[name] for name in names]
    by_label = {column.keys for column in used if column.keys != column.path}

    def is_unused(column: Column) -> bool:
        if column.keys in by_label:
            return column.keys != column.path and column not in used
        is_part = any(column.keys[: len(one.keys)] == one.keys[: len(column.keys)] for one in used)
        return column.keys == column.path and not is_part

    return [
        name
        for name, column in columns.items()
        if column.holds_text and not column.annotates and is_unused(column)
    ]


class NestedColumns:
    """The columns of the records seen so far."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self.by_name: dict[str, Column] = {}
        self._root = Column("", ())
        self._found: list[Column] = []
        self._paths = 0

    def learn(self, source: dict[str, Any]) -> list[Column]:
        """Returns the columns that are new."""
        self._found, self._paths = [], 0
        self._walk(source, self._root, "")
        return self._found

    def _walk(self, node: dict[str, Any], outer: Column, brackets: str) -> None:
        for key, value in node.items():
            if key == TEXT:
                outer.holds_text = True
            elif column := outer.inner.get(key) or self._add(outer, key, brackets):
                if type(value) is dict:
                    self._item(value, column, "")
                elif type(value) is not list or not value:
                    column.holds_text = True
                else:
                    for item in value:
                        if type(item) is dict:
                            self._item(item, column, "[]" if self.separator == "." else "")
                        else:
                            column.holds_text = True

    def _item(self, item: dict[str, Any], column: Column, brackets: str) -> None:
        if "property_id" in item:  # Omeka S wraps each value, whether a text or a link
            column.holds_text = True
            return
        self._walk(item, column, brackets)
        if (brackets or self.separator != ".") and (key := _label_key(tuple(item), bool(brackets))):
            label = item[key]
            if type(label) is str and (labelled := self._labelled(column, Labelled(key, label))):
                self._walk({name: value for name, value in item.items() if name != key}, labelled, "")

    def _labelled(self, column: Column, step: Labelled) -> Column | None:
        if step not in column.inner and len(column.inner) < _MOST_LABELS and _LABEL.fullmatch(step.label):
            return self._enter(column, step, f"{column.name}[{step.label}]")
        return column.inner.get(step)

    def _add(self, outer: Column, key: str, brackets: str) -> Column | None:
        self._paths += outer.keys == outer.path
        if self._paths > limits.COLUMNS:
            raise Refused(
                Message("a record has more than the limit of %(most)s columns.", most=limits.COLUMNS)
            )
        return self._enter(outer, key, f"{outer.name}{brackets}{self.separator}{key}" if outer.path else key)

    def _enter(self, outer: Column, step: str | Labelled, name: str) -> Column | None:
        # Where records keep bringing new keys, those are data and not names. They stay in the source record.
        if len(self.by_name) >= 2 * limits.COLUMNS:
            return None
        column = outer.inner[step] = Column(name, (*outer.path, step), False, outer)
        self.by_name.setdefault(name, column)
        self._found.append(column)
        return column


def _is_whole_record(keys: tuple[str, ...]) -> bool:
    return {TITLE.name, CREATOR.name} <= {target_named(key) for key in keys if key != "name"}


@lru_cache(maxsize=1024)
def _label_key(keys: tuple[str, ...], in_json: bool) -> str:
    """The key that says what kind of thing an item is, if one does."""
    # A whole record's type is that of the object, and says nothing of its dates and places.
    if len(keys) < 2 or "dc:type" in keys or _is_whole_record(keys):
        return ""
    if named := next((key for key in keys if key.lower() == "@name"), ""):
        return named
    if in_json and {"name", "value"} <= set(keys):
        return "name"
    if in_json and "label" in keys and not {"value", "content", "text"}.isdisjoint(keys):
        return "label"
    for key in keys:
        words = [word for word in words_in(key) if word != "name"]
        is_kind = words[-1:] in (["type"], ["key"], ["field"], ["property"])
        if is_kind and words[0] not in ("xsi", "mime") and f"{key}_name" not in keys:
            return key
    return ""


def texts_at(node: Any, path: Sequence[Any], keys: tuple[str, ...] = TEXT_KEYS) -> tuple[list[str], bool]:
    """The texts at a path, and whether a list lay on the way."""
    if isinstance(node, list):
        return [text for item in node for text in texts_at(item, path, keys)[0]], True
    if isinstance(node, float) and node.is_integer():  # data frames write 12 as 12.0
        node = int(node)
    if not isinstance(node, dict):
        return ["" if node is None or path else str(node)], False
    if path:
        if isinstance(step := path[0], str):
            return texts_at(node.get(step), path[1:], keys)
        return texts_at(node, path[1:], keys) if node.get(step.key) == step.label else ([], False)
    if label := next((key for key in keys if node.get(key) is not None), None):
        return texts_at(node[label], (), keys)
    if node and all(map(_LANGUAGE_TAG.fullmatch, node)):
        return texts_at(list(node.values()), (), keys)
    return [""], False
