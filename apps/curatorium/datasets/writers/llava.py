"""LLaVA's conversations: a JSON array for each split, and the images that they name."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from curatorium.catalog.fields import active_fields
from curatorium.catalog.models import Claim, Object, Source
from curatorium.catalog.queries import ClaimsByField, current_claims
from curatorium.catalog.splits import SPLITS, split_of
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.llava_pairs import copied, pair_records
from curatorium.ingest.culturalground import PAIR_IMPORT
from curatorium.proposals.prompts import field_prompt

Record = dict[str, Any]
_CONTROL_TOKEN = re.compile(r"<(\|[^<>]*\||/?(?:image|video|s)|[\w-]*(?:_|-)[\w-]+)>", re.IGNORECASE)


def neutralised(text: str) -> str:
    """The text with anything that a trainer would take for a control token put in look-alike brackets."""
    return _CONTROL_TOKEN.sub(r"‹\1›", text)


def write_llava(selection: Selection, folder: Path, progress: Progress) -> int:
    (folder / "images").mkdir(parents=True)
    rows: Counter[str] = Counter()
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / f"{name}.json").open("w")) for name in SPLITS}
        for obj, record in _all_records(selection, folder, progress):
            split = split_of(obj)
            # ASCII, because the trainer opens the file in the locale's encoding.
            files[split].write((",\n" if rows[split] else "[\n") + json.dumps(record))
            rows[split] += 1
        for split, file in files.items():
            file.write("\n]\n" if rows[split] else "[]\n")
    return rows.total()


def _all_records(selection: Selection, folder: Path, progress: Progress) -> Iterator[tuple[Object, Record]]:
    fields, imported = active_fields(), selection.include_imported
    # An import of pairs states each entity's country and name only to file it. Those are no records of its.
    of_pairs = set(
        selection.collection.imports.filter(job__kind=PAIR_IMPORT).values_list("source", flat=True)
    )

    def is_trusted(claim: Claim) -> bool:
        is_imported = claim.source.kind == Source.Kind.IMPORT and claim.source_id not in of_pairs
        return claim.confirmed or (imported and is_imported)

    for batch in selection.batches(progress):
        claims = current_claims(obj.pk for obj in batch)
        for obj in batch:
            stated = {field.name: list(filter(is_trusted, claims[obj.pk][field.name])) for field in fields}
            yield from ((obj, record) for record in _field_records(obj, stated, folder))
        yield from pair_records(batch, imported, folder, neutralised)


def _field_records(obj: Object, claims: ClaimsByField, folder: Path) -> Iterator[Record]:
    view = next(iter(obj.views.all()), None)
    for name, trusted in claims.items():
        if not (view and trusted):
            continue
        yield {
            "id": f"{obj.external_id}:{name}",
            "external_id": obj.external_id,
            "field": name,
            "reviewed": all(claim.confirmed for claim in trusted),
            "image": copied(view.image, folder),
            "conversations": [
                {"from": "human", "value": f"<image>\n{field_prompt(name).question}"},
                {"from": "gpt", "value": neutralised("; ".join(claim.wording for claim in trusted))},
            ],
        }
