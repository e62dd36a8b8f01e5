"""Builds records from rows or JSON objects, by a mapping of targets to columns."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, filterfalse, islice, zip_longest
from typing import Any, NamedTuple

from curatorium.catalog.fields import CREATOR, FIELDS, ORIGIN, PERIOD, TITLE, FieldKind, field_kind
from curatorium.core.errors import Refused
from curatorium.core.translation import Message, either, joined
from curatorium.imports.readers.cells import (
    SPREADSHEET_ERROR,
    CellReader,
    cell_reader,
    is_split,
    own_separator,
    separator_in,
)
from curatorium.imports.readers.column_names import meaning_of, split_language
from curatorium.imports.readers.columns import Column, SourceRow, flat_columns, texts_at, unused
from curatorium.imports.readers.guessing import DATING, Groups, Guess
from curatorium.imports.readers.identifiers import (
    column_described,
    holds_identifiers,
    identified,
    identifier_in,
    slots_in,
)
from curatorium.imports.readers.limits import SAMPLE_RECORDS
from curatorium.imports.readers.makers import maker, makers_in, qualifier_in
from curatorium.imports.readers.own_tables import is_own, own_records
from curatorium.imports.readers.samples import Sample
from curatorium.imports.readers.spreadsheet_guards import ADDED_COLUMNS, own_cells, own_columns
from curatorium.imports.readers.targets import (
    MAKER_DETAILS,
    ColumnMap,
    Layout,
    all_targets,
    authorities,
    choose_mapping,
    find_column,
    flat,
    plain_fields,
    recognise,
    worded_columns,
)
from curatorium.imports.readers.values import checked, dated, distinct, located
from curatorium.imports.records import ImageRef, Reading, Record, Rejected, Value, is_url
from curatorium.terms.dates import parse_years
from curatorium.terms.places import Kind, read_places
from curatorium.terms.text import fold

Cells = dict[str, list[list[str]]]  # per target, per column, the values

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_SPOILED_ID = re.compile(rf"\d(?:[.,]\d+)?E\+\d\d|\d\d?-{_MONTH}(?:-\d\d)?|{_MONTH}-\d\d")
_TOTAL = re.compile(r"(grand |sub)?totals?\b.{0,20}|sum|summe|gesamt|totaal|合計|合计|итого", re.IGNORECASE)
_parse_years = lru_cache(maxsize=4096)(parse_years)


def read_rows(
    form: str,
    columns: list[str],
    rows: Iterable[SourceRow | Rejected],
    column_map: ColumnMap,
    warnings: list[str],
) -> Reading:
    if ADDED_COLUMNS[0] in columns:
        columns = own_columns(columns)
        rows = (
            replace(row, source=own_cells(row.source)) if isinstance(row, SourceRow) else row for row in rows
        )
    if is_own(columns) and not column_map:
        return Reading(
            Message("%(format)s, exported by Curatorium", format=form),
            own_records(columns, rows),
            warnings=warnings,
        )
    rows = iter(rows)
    first = list(islice(rows, SAMPLE_RECORDS))
    sample = [row for row in first if isinstance(row, SourceRow)]
    table = Table(flat_columns(columns), recognise(tuple(columns)), column_map, sample)
    if not first:
        raise Refused(Message("it has a header, but no rows."))

    rows = chain(first, rows)
    records = (row if isinstance(row, Rejected) else table.record(row) for row in rows)
    form = joined([form, table.layout.name], ", ")
    warnings += table.doubts()
    reading = Reading(form, records, warnings=warnings, rows=rows)
    table.describe(reading)
    return reading


class _Link(NamedTuple):
    """A column of identifiers."""

    field: str
    column: str
    read: CellReader
    read_wordings: CellReader | None  # of the column that it is named after
    is_local: bool  # it holds a museum's own codes, and is read only because someone chose it


class Table:
    """A set of columns with its mapping, which is settled once, on a sample of the rows."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        layout: Layout,
        column_map: ColumnMap,
        sample: Sequence[SourceRow],
    ) -> None:
        self.layout, self._asked = layout, column_map
        self._chosen = {find_column(one, columns) for names in column_map.values() for one in names}
        self._guess = guess = Guess(Sample(columns, sample))
        groups = choose_mapping(guess, layout, column_map)
        self.mapping = {target: flat(each) for target, each in groups.items()}
        self._split = {
            name: target for target, names in self.mapping.items() if is_split(target) for name in names
        }
        worded = (name for name, target in self._split.items() if field_kind(target) is not FieldKind.TEXT)
        self._own = "" if layout.name else own_separator(chain(*map(guess.sample.cells, worded)))
        self._readers = [
            (
                target,
                [
                    [cell_reader(name, target, layout, guess.sample, self._own) for name in one]
                    for one in each
                ],
            )
            for target, each in groups.items()
        ]
        # Dublin Core gives a record several identifiers, of which the first serves.
        self._lists_ids = self.mapping["id"][0].endswith("identifier")
        self._plain = [name for name in plain_fields() if name in groups]
        self._dates = [name for name in self._plain if field_kind(name) is FieldKind.DATE]
        self._languages: dict[str, list[tuple[str, CellReader]]] = {}  # by field, for each of its columns
        for target, readers in self._readers:
            stated = [split_language(columns[name].wording)[1] for name in self.mapping[target]]
            if target in FIELDS and any(stated):
                self._languages[target] = list(zip(stated, chain(*readers), strict=True))
        self._has_maker_details = any(map(self.mapping.get, MAKER_DETAILS))
        self._pairs = {target: self._paired_columns(target) for target in MAKER_DETAILS}
        self._links = [
            self._link(name, column, groups)
            for name, target in authorities().items()
            for column in (self.mapping.get(target, ()) if not layout.verbatim else ())
        ]

        def says(target: str, sense: str) -> list[bool]:
            return [
                sense in meaning_of(columns[name].wording).senses for name in self.mapping.get(target, ())
            ]

        self._counts_bce = any(says("year_begin", "bce"))
        self._ends_in_country = says("origin_parts", "country")[-1:] == [True] and not layout.name
        self._find_spots = [
            cell_reader(name, ORIGIN.name, layout, guess.sample, self._own)
            for name, is_found in zip(
                self.mapping.get(ORIGIN.name, ()), says(ORIGIN.name, "found"), strict=True
            )
            if is_found and "origin_qualifier" not in groups
        ]

    def _link(self, name: str, column: str, groups: Mapping[str, Groups]) -> _Link:
        sample, layout = self._guess.sample, self.layout
        described = column_described(column, worded_columns(name, groups))
        target = next((one for one in (name, "date") if described in self.mapping.get(one, ())), "")
        return _Link(
            name,
            column,
            cell_reader(column, authorities()[name], layout, sample, self._own),
            cell_reader(described, target, layout, sample, self._own) if target else None,
            bool(sample.values(column)) and column in self._chosen and not holds_identifiers(column, sample),
        )

    def describe(self, reading: Reading) -> None:
        guess = self._guess
        reading.columns, reading.mapping = list(guess.columns), self.mapping
        reading.unused = unused(guess.columns, list(chain(*self.mapping.values())))
        reading.examples = {
            name: guess.sample.example(name) for name in chain(reading.unused, *self.mapping.values())
        }
        marks = (
            (name, separator_in(guess.sample.cells(name), one, self._own))
            for name, one in self._split.items()
        )
        reading.separators = {name: mark for name, mark in marks if mark}

    def doubts(self) -> list[str]:
        """Warnings for the fields that stay empty beside a column that looks like them."""
        guess, filled = self._guess, {*self.mapping, *self._asked}
        filled |= {"date", PERIOD.name} if filled.intersection(DATING) else set()
        filled |= {ORIGIN.name} if "origin_parts" in filled else set()
        filled |= {CREATOR.name} if "creator_statement" in filled else set()
        used = set(chain(*self.mapping.values()))
        warnings: list[str] = [
            Message(
                "“%(field)s” is left empty. “%(name)s” looks like it (“%(example)s”), but "
                "%(reason)s. To use it: --map %(mapping)s",
                field=all_targets()[target],
                name=name,
                example=guess.sample.example(name)[:60],
                reason=why,
                mapping=shlex.quote(f"{target}={name}"),
            )
            for target, (name, why) in guess.doubted.items()
            if target in (*FIELDS, "date", "image")
            and target not in filled
            and name not in used
            and not self.layout.name
        ]
        if filled.isdisjoint((*FIELDS, "date")) and len(guess.columns) > len(used):
            warnings.append(
                Message(
                    "No column fills a title, a maker or any other field, so new objects will be blank. "
                    "Choose columns with --map FIELD=COLUMN."
                )
            )
        if blanks := sorted(guess.sample.blanks):
            warnings.append(
                Message(
                    "Cells that hold only %(names)s were read as empty.",
                    names=either(f"“{one}”" for one in blanks),
                )
            )
        (name,) = self.mapping["id"]
        if "id" not in self._asked and guess.meanings.get(name, meaning_of("")).target not in (
            "id",
            "accession_number",
        ):
            warnings.append(
                Message(
                    "No column is named as an id, so “%(name)s” serves, as its values differ. Later "
                    "files must give each object the same value. To use another: --map id=COLUMN",
                    name=name,
                )
            )
        return warnings

    def _paired_columns(self, target: str) -> list[int]:
        """For each column of makers, which of the target's columns describes it: "Role 2" for "Maker 2"."""
        makers, details = (
            [re.sub(r"\D", "", name) or "1" for name in self.mapping.get(each, ())]
            for each in (CREATOR.name, target)
        )
        if len(set(makers)) < len(makers) or len(makers) == 1:
            return list(range(len(makers)))
        return [details.index(number) if number in details else -1 for number in makers]

    def _read(self, row: SourceRow) -> tuple[Cells, dict[str, list[str]], dict[str, str]]:
        """By target: its cells, the texts in them, and the first of those."""
        cells, texts, first = {}, {}, {}
        for target, groups in self._readers:
            for readers in groups:
                if len(readers) == 1:  # as nearly always
                    each = [every := readers[0](row)]
                else:
                    each = [read(row) for read in readers]
                    every = [text for cell in each for text in cell]
                if found := every if all(every) else [*filter(None, every)]:
                    break
            cells[target], texts[target] = each, found
            if found:
                first[target] = found[0]
        return cells, texts, first

    def record(self, row: SourceRow) -> Record | Rejected:
        cells, texts, first = self._read(row)
        if fault := self._fault_in_id(row, texts):
            return Rejected(row.place, fault, row.source)
        if row.retyped:
            self._note_retyped(row)

        fields = {name: [*map(Value, dict.fromkeys(texts[name]))] for name in self._plain}
        if CREATOR.name in cells or "creator_statement" in cells:
            fields[CREATOR.name] = self._makers(cells, first, row.warnings)
        if ORIGIN.name in cells or "origin_parts" in cells:
            fields[ORIGIN.name] = self._origins(cells, row)
        if not cells.keys().isdisjoint(("date", PERIOD.name, "year_begin", "year_end")):
            fields[PERIOD.name] = self._periods(texts, first, row.warnings)
        for name in self._dates:
            fields[name] = distinct(dated(text, "", "", row.warnings) for text in texts[name])
        for link in self._links:
            if fields.get(link.field):
                fields[link.field] = _linked(fields[link.field], link, row)
        for name in self._languages:
            fields[name] = self._with_languages(name, fields[name], row)
        if self.layout.verbatim:
            _with_exported_details(fields, row.source)
        credit, licence = first.get("image_credit", ""), first.get("image_licence", "")
        urls, numbers = texts.get("source_url", ()), texts.get("accession_number", ())
        return checked(
            Record(
                row.place,
                first.get("id", ""),
                fields,
                [ImageRef(location, credit, licence) for location in dict.fromkeys(texts.get("image", ()))],
                accession_number=next(filterfalse(is_url, numbers), "") if numbers else "",
                object_type=first.get("object_type", ""),
                credit_line=first.get("credit_line", ""),
                rights=first.get("rights", ""),
                source_url=next(filter(is_url, urls), "") if urls else "",
                knowledge_labels=texts.get("knowledge_labels", []),
                raw=row.source,
                warnings=row.warnings,
            )
        )

    def _with_languages(self, name: str, values: list[Value], row: SourceRow) -> list[Value]:
        """Each takes that of its column. A wording that stands in two languages belongs to neither."""
        found = defaultdict(set)
        for language, read in self._languages[name]:
            for text in read(SourceRow(row.place, row.source)):
                found[text].add(language)

        def language_of(value: Value) -> str:
            within = (each for text, each in found.items() if text and text in value.wording)
            languages = found.get(value.wording) or next(within, set())
            return min(languages) if len(languages) == 1 else ""

        return [value._replace(language=language_of(value)) for value in values]

    def _fault_in_id(self, row: SourceRow, texts: dict[str, list[str]]) -> str:
        if len(texts["id"]) != 1 and not (texts["id"] and self._lists_ids):
            return Message("It has more than one id.") if texts["id"] else Message("It has no id.")
        text = texts["id"][0]
        is_date = row.retyped and row.retyped.get(self.mapping["id"][0]) == "date"
        if is_date or _SPOILED_ID.fullmatch(text) or SPREADSHEET_ERROR.fullmatch(text):
            return Message(
                "A spreadsheet has turned its id into %(text)s. Format the column as text and export again.",
                text=text,
            )
        if _TOTAL.fullmatch(text) and not any(map(str.isalpha, "".join(texts.get(TITLE.name, ())))):
            return Message("It is a row of totals, not an object.")
        return "" if text.strip("-=_*:") else Message("It is a dividing line, not an object.")

    def _note_retyped(self, row: SourceRow) -> None:
        for column in dict.fromkeys(self.mapping["id"] + self.mapping.get("accession_number", [])):
            if kind := row.retyped.get(column):
                row.warnings.append(
                    Message(
                        "“%(column)s” is stored as a date, %(value)s, and may differ from what was typed "
                        "(1990.10 becomes 1990.1). Format the column as text.",
                        column=column,
                        value=row.source[column],
                    )
                    if kind == "date"
                    else Message(
                        "“%(column)s” is stored as a decimal, %(value)s, and may differ from what was typed "
                        "(1990.10 becomes 1990.1). Format the column as text.",
                        column=column,
                        value=row.source[column],
                    )
                )

    def _makers(self, cells: Cells, first: dict[str, str], warnings: list[str]) -> list[Value]:
        columns = cells.get(CREATOR.name, [])
        if columns and "creator_forename" in first:
            pairs = zip_longest(cells["creator_forename"][0], columns[0], fillvalue="")
            columns = [[" ".join(pair).strip() for pair in pairs], *columns[1:]]
        statement = first.get("creator_statement")
        if statement and (stated := makers_in(statement, [name for names in columns for name in names])):
            return distinct(stated)
        makers: list[Value | None] = []
        for at, names in enumerate(columns):
            if not any(names):
                continue
            if not (self._has_maker_details or "creator_caption" in first or self.layout.repeats_first_maker):
                makers += map(maker, names)
                continue
            details = [
                dict(enumerate(cells.get(target, ()))).get(self._pairs[target][at], [])
                for target in MAKER_DETAILS
            ]
            if any(any(detail) and len(detail) != len(names) for detail in details[:3]):
                warnings.append(
                    Message("The makers and their roles differ in number, and were paired in order.")
                )
            slots = [list(slot) for slot in zip_longest(names, *details, fillvalue="")]
            if at and self.layout.repeats_first_maker and (lead := "".join(columns[0])):
                repeats = sorted(
                    (slot for slot in slots if lead in slot[0]), key=lambda slot: slot[0] != lead
                )
                slots = [slot for slot in slots if not repeats or slot is not repeats[0]]
            for slot in slots:
                if not slot[1] and "creator_caption" in first:
                    slot[1] = qualifier_in(first["creator_caption"], slot[0])
                makers.append(maker(*slot))
        return distinct(makers)

    def _periods(
        self, texts: dict[str, list[str]], first: dict[str, str], warnings: list[str]
    ) -> list[Value]:
        dates, periods = texts.get("date", []), texts.get(PERIOD.name, [])
        if "date" not in texts and periods and re.search(r"\d", periods[0]):
            dates, periods = periods[:1], periods[1:]  # the table keeps its date text under "period"
        begin, end = first.get("year_begin", ""), first.get("year_end", "")
        if self._counts_bce:  # as the header says
            begin, end = (f"-{year}" if year.isdecimal() else year for year in (begin, end))
        date = dated("".join(dates[:1]), begin, end, warnings)
        if date and self.layout.check_years:
            date = _without_contradiction(date, warnings)
        return distinct([date, *map(Value, dates[1:] + periods)])

    def _origins(self, cells: Cells, row: SourceRow) -> list[Value]:
        if "origin_qualifier" not in cells and "origin_parts" not in cells and not self._find_spots:
            return [*map(Value, filter(None, dict.fromkeys(chain(*cells[ORIGIN.name]))))]
        places, words = ([*chain(*cells.get(name, ()))] for name in (ORIGIN.name, "origin_qualifier"))
        if any(places) and any(read(row) == places for read in self._find_spots):
            words = ["Found"]
        if not any(places):
            places = _joined([parts for parts in cells.get("origin_parts", ()) if any(parts)])
        elif self._ends_in_country and len(countries := cells["origin_parts"][-1]) == 1 and countries[0]:
            places = [place and _with_country(place, countries[0]) for place in places]
        words = words * len(places) if len(words) == 1 else words
        return distinct(located(place, how) for place, how in zip_longest(places, words, fillvalue=""))


