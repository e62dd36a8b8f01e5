"""What a hand-over holds: the changes that the source lacks, less those that are already on their way.

Nothing is marked as closed: a change is, for as long as the source's cells say what the catalogue does.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from enum import Enum, auto
from typing import Any

from curatorium.catalog.claims import repeats
from curatorium.catalog.fields import FIELDS
from curatorium.datasets.changes import is_changed
from curatorium.datasets.models import HandedChange
from curatorium.datasets.source_cells import cells_for
from curatorium.datasets.source_layout import Row, SourceLayout
from curatorium.imports.models import Entry
from curatorium.imports.readers.spreadsheet_guards import without_formula
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal
from curatorium.review.field_state import FieldState, Key, field_states
from curatorium.review.queries import standing_decisions
from curatorium.review.statements import Statement


class Stage(Enum):
    DUE = auto()
    NOT_TAKEN = auto()  # handed over, and yet the source's next export lacked it. So it is due again.
    AWAITED = auto()  # handed over, and no export has come since
    DISPUTED = auto()  # the source has changed it too, and nobody has yet chosen between them


@dataclass(frozen=True)
class Pending:
    change: HandedChange  # unsaved
    stage: Stage
    cells: Row


def pending_in(rows: dict[int, Row], layout: SourceLayout) -> Iterator[Pending]:
    """`rows` are the source's, by the object's id. What it said in another form is filled in."""
    states, history, entries = field_states(rows), defaultdict(list), defaultdict(list)
    for change in HandedChange.objects.filter(object__in=rows).order_by("pk"):
        history[change.object_id, change.field].append(change)
    imported = Entry.objects.filter(object__in={pk for pk, _ in history}, of__withdrawal=None).order_by("pk")
    for pk, when, stated, changes in imported.values_list(
        "object", "of__source__created", "stated", "changes"
    ):
        entries[pk].append((when, stated, changes))
    offers = Proposal.objects.filter(object__in=rows, run__task=SOURCE_TASK, status=Proposal.Status.PROPOSED)
    undecided = offers.exclude(pk__in=standing_decisions().filter(proposal__in=offers).values("proposal"))
    disputed = set(undecided.values_list("object", "field"))
    for key in ((pk, name) for pk in rows for name in FIELDS):
        _complete(rows[key[0]], key[1], states[key], layout)
        if (earlier := history.get(key, [])) or is_changed(states[key]):
            since = [
                key[1] in changes
                for when, stated, changes in entries[key[0]]
                if earlier and when > earlier[-1].created and key[1] in stated.split()
            ]
            yield from _pending(key, states[key], earlier, since, key in disputed, rows[key[0]], layout)


def _complete(row: Row, field: str, state: FieldState, layout: SourceLayout) -> None:
    """Where a value came from a file without these columns, an empty cell would delete it."""
    if state.in_source and not any(row[name] for name in layout.fields[field].every):
        cells = cells_for(layout, field, row, [], list(map(Statement.of, state.in_source)))
        row |= {name: cell for name, cell in cells.items() if name in row}


def _pending(
    key: Key,
    state: FieldState,
    earlier: Sequence[HandedChange],
    since: Sequence[bool],
    is_disputed: bool,
    row: Row,
    layout: SourceLayout,
) -> Iterator[Pending]:
    """`since` has each import of the field after its last hand-over, and whether that changed it."""
    old = list(map(Statement.of, state.in_source))
    new = list(map(Statement.of, state.current)) if state.is_edited else _without_undone(old, earlier, since)
    cells = cells_for(layout, key[1], row, old, new)
    is_lacking = any(
        row[name] not in (cell, without_formula(cell)) for name, cell in cells.items() if name in row
    )
    change = HandedChange(
        object_id=key[0],
        field=key[1],
        old=list(map(asdict, old)),
        new=list(map(asdict, new)),
        takes_back=not state.is_edited,
    )
    if earlier and _essence(earlier[-1].new) == _essence(change.new):
        stage = (Stage.NOT_TAKEN if is_lacking else None) if since else Stage.AWAITED
    else:
        # Though its cells are the source's, it may add an identifier, or replace one that is on its way.
        is_news = (cells.keys() - row.keys() and is_changed(state)) or (earlier and not since)
        stage = Stage.DUE if is_lacking or is_news else None
    if stage:
        is_ours = any(repeats(old, _statements(one.new)) for one in earlier)
        yield Pending(change, Stage.DISPUTED if is_disputed and not is_ours else stage, cells)


def _without_undone(
    said: list[Statement], earlier: Sequence[HandedChange], since: Sequence[bool]
) -> list[Statement]:
    """What the source says, unless it has that from a hand-over and the decision has been undone."""
    if earlier[-1].takes_back and any(since[1:]):
        return said  # it has changed its mind since it was told
    for change in reversed(earlier):
        if not change.takes_back and repeats(said, _statements(change.new)):
            said = _statements(change.old)
    return said


def _statements(stored: list[dict[str, Any]]) -> list[Statement]:
    return [Statement(**one) for one in stored]


def _essence(values: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    """As much as a source's table can hold."""
    return [(one["wording"], one["authority"], one["year_begin"], one["year_end"]) for one in values]
