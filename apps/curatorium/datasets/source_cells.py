"""A field's values as cells of the source's table, changed as little as can be: reading in reverse."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from curatorium.catalog.fields import FieldKind
from curatorium.datasets.source_layout import AS_LIST, Row, SourceLayout
from curatorium.imports.readers.column_names import meaning_of
from curatorium.imports.readers.values import plain_text, years_in_words
from curatorium.review.statements import Statement
from curatorium.terms.places import Kind, read_places
from curatorium.terms.text import fold

Values = Sequence[Statement]
_VOCABULARY = re.compile(r"(?<![a-z])(ulan|tgn|aat|wikidata)(?![a-z])", re.IGNORECASE)


def cells_for(layout: SourceLayout, field: str, row: Row, old: Values, new: Values) -> Row:
    """The field's cells once it holds `new`. `row` was read as `old`. Any column that it lacks is ours."""
    return _Rewriting(layout, field, row, old, new).cells()


@dataclass
class _Slot:
    """One value in a cell, with what stands at the same place in the columns beside it."""

    column: str
    cells: Row

    def spells(self, value: Statement) -> bool:
        return self.cells[self.column] == value.wording

    def says(self, value: Statement) -> bool:
        """A reader may have added a qualifier to the text, or taken a biography from it."""
        text = fold(plain_text(self.cells[self.column]))
        return text in fold(value.wording) or fold(value.unqualified) in text


