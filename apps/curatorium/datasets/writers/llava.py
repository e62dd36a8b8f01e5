"""LLaVA's conversations: a JSON array for each split, and the images that they name."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from curatorium.catalog.fields import Field, active_fields
from curatorium.catalog.images import viewable
from curatorium.catalog.models import Object, Source
from curatorium.catalog.queries import ClaimsByField
from curatorium.catalog.splits import SPLITS, split_of
from curatorium.datasets.selection import Progress, Selection
from curatorium.proposals.prompts import field_prompt

_CONTROL_TOKEN = re.compile(r"<(\|[^<>]*\||/?(?:image|video|s)|[\w-]*(?:_|-)[\w-]+)>", re.IGNORECASE)


def neutralised(text: str) -> str:
    """The text with anything that a trainer would take for a control token put in look-alike brackets."""
    return _CONTROL_TOKEN.sub(r"‹\1›", text)


def write_llava(selection: Selection, folder: Path, progress: Progress) -> int:
    (folder / "images").mkdir(parents=True)
    rows: Counter[str] = Counter()
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / f"{name}.json").open("w")) for name in SPLITS}
        fields = active_fields()
        for obj, claims in selection.with_claims(progress):
            split = split_of(obj)
            for record in _records(obj, claims, fields, selection.include_imported, folder):
                # ASCII, because the trainer opens the file in the locale's encoding.
                files[split].write((",\n" if rows[split] else "[\n") + json.dumps(record))
                rows[split] += 1
        for split, file in files.items():
            file.write("\n]\n" if rows[split] else "[]\n")
    return rows.total()


def _records(
    obj: Object, claims: ClaimsByField, fields: list[Field], imported: bool, folder: Path
) -> Iterator[dict[str, Any]]:
    view = next(iter(obj.views.all()), None)
    if view is None:
        return
    image = f"images/{view.image.sha256}.jpg"
    for field in fields:
        trusted = [
            c for c in claims[field.name] if c.confirmed or (imported and c.source.kind == Source.Kind.IMPORT)
        ]
        if not trusted:
            continue
        if not (folder / image).exists():
            shutil.copyfile(viewable(view.image, "large"), folder / image)
        yield {
            "id": f"{obj.external_id}:{field.name}",
            "external_id": obj.external_id,
            "field": field.name,
            "reviewed": all(claim.confirmed for claim in trusted),
            "image": image,
            "conversations": [
                {"from": "human", "value": f"<image>\n{field_prompt(field.name).question}"},
                {"from": "gpt", "value": neutralised("; ".join(claim.wording for claim in trusted))},
            ],
        }
