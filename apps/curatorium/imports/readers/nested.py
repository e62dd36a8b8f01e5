"""Reads JSON and XML records: each by its standard, or else as a row whose columns are its paths."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, capitalised, joined
from curatorium.imports.readers import limits
from curatorium.imports.readers.column_names import target_named
from curatorium.imports.readers.columns import NestedColumns, SourceRow
from curatorium.imports.readers.mapped import Table
from curatorium.imports.readers.targets import ColumnMap, Layout, recognise
from curatorium.imports.readers.values import checked
from curatorium.imports.records import Reading, Record, Rejected, place_in_words

_MOST_SHAPES = 1000


class Standard(NamedTuple):
    """A format that has a reader of its own, and no columns to map."""

    name: str
    records: Callable[[SourceRow, list[str]], Iterable[Record]]


# None for a record of no standard. It raises Refused for what is no object's record.
StandardOf = Callable[[SourceRow], Standard | None]


class _Layout:
    """The records of one layout. Its table widens when a late record brings a column that matters."""

    def __init__(self, layout: Layout, separator: str, column_map: ColumnMap) -> None:
        self.layout, self.column_map = layout, column_map
        self.columns = NestedColumns(separator)
        self.sample: list[SourceRow] = []
        self._table: Table | None = None

    def learn(self, row: SourceRow) -> None:
        new = self.columns.learn(row.source)
        if self._table is None:
            self.sample.append(row)
        elif new and (self.layout.name or any(target_named(column.wording) for column in new)):
            # Records have gone in, so the id must not move to another column.
            self.column_map = {**self.column_map, "id": self._table.mapping["id"]}
            self.sample, self._table = [*self.sample[: 2 * limits.SAMPLE_RECORDS], row], None

    @property
    def table(self) -> Table:
        self._table = self._table or Table(self.columns.by_name, self.layout, self.column_map, self.sample)
        return self._table


class _Layouts:
    def __init__(self, separator: str, column_map: ColumnMap) -> None:
        self.separator, self.column_map = separator, column_map
        self.by_name: dict[str, _Layout] = {}
        self._by_keys: dict[tuple[str, ...], _Layout] = {}

    def learn(self, row: SourceRow) -> _Layout:
        if not (found := self._by_keys.get(keys := tuple(row.source))):
            layout = recognise(tuple(one.name for one in NestedColumns(self.separator).learn(row.source)))
            if layout.name not in self.by_name and (layout.name or not self.by_name):
                self.by_name[layout.name] = _Layout(layout, self.separator, self.column_map)
            found = self.by_name[layout.name] if layout.name else next(iter(self.by_name.values()))
            if len(self._by_keys) < _MOST_SHAPES:
                self._by_keys[keys] = found
        found.learn(row)
        return found


def read_nested(
    form: str,
    separator: str,
    rows: Iterator[SourceRow | Rejected],
    standard_of: StandardOf,
    column_map: ColumnMap,
    warnings: list[str],
) -> Reading:
    """`separator` joins the steps of a column's path."""
    layouts = _Layouts(separator, column_map)
    sample: list[SourceRow | Rejected] = []
    names: dict[str, None] = {}
    why_not = ""
    for row in rows:
        sample.append(row)
        if isinstance(row, Rejected):
            why_not = why_not or Message(
                "no record can be read. At %(place)s: %(reason)s",
                place=place_in_words(row.place),
                reason=row.reason,
            )
        else:
            try:
                standard = standard_of(row)
            except Refused as refusal:
                why_not = why_not or str(refusal)
            else:
                names[standard.name if standard else layouts.learn(row).layout.name] = None
        if len(sample) >= limits.SAMPLE_RECORDS * (1 if names else 10):
            break
    if not names:
        raise Refused(
            why_not or Message("it holds no records: it is an empty list, or a search that found nothing.")
        )

    def records() -> Iterator[Record | Rejected]:
        for row in chain(sample, rows):
            try:
                if isinstance(row, Rejected):
                    yield row
                elif standard := standard_of(row):
                    yield from map(checked, standard.records(row, warnings))
                else:
                    yield layouts.learn(row).table.record(row)
            except Refused as refusal:
                yield Rejected(row.place, capitalised(str(refusal)), getattr(row, "source", {}))
        if first:
            first.table.describe(reading)  # with the columns that came late

    reading = Reading(joined([form, *names], ", "), records(), warnings=warnings)
    if first := next((one for one in layouts.by_name.values() if one.sample), None):
        first.table.describe(reading)
        warnings += first.table.doubts()
    elif column_map:
        raise Refused(Message("it is %(format)s, which has no columns to map.", format=next(iter(names))))
    return reading
