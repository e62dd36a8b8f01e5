"""What people have changed, a field a row: from what the source last said to what now stands."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.utils import timezone

from curatorium.catalog.claims import Change
from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Claim, Object, Source
from curatorium.datasets.changes import is_changed
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.tables import PARTS, Cells, SheetWriter, entry, linked_fields
from curatorium.imports.readers.own_tables import (
    BETWEEN,
    CHANGE_COLUMNS,
    EXACT,
    URI,
    Entry,
    exact_cell,
    shown,
    shown_uris,
)
from curatorium.review.field_state import FieldState, field_states


def write_changes(write: SheetWriter, selection: Selection, path: Path, progress: Progress) -> int:
    uris = [f"old{URI}", f"new{URI}"] if linked_fields(selection) else []

    def rows() -> Iterator[Cells]:
        for batch in selection.batches(progress):
            states = field_states([obj.pk for obj in batch])
            for obj in batch:
                for name in FIELDS:
                    if is_changed(states[obj.pk, name]):
                        selection.written.add(obj.collection_id, obj.external_id)
                        yield _change(obj, states[obj.pk, name], bool(uris))

    return write(path, [*CHANGE_COLUMNS, *uris, EXACT], rows())


def _entries(claims: Iterable[Claim]) -> list[Entry]:
    return [entry(PARTS, (getattr(claim, part) for part in PARTS)) for claim in claims]


def _change(obj: Object, state: FieldState, with_uris: bool) -> Cells:
    old, new = state.in_source, state.current
    makers = [one for one in state.reviews if Change(**one.result).alters or one.result["confirmed"]]
    maker = max(makers + state.replacements or state.reviews, key=lambda one: one.pk)
    sources = [_source_of(claim) for claim in new] + [claim.citation for claim in new]
    if maker in state.replacements:
        sources.append(f"Replaced throughout the collection (replacement {maker.submission.replacement_id})")
    return [
        obj.external_id,
        maker.field,
        shown(_entries(old)),
        shown(_entries(new)),
        str(maker.submission.user or "The command line"),
        timezone.localtime(maker.submission.created).isoformat(timespec="seconds"),
        BETWEEN.join(dict.fromkeys(filter(None, sources))) or f"Emptied by {maker.submission.user}",
        *(shown_uris(_entries(side)) for side in (old, new) if with_uris),
        exact_cell({"id": [{"wording": obj.external_id}], "new": _entries(new)}),
    ]


def _source_of(claim: Claim) -> str:
    if claim.source.kind == Source.Kind.POLICY:
        return f"Proposed by {claim.source.name}, accepted by machine, then confirmed by a person"
    return claim.source_description
