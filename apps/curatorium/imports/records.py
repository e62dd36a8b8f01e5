"""What every reader yields, whatever the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curatorium.core.translation import Message, joined

_NUMBERED = re.compile(r"(line|row|record|manifest) (\d+)(?: (\(.*))?")


class Value(NamedTuple):
    """One statement about one field."""

    wording: str  # whole, as a reader should see it: "Workshop of Rubens", never the bare name
    language: str = ""
    qualifier: str = ""  # the part of the wording that qualifies an attribution
    role: str = ""
    authority: str = ""  # a URI: ULAN, TGN, AAT or Wikidata
    year_begin: int | None = None  # only where the source states years; BCE is negative
    year_end: int | None = None
    citation: str = ""  # a curator's evidence, which only Curatorium's own tables carry


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def place_in_words(place: str) -> str:
    """A record's place, for a page. It is plain text until then, since few are ever shown."""

    def worded(part: str) -> str:
        if not (found := _NUMBERED.fullmatch(part)):
            return part
        unit, number, own_id = found.groups("")
        said = {
            "line": Message("line %(number)s", number=number),
            "row": Message("row %(number)s", number=number),
            "record": Message("record %(number)s", number=number),
            "manifest": Message("manifest %(number)s", number=number),
        }
        return joined([said[unit], own_id])

    parts = [worded(part) for part in place.split(", ")]
    return joined(parts, ", ") if all(parts) else place


class ImageRef(NamedTuple):
    location: str  # a path as the source wrote it, or an http(s) URL
    credit: str = ""
    licence: str = ""


@dataclass
class Record:
    place: str  # where in the file, for messages: "line 12"
    external_id: str
    # A field that the source has but leaves empty maps to []; one that it lacks altogether is absent.
    fields: dict[str, list[Value]] = field(default_factory=dict)
    images: list[ImageRef] = field(default_factory=list)
    accession_number: str = ""
    object_type: str = ""
    credit_line: str = ""
    rights: str = ""
    source_url: str = ""
    knowledge_labels: list[str] = field(default_factory=list)  # Traditional Knowledge Labels
    raw: dict[str, Any] = field(default_factory=dict)  # the whole source record, as JSON
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Rejected:
    place: str
    reason: str
    raw: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reading:
    """An opened file. Its records stream, once, and in the same order every time."""

    format: str  # for people: "CSV (semicolons, Windows-1252), the Met's columns"
    records: Iterator[Record | Rejected]
    columns: list[str] = field(default_factory=list)  # empty where the format has no mapping to choose
    mapping: dict[str, list[str]] = field(default_factory=dict)  # target to the columns that fill it
    unused: list[str] = field(default_factory=list)  # the columns that fill nothing
    examples: dict[str, str] = field(default_factory=dict)  # by column
    separators: dict[str, str] = field(default_factory=dict)  # by column, what stands between its values
    dialect: dict[str, str] = field(default_factory=dict)  # a CSV file's "delimiter" and "encoding"
    warnings: list[str] = field(default_factory=list)  # complete once `records` is exhausted
    # What `records` is made from, one for one, where counting these is quicker. Use up only one of the two.
    rows: Iterator[object] | None = None
