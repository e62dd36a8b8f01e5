"""A thesaurus kept as a table: a row for each concept, or for each of its labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from curatorium.catalog.vocabularies.authorities import known_authority
from curatorium.catalog.vocabularies.editions import Entry
from curatorium.catalog.vocabularies.keys import plain
from curatorium.catalog.vocabularies.readers.columns import (
    PLACES,
    Column,
    columns_named,
    header_merit,
    known_language,
)
from curatorium.catalog.vocabularies.readers.reading import Reading, is_uri, own_uri, tidy
from curatorium.catalog.vocabularies.readers.rows import Row, read_rows
from curatorium.core.errors import Refused
from curatorium.core.translation import Message

_BETWEEN = re.compile(r"[|;；\r\n](?![^()]*\))")  # not a comma, which "Dürer, Albrecht" holds
_COMMA = re.compile(r",(?![^()]*\))")
_TAGGED = re.compile(r'"?(.+?)"?@([a-z]{2,3}(?:-\w{2,8})?)')
_MARKUP = re.compile(r"^(?:[{}]|```|</|@prefix)|[{\[]$|://")
_NOTHING = {"-", "–", "n/a", "N/A", "#N/A", "NaN", "nan", "None", "none", "NULL", "null"}
_YES = {"1", "x", "y", "yes", "true", "ja", "oui", "si", "waar", "wahr", "vrai"}
_RETIRED = {"deprecated", "obsolete", "retired", "rejected", "deleted"}


@dataclass(eq=False)
class _Draft:
    """A concept whose references are still as they were written."""

    place: str
    entry: Entry
    ids: set[str] = field(default_factory=set)
    references: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def label(self) -> str:
        return self.entry.preferred[0][0]


def read_table(path: Path, base: str) -> Reading:
    """`base` begins the URI of a concept that has none of its own."""
    form, rows = read_rows(path, header_merit)
    reading = Reading(form)
    header, columns, rows = _layout(rows, reading)
    drafts: dict[object, _Draft] = {}
    for line, cells in _with_levels_spelt_out(rows, columns):
        if cells == header:
            continue  # exports joined end to end repeat it
        if any(cells[len(header) :]):
            raise Refused(
                Message(
                    "Line %(line)s has more cells than the header. "
                    "A separator inside a cell needs quotation marks around the cell.",
                    line=str(line),
                )
            )
        draft = _draft(line, header, columns, cells, reading)
        if not draft.entry.preferred and not draft.ids:
            reading.remark(Message("Left out, as there is no preferred label"), draft.place)
            continue
        if not draft.entry.uri and draft.ids:
            draft.entry.uri = own_uri(base, min(draft.ids))
        same = draft.entry.uri or (
            draft.label,
            *(tuple(draft.references[one]) for one in ("broader", "region", "replaced_by")),
        )
        if (earlier := drafts.setdefault(same, draft)) is not draft:
            _merge(earlier, draft)
    for draft in drafts.values():
        if not draft.entry.preferred:
            reading.remark(Message("Left out, as there is no preferred label"), draft.place)
    labelled = [draft for draft in drafts.values() if draft.entry.preferred]
    _part_at_commas(labelled, reading)
    _name(labelled, base, reading)
    for entry in _linked(labelled, base, reading):
        reading.add(entry)
    if not reading.entries:
        raise Refused(Message("The table has a header, but no terms."))
    return reading


def _layout(rows: list[Row], reading: Reading) -> tuple[list[str], list[Column], list[Row]]:
    header = rows[0][1]
    columns = columns_named(header)
    roles = {column.role for column in columns}
    if roles.isdisjoint({"preferred", "level"}):
        if any(_MARKUP.search(cells[0]) for _, cells in rows[:20]):
            raise Refused(Message("The file is neither SKOS, CSV nor XLSX."))
        if not any(any(cells[1:]) for _, cells in rows):
            reading.remark(Message("Read as a list without a header, so the first line is a term"), header[0])
            return ["\n"], [Column("preferred")], rows
        raise Refused(
            Message(
                "No column holds the terms. Name one “label”. The columns are: %(columns)s.",
                columns=tidy(", ".join(filter(None, header)))[:300],
            )
        )
    if "broader" not in roles:
        columns = [Column("broader") if column.role == "country" else column for column in columns]
    else:
        columns = [Column() if column.role in PLACES else column for column in columns]
    for name, column in zip(header, columns, strict=True):
        if name and not column.role:
            reading.remark(Message("Columns that were not read"), name)
    return header, columns, rows[1:]


def _with_levels_spelt_out(rows: list[Row], columns: list[Column]) -> Iterator[Row]:
    """Under "Level 1", "Level 2" and so on, a cell left empty on the way down repeats the one above."""
    levels = [at for at, column in enumerate(columns) if column.role == "level"]
    path: list[str] = []
    for line, cells in rows:
        own = [cells[at] if at < len(cells) else "" for at in levels]
        if any(own):
            first = next(depth for depth, cell in enumerate(own) if cell)
            path = path[:first] + own[first:]
            for depth in range(first, max(depth for depth, cell in enumerate(own) if cell) + 1):
                is_last = not any(path[depth + 1 :])
                spelt = [*cells, *[""] * (len(columns) - len(cells))] if is_last else [""] * len(columns)
                for at, name in zip(levels, [*path[: depth + 1], *[""] * len(levels)], strict=False):
                    spelt[at] = name
                yield line, spelt
        else:
            yield line, cells


def _draft(line: int, header: list[str], columns: list[Column], cells: list[str], reading: Reading) -> _Draft:
    draft = _Draft(f"#{line}", entry := Entry(""))
    filled = [
        (name, column, cell) for name, column, cell in zip(header, columns, cells, strict=False) if cell
    ]
    single = {column.role: tidy(cell) for _, column, cell in reversed(filled)}
    of_row = known_language(single["language"]) if "language" in single else ""
    if path := [tidy(cell) for _, column, cell in filled if column.role == "level"]:
        entry.preferred.append([path[-1], of_row])
        draft.references["broader"] += [" > ".join(path[:-1])] * (len(path) > 1)
        draft.references["path"].append(" > ".join(path))
    for name, (role, language), cell in filled:
        several = [one for part in _BETWEEN.split(cell) if (one := tidy(part)) and one not in _NOTHING]
        if role == "preferred":
            _prefer(entry, [_label(one, language or of_row) for one in map(tidy, cell.split("|")) if one])
        elif role in ("alternative", "hidden"):
            getattr(entry, role).extend(_label(one, language or of_row) for one in several)
        elif role in ("id", "uri"):
            draft.ids.add(written := tidy(cell).strip("<>"))
            entry.uri = entry.uri or written * is_uri(written)
        elif role == "links":
            entry.links += filter(None, (_link(name, one, reading) for one in several))
        elif role in ("broader", "region", "narrower", "replaced_by"):
            draft.references[role] += several
        elif role == "note":
            entry.note = entry.note or cell
    if qualifier := single.get("qualifier", "").strip("()"):
        entry.preferred = [[f"{text} ({qualifier})", language] for text, language in entry.preferred]
    entry.retired = (
        plain(single.get("retired", "")) in _YES | _RETIRED or plain(single.get("status", "")) in _RETIRED
    )
    draft.place = f"{draft.label} (#{line})" if entry.preferred else draft.place
    return draft


def _label(text: str, language: str) -> list[str]:
    tagged = _TAGGED.fullmatch(text) if "@" in text else None
    return [tagged[1], tagged[2].lower()] if tagged else [text, language]


def _link(column: str, text: str, reading: Reading) -> str:
    """Under "AAT" or "GeoNames", a number is enough."""
    named = (f"{word} {text}" for word in plain(column).split())
    link = next(filter(None, map(known_authority, (text, *named))), text * is_uri(text))
    if not link:
        reading.remark(Message("Links left out, as they are not addresses"), text)
    return link


def _prefer(entry: Entry, labels: list[list[str]]) -> None:
    """Of two preferred labels in one language, the first stays so."""
    for label in labels:
        if label not in entry.preferred:
            is_second = any(language == label[1] for _, language in entry.preferred)
            (entry.alternative if is_second else entry.preferred).append(label)


def _merge(into: _Draft, other: _Draft) -> None:
    _prefer(into.entry, other.entry.preferred)
    for kind in ("alternative", "hidden", "links"):
        getattr(into.entry, kind).extend(getattr(other.entry, kind))
    into.entry.note = into.entry.note or other.entry.note
    into.ids |= other.ids
    for role, written in other.references.items():
        into.references[role] += (one for one in written if one not in into.references[role])


def _part_at_commas(drafts: Sequence[_Draft], reading: Reading) -> None:
    """ "Eskimo, Esquimaux" is two labels, in a table that parts none otherwise and has no comma in a term."""
    may_part = not any("," in draft.label or draft.entry.alternative[1:] for draft in drafts)
    terms = {plain(text) for one in drafts for text in (one.label, *one.references["broader"])}
    for draft in drafts:
        if len(labels := draft.entry.alternative) != 1 or "," not in labels[0][0]:
            continue
        (text, language), own = labels[0], set(plain(draft.label).split())
        parts = [one for part in _COMMA.split(text) if (one := tidy(part))]
        # "Dürer, Albrecht" turns the term round, and "Cordova, Spain" says where it is.
        if may_part and not any(plain(one) in terms or own >= set(plain(one).split()) for one in parts):
            draft.entry.hidden += labels
            draft.entry.alternative = [[one, language] for one in parts]
        elif parts[2:]:
            reading.remark(Message("Read as one label. Part several by | or ;"), text)


def _name(drafts: Sequence[_Draft], base: str, reading: Reading) -> None:
    """Without any id, a concept is called after its label, and a namesake after its broader term too."""
    unnamed = [draft for draft in drafts if not draft.entry.uri]
    uses, taken = Counter(draft.label for draft in unnamed), {draft.entry.uri for draft in drafts}
    for draft in unnamed:
        above = draft.references["broader"][:1] + draft.references["region"] if uses[draft.label] > 1 else []
        name = "/".join([*above, draft.label])
        draft.entry.uri = own_uri(base, name)
        while draft.entry.uri in taken:
            draft.entry.uri += "_"
        taken.add(draft.entry.uri)
        reading.unnamed.add(draft.entry.uri)


def _linked(drafts: list[_Draft], base: str, reading: Reading) -> Iterator[Entry]:
    """A reference may be an id, a URI or a label."""
    by_id = {
        name: [draft] for draft in drafts for name in (draft.entry.uri, *draft.ids, *draft.references["path"])
    }
    by_label, by_words = defaultdict(list), defaultdict(list)
    for draft in drafts:
        for text in {text for text, _ in draft.entry.preferred}:
            by_label[text].append(draft)
            by_words[plain(text)].append(draft)
    rowless: dict[str, Entry] = {}
    synonyms = set()

    def without_a_row(label: str) -> str:
        """Its URI. It tells namesakes apart, and is never offered itself."""
        parent = Entry(own_uri(f"{base}broader/", label), [[label, ""]], retired=True)
        return rowless.setdefault(label, parent).uri

    for draft in drafts:
        # A row with a province's name is usually a town.
        draft.entry.broader += map(without_a_row, draft.references["region"])
        for role in ("broader", "narrower", "replaced_by"):
            for written in draft.references[role]:
                named = (
                    by_id.get(written.strip("<>"))
                    or by_id.get(normalize("NFKC", written).removesuffix(".0"))
                    or by_label.get(written)
                    or by_words.get(plain(written), [])
                )
                others = [one for one in named if one is not draft]
                if len(others) == 1:
                    other = others[0].entry
                    if role == "broader":
                        draft.entry.broader.append(other.uri)
                    elif role == "narrower":
                        other.broader.append(draft.entry.uri)
                    elif draft.ids or others[0].references["replaced_by"]:
                        draft.entry.retired, draft.entry.replaced_by = True, other.uri
                    else:  # "Eskimo USE Inuit"
                        other.alternative += draft.entry.preferred
                        synonyms.add(draft)
                elif others:
                    reading.remark(
                        Message("Not linked, as several terms have that name"), f"{draft.place} → {written}"
                    )
                elif not named:
                    reading.remark(
                        Message("Named, but without a row of their own"), f"{draft.place} → {written}"
                    )
                    if role == "broader" and not is_uri(written) and not any(map(str.isdigit, written)):
                        draft.entry.broader.append(without_a_row(written))
    yield from (draft.entry for draft in drafts if draft not in synonyms)
    yield from rowless.values()
