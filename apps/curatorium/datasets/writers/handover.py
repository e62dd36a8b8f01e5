"""The hand-over: an object a row, in the source's own columns, for the collection system to take in."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from curatorium.catalog.models import Object
from curatorium.core.batches import Spool
from curatorium.core.translation import Message
from curatorium.datasets.handover import Pending, Stage, pending_in
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.source_layout import Row, SourceLayout
from curatorium.datasets.withheld import listed
from curatorium.datasets.writers.tables import Cells, write_csv, write_xlsx
from curatorium.imports.readers.spreadsheet_guards import without_formula
from curatorium.terms.encodings import encoding_name


def _note_on(stage: Stage, count: int) -> str:
    return {
        Stage.NOT_TAKEN: Message(
            "Changes that are here again, since the source's last export still lacked them: %(count)s.",
            count=count,
        ),
        Stage.AWAITED: Message(
            "Changes that an earlier hand-over holds, and that have not come back yet: %(count)s. "
            "If that file was lost, hand over again and repeat them (--repeat).",
            count=count,
        ),
        Stage.DISPUTED: Message(
            "Changes that are held back until someone decides them in “Changes in the source”: %(count)s.",
            count=count,
        ),
    }[stage]


class _Table:
    """A system takes an empty cell for a deletion, so a row repeats the source where it has no change."""

    def __init__(self, selection: Selection, progress: Progress) -> None:
        assert selection.collection
        self._selection, self._collection = selection, selection.collection.pk
        self.layout, self._rows = SourceLayout(selection.collection), Spool[Row]()
        self._used, self._left = dict[str, None](), Counter[Stage]()
        self._due = {Stage.DUE, Stage.NOT_TAKEN, *[Stage.AWAITED] * selection.repeat}
        self._parted: list[str] = []
        for batch in selection.batches(progress):
            self._add(batch)
        known = [name for name in self.layout.columns if name in self._used]
        self.header = list(dict.fromkeys([*self.layout.identifiers, *known, *self._used]))
        self._tell()

    def _add(self, objects: list[Object]) -> None:
        raws = Object.objects.filter(pk__in=[obj.pk for obj in objects]).values_list("pk", "raw")
        rows = {pk: self.layout.row_of(json.loads(raw)) for pk, raw in raws}
        pending = defaultdict[int, list[Pending]](list)
        for one in pending_in(rows, self.layout):
            pending[one.change.object_id].append(one)
            self._left[one.stage] += one.stage not in self._due or one.stage is Stage.NOT_TAKEN
        for obj in objects:
            if due := [one for one in pending[obj.pk] if one.stage in self._due]:
                row = rows[obj.pk] | {self.layout.identifiers[0]: obj.external_id}
                for one in pending[obj.pk]:  # the source's old cell would undo a change that is on its way
                    row |= {} if one.stage is Stage.DISPUTED else one.cells
                for one in due:
                    self._note(obj, one)
                self._rows.append(row)
                self._selection.written.add(self._collection, obj.external_id)

    def _note(self, obj: Object, one: Pending) -> None:
        self._used |= dict.fromkeys(one.cells)
        self._selection.handed.append(one.change)
        column = self.layout.fields[one.change.field].every[0]
        if any(self.layout.would_part(column, value["wording"]) for value in one.change.new):
            self._parted.append(obj.external_id)

    def _tell(self) -> None:
        notes = self._selection.notes
        notes += [_note_on(stage, count) for stage, count in self._left.items() if count]
        if self.layout.columns and (
            added := [name for name in self.header if name not in self.layout.columns]
        ):
            notes.append(
                Message(
                    "The source has no such columns, so they were added: %(columns)s.", columns=_listed(added)
                )
            )
        if self._parted:
            notes.append(
                Message(
                    "A value holds its column's separator, and may be split: see %(places)s.",
                    places=_listed(self._parted),
                )
            )

    def __iter__(self) -> Iterator[Cells]:
        return ([row.get(name, "") for name in self.header] for row in self._rows)


def _listed(names: list[str]) -> str:
    return listed(names, 10)


def hand_over_xlsx(selection: Selection, path: Path, progress: Progress) -> int:
    table = _Table(selection, progress)
    return write_xlsx(path, table.header, table)


def hand_over_csv(selection: Selection, path: Path, progress: Progress) -> int:
    table = _Table(selection, progress)
    if guarded := [row[0] for row in table if any(without_formula(cell) != cell for cell in row)]:
        selection.notes.append(
            Message(
                "A cell that a spreadsheet would run as a formula has an apostrophe before it: see "
                "%(places)s. The hand-over for Excel needs none.",
                places=_listed(guarded),
            )
        )
    delimiter, encoding = (
        table.layout.dialect.get(*one) for one in (("delimiter", ","), ("encoding", "utf-8-sig"))
    )
    try:
        return write_csv(path, table.header, table, without_formula, delimiter, encoding)
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        selection.notes.append(
            Message(
                "The file is UTF-8, since the source's %(encoding)s has no “%(letter)s”.",
                encoding=encoding_name(encoding),
                letter=letter,
            )
        )
        return write_csv(path, table.header, table, without_formula, delimiter)
