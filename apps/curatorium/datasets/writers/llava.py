"""LLaVA's conversations: a JSON array for each split, the images that they name, and a YAML mixture."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import yaml

from curatorium.catalog.splits import SPLITS
from curatorium.catalog.vqa.conversations import IMAGE_TOKEN, USUAL_OPENING
from curatorium.catalog.vqa.models import Kind
from curatorium.catalog.vqa.wording import split_label, split_options
from curatorium.datasets.rows import Row, neutralised
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.description import Layout
from curatorium.datasets.writers.jsonl import JsonArray
from curatorium.datasets.writers.training import copy_image, image_name, provenance, training_rows

_LAYOUT = Layout(
    "Questions about cultural objects with their answers and images, as LLaVA conversations.",
    "From this folder, give LLaVA-NeXT's trainer `--data_path mixture.yaml --image_folder .`. It takes "
    "`json_path` from the working directory, so make that absolute to run from elsewhere. The mixture names "
    "the training split alone: add general data to it, so that the model keeps its other abilities.",
)
_MIXTURE = {"datasets": [{"json_path": "train.json", "sampling_strategy": "all"}]}


def write_llava(selection: Selection, folder: Path, progress: Progress) -> int:
    with training_rows(selection, folder, progress, _LAYOUT, bool) as rows, ExitStack() as stack:
        (folder / "images").mkdir()
        (folder / "mixture.yaml").write_text(yaml.safe_dump(_MIXTURE))
        # ASCII, because the trainer opens the file in the locale's encoding.
        arrays = {name: stack.enter_context(closing(JsonArray(folder / f"{name}.json"))) for name in SPLITS}
        for row in rows:
            copy_image(row, folder)
            arrays[row.split].add(_record(row))
    return sum(array.count for array in arrays.values())


def _record(row: Row) -> dict[str, Any]:
    """A pair keeps the form in which it was published."""
    record = {"id": f"{row.external_id}:{row.field}", **provenance(row), "reviewed": row.reviewers > 0}
    record |= row.published or {}
    if row.image:
        record["image"] = image_name(row)
    # The trainer moves the image token to the front, which must not close up another token around it.
    bare = [turn["value"].replace(IMAGE_TOKEN, "") for turn in record.get("conversations", ())]
    if not bare or bare != list(map(neutralised, bare)) or _needs_options(row, bare[0]):
        opening = USUAL_OPENING * ("image" in record) + row.question
        texts = [opening, row.answer, *(text for turn in row.turns for text in turn)]
        record["conversations"] = [
            {"from": ("human", "gpt")[at % 2], "value": t} for at, t in enumerate(texts)
        ]
    return record


def _needs_options(row: Row, question: str) -> bool:
    """A source may keep them apart. That form stays only for an unreviewed answer that is no mere label."""
    options = split_options(row.question.removeprefix(question.strip()))[1]
    if not options or " ".join(row.question.split()) in " ".join(question.split()):
        return False
    is_spelt_out = split_label(row.answer)[0] is None and any(
        one.casefold() in row.answer.casefold() for one in options
    )
    return not is_spelt_out or (row.kind == Kind.CHOICE and row.reviewers > 0)
