"""The two formats that put one JSON object on each line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from curatorium.catalog.documents import object_document
from curatorium.catalog.fields import active_fields
from curatorium.catalog.images import write_full_size
from curatorium.catalog.models import Image
from curatorium.datasets.selection import Progress, Selection
from curatorium.proposals.exchange import proposal_line

# JSON leaves these bare, and many readers take them for the end of a line.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def write_jsonl(selection: Selection, path: Path, progress: Progress) -> int:
    fields = active_fields()

    def copied(image: Image) -> dict[str, Any]:
        copy = Path(f"{path.stem}_images", f"{image.sha256}.jpg")
        if not (path.parent / copy).exists():
            (path.parent / copy).parent.mkdir(exist_ok=True)
            write_full_size(image, path.parent / copy)
        return {"path": copy.as_posix(), "width": image.width, "height": image.height}

    documents = (
        {**object_document(obj, claims, fields), "images": [copied(view.image) for view in obj.views.all()]}
        for obj, claims in selection.with_claims(progress)
    )
    return _write_lines(path, documents)


def write_proposals(selection: Selection, path: Path, progress: Progress) -> int:
    """A failed proposal is left out, since null would pass it off as an abstention."""

    def lines() -> Iterator[dict[str, Any]]:
        assert selection.run
        answered = selection.run.proposals.exclude(status="failed").select_related("object")
        for batch in selection.batches(progress):
            for proposal in answered.filter(object__in=batch).order_by("object_id", "pk"):
                selection.written.add(proposal.object.collection_id, proposal.object.external_id)
                yield proposal_line(proposal)

    return _write_lines(path, lines())


def _write_lines(path: Path, documents: Iterable[dict[str, Any]]) -> int:
    rows = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for document in documents:
            file.write(json.dumps(document, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
            rows += 1
    return rows