class _Rewriting:
    def __init__(self, layout: SourceLayout, field: str, row: Row, old: Values, new: Values) -> None:
        self.layout, self.columns, self.row, self.old, self.new = layout, layout.fields[field], row, old, new
        self.was, self.now = ([value.wording for value in side] for side in (old, new))

    def cells(self) -> Row:
        columns, is_reworded = self.columns, self.was != self.now
        cells = {name: self.row[name] for name in columns.every}
        if is_reworded and "; ".join(self.was) == "; ".join(self.now):
            return cells  # the same words, which the reader parts otherwise
        if not self.new and columns.field.kind is not FieldKind.NAME:
            return dict.fromkeys(cells, "")  # or a lesser column would stand in
        if not columns.parts:
            cells |= self._in_slots() if columns.worded else {}
        elif is_reworded:
            cells |= self._places()
        if is_reworded:
            cells |= dict.fromkeys(columns.statement[:1], "\n".join(self.now))
        return cells | (self._years() if columns.begin or columns.end else {}) | self._authorities()

    def _in_slots(self) -> Row:
        """A value stays in its column. So does what was never read as one, such as a sitter."""
        worded, before = self.columns.worded, self._slots()
        unread, held = list(before), dict[str, _Slot]()
        for fits, value in product((_Slot.spells, _Slot.says), self.old):
            if value.wording not in held and (fitting := [one for one in unread if fits(one, value)]):
                held[value.wording] = unread.pop(unread.index(fitting[0]))
        gone = [value for value in self.old if value.wording not in self.now]
        freed = [held[value.wording].column for value in gone if value.wording in held]
        after: list[_Slot] = []
        for value in self.new:
            earliest = (
                worded.index(after[-1].column) if after else 0
            )  # or it would come back in another order
            slot = held.get(value.wording)
            if not (slot and worded.index(slot.column) >= earliest and self._is_reusable(slot, value)):
                wish = slot.column if slot else freed.pop(0) if freed else self._free_column(before + after)
                slot = self._new_slot(worded[max(earliest, worded.index(wish))], value)
            after.append(slot)
        after += [slot for slot in unread if not any(map(slot.says, gone))]
        cells = {}
        for column in worded:
            was, now = ([slot.cells for slot in side if slot.column == column] for side in (before, after))
            for name in (column, *self.columns.beside(column).values()) if was != now else ():
                cells[name] = self.layout.join(name, [one[name] for one in now])
        return cells

    def _slots(self) -> list[_Slot]:
        slots = []
        for column in self.columns.worded:
            names = (column, *self.columns.beside(column).values())
            texts = {name: self.layout.split(name, self.row[name]) for name in names}
            for at, text in enumerate(texts[column]):
                if text:
                    slots.append(_Slot(column, {name: "".join(texts[name][at : at + 1]) for name in names}))
        return slots

    def _is_reusable(self, slot: _Slot, value: Statement) -> bool:
        """Whether the source's own spelling of a value says all that is wanted, and nothing else."""
        others = (wording for wording in self.was if wording not in value.wording)
        is_same = any((one.wording, one.authority) == (value.wording, value.authority) for one in self.old)
        return is_same and not any(wording in slot.cells[slot.column] for wording in others)

    def _free_column(self, taken: Sequence[_Slot]) -> str:
        """For a value that replaces none. Numbered columns hold one each."""
        first, used = self.columns.worded[0], {slot.column for slot in taken}
        empty = next((name for name in self.columns.worded if name not in used), first)
        return empty if re.search(r"\d", empty) else first

    def _new_slot(self, column: str, value: Statement) -> _Slot:
        beside, text, details = self.columns.beside(column), value.wording, {"role": value.role}
        if _may_hold(beside.get("authority"), value):
            details["authority"] = value.authority
        if "qualifier" in beside and value.qualifier and fold(text).startswith(fold(value.qualifier) + " "):
            details["qualifier"], text = text[: len(value.qualifier)], text[len(value.qualifier) :].strip()
        return _Slot(column, {column: text} | {name: details.get(part, "") for part, name in beside.items()})

    def _places(self) -> Row:
        columns, slots = self.columns, list(map(self._place, self.now))
        cells = {
            name: self.layout.join(name, [one.get(name, "") for one in slots])
            for name in columns.worded + columns.parts
        }
        # What the place is, such as "Made in", holds for its correction. A doubt was part of the old wording.
        doubts = columns.details["qualifier"] if any(one.qualifier for one in self.old) else []
        return cells | dict.fromkeys(doubts, "")

    def _place(self, wording: str) -> Row:
        """The country and unchanged parts go to their columns, and the rest to the place's or town's."""
        whole, parts, pieces, cells = self.columns.worded[:1], self.columns.parts, wording.split(", "), {}
        has_column = "country" in meaning_of(parts[-1]).senses and not (whole and self.now[1:])
        if has_column and any(one.kind is Kind.COUNTRY for one in read_places(pieces[-1]).places):
            cells[parts[-1]] = pieces.pop()
        free = [] if whole else [name for name in parts if name not in cells]
        while pieces and (
            kept := [one for one in free if pieces[-1] in self.layout.split(one, self.row[one])]
        ):
            cells[kept[-1]], free = pieces.pop(), free[: free.index(kept[-1])]
        if pieces:
            towns = [name for name in free if self.row[name] or re.search("(?i)city|town", name)]
            column = (whole or towns or free or [min(cells, key=parts.index)])[0]
            cells[column] = ", ".join(filter(None, [*pieces, cells.get(column)]))
        return cells

    def _years(self) -> Row:
        """They follow the date, and not the name of a period that is left without one."""
        columns, cells = self.columns, {}
        span = _span([] if self.now[0] in self.was[1:] else self.new)
        if not columns.worded and self.now != [years_in_words(*span)]:
            cells[columns.spare] = "; ".join(self.now)
        if span != _span(self.old):
            sign = -1 if any("bce" in meaning_of(name).senses for name in columns.begin) else 1
            for names, year in zip((columns.begin, columns.end), span, strict=True):
                cells |= dict.fromkeys(names, "" if year is None or sign < 0 < year else str(sign * year))
        return cells

    def _authorities(self) -> Row:
        """Identifiers for which the source has no column get one beside the field's."""
        first = self.columns.worded[:1] * (not self.columns.parts)
        own = self.columns.beside(first[0]).get("authority") if first else None
        column = self.columns.every[0]
        is_stale = f"{column} URI" in self.columns.details["authority"] and own != f"{column} URI"
        if not is_stale and all(_may_hold(own, value) for value in self.new if value.authority):
            return {}
        mark = self.layout.separator(column).replace(AS_LIST, "|")
        uris = [value.authority for value in self.new]
        return {f"{column} URI": mark.join(uris) if any(uris) else ""}


def _may_hold(column: str | None, value: Statement) -> bool:
    """A column that is named for one vocabulary takes no other's identifiers."""
    return column is not None and all(one.lower() in value.authority for one in _VOCABULARY.findall(column))


def _span(values: Values) -> tuple[int | None, int | None]:
    return next(((one.year_begin, one.year_end) for one in values), (None, None))