def _without_contradiction(date: Value, warnings: list[str]) -> Value:
    first, last, worded = date.year_begin, date.year_end, _parse_years(date.wording)
    if first is None or last is None or not worded:
        return date
    shared = min(last, worded.end) - max(first, worded.begin)
    # Neighbouring centuries may share a year.
    if shared > 0 or (shared == 0 and (first == last or worded.begin == worded.end)):
        return date
    warnings.append(
        Message(
            "The years %(first)s to %(last)s don’t fit “%(wording)s”, and were left out.",
            first=str(first),
            last=str(last),
            wording=date.wording[:60],
        )
    )
    return date._replace(year_begin=None, year_end=None)


def _with_country(place: str, country: str) -> str:
    has_one = fold(country) == fold(place.rpartition(",")[2]) or any(
        one.kind is Kind.COUNTRY for one in read_places(place).places
    )
    return place if has_one else f"{place}, {country}"


def _with_exported_details(fields: dict[str, list[Value]], document: dict[str, Any]) -> None:
    """Our own JSON lists languages and identifiers beside the values."""

    def listed(key: str) -> Iterator[tuple[str, dict[str, str]]]:
        for name in fields.keys() & document[key].keys() if isinstance(document.get(key), dict) else ():
            wordings, details = (texts_at(document, (part, name))[0] for part in ("fields", key))
            yield name, dict(zip(wordings, details, strict=False))

    for name, known in listed("languages"):
        fields[name] = [one._replace(language=known.get(one.wording, "")[:35]) for one in fields[name]]
    for name, known in listed("identifiers"):
        fields[name] = [one._replace(authority=known.get(one.wording, "")) for one in fields[name]]


def _linked(values: list[Value], link: _Link, row: SourceRow) -> list[Value]:
    again = SourceRow(row.place, row.source)  # whose warnings have been given
    if not any(cell := slots_in(link.read(again))):
        return values
    uris = [identifier_in(text, link.column) or text * link.is_local for text in cell]
    if link.field == CREATOR.name and all(map(is_url, filter(None, cell))):
        return values  # paired already, with the roles
    if unread := next((text for text, uri in zip(cell, uris, strict=True) if text and not uri), None):
        row.warnings.append(
            Message(
                "“%(unread)s” in “%(column)s” is not an identifier, and was left out.",
                unread=unread[:60],
                column=link.column,
            )
        )
    for wordings in (
        *([link.read_wordings(again)] if link.read_wordings else ()),
        [one.wording for one in values],
    ):
        if (found := identified(values, wordings, uris)) is not None:
            return found
    if any(uris):
        row.warnings.append(
            Message(
                "“%(column)s” does not have a place for each value, so its identifiers were left out.",
                column=link.column,
            )
        )
    return values


def _joined(columns: list[list[str]]) -> list[str]:
    """Places from parallel lists of their parts, smallest first."""
    count = max(map(len, columns), default=0)
    # One country belongs to each of several cities, but one city could lie in any of several countries.
    start = next((at for at, parts in enumerate(columns) if len(parts) == count), 0)
    lined_up = (parts * count if len(parts) == 1 else parts for parts in columns[start:])
    places = [", ".join(dict.fromkeys(filter(None, slot))) for slot in zip_longest(*lined_up, fillvalue="")]
    return places + _joined(columns[:start]) if start else places
