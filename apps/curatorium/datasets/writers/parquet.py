"""Hugging Face Parquet for TRL, with the images inside: answers to learn, or preferences between two."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from curatorium.catalog.splits import SPLITS
from curatorium.datasets.rows import Row
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.description import PROVENANCE, Layout
from curatorium.datasets.writers.training import image_name, provenance, training_rows

Example = dict[str, Any]
GROUP_ROWS, GROUP_BYTES, FILE_BYTES = 1000, 32 * 2**20, 500 * 2**20

_USAGE = """\
```python
from datasets import load_dataset
from trl import {0}Config, {0}Trainer

data = load_dataset("path/to/this/folder")
{0}Trainer(model, args={0}Config(max_length=None), train_dataset=data["train"]).train()
```

Keep `max_length=None`, or image tokens are cut off. A split without rows has no file."""
_SFT = Layout(
    "Questions about cultural objects with their answers and images, for supervised fine-tuning.",
    _USAGE.format("SFT") + " A conversation gives one row for each of its answers.",
    is_parquet=True,
)
_DPO = Layout(
    "Preference pairs about cultural objects: what a person vouched for, and the model's answer it replaced.",
    _USAGE.format("DPO"),
    is_parquet=True,
    is_preferences=True,
)


def write_sft(selection: Selection, folder: Path, progress: Progress) -> int:
    with training_rows(selection, folder, progress, _SFT, bool) as rows:
        return _write(rows, folder, ["prompt", "completion"], _completions)


def write_dpo(selection: Selection, folder: Path, progress: Progress) -> int:
    with training_rows(selection, folder, progress, _DPO, lambda row: row.rejected) as rows:
        return _write(rows, folder, ["prompt", "chosen", "rejected"], _preferences)


def _said(role: str, text: str) -> list[dict[str, str]]:
    return [{"role": role, "content": text}]


def _completions(row: Row) -> Iterator[Example]:
    """As prompt and completion, which is how TRL puts the loss on the answer alone."""
    earlier: list[dict[str, str]] = []
    for question, answer in [(row.question, row.answer), *row.turns]:
        prompt, completion = earlier + _said("user", question), _said("assistant", answer)
        yield {"prompt": prompt, "completion": completion}
        earlier = prompt + completion


def _preferences(row: Row) -> Iterator[Example]:
    asked = {"prompt": _said("user", row.question), "chosen": _said("assistant", row.answer)}
    return (asked | {"rejected": _said("assistant", wrong)} for wrong in row.rejected)


def _schema(conversations: list[str]) -> pa.Schema:
    messages = pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())]))
    columns = [
        ("id", pa.string()),
        ("images", pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())]))),
        *((name, messages) for name in conversations),
        *((name, pa.int32() if name == "reviewers" else pa.string()) for name in PROVENANCE),
    ]
    features = {"images": [{"_type": "Image"}]}  # so that `datasets` decodes them
    return pa.schema(columns, {"huggingface": json.dumps({"info": {"features": features}})})


def _write(
    rows: Iterator[Row],
    folder: Path,
    conversations: list[str],
    examples_of: Callable[[Row], Iterator[Example]],
) -> int:
    schema, written = _schema(conversations), 0
    with ExitStack() as stack:
        shards = {
            name: stack.enter_context(closing(_Shards(folder / "data", name, schema))) for name in SPLITS
        }
        for row in rows:
            images = [{"bytes": row.image.path.read_bytes(), "path": image_name(row)}] if row.image else []
            for at, example in enumerate(examples_of(row)):
                name = f"{row.id}#{at + 1}" if at else row.id
                shards[row.split].add({"id": name, "images": images, **example, **provenance(row)})
                written += 1
    return written


class _Shards:
    """One split's files."""

    def __init__(self, folder: Path, split: str, schema: pa.Schema) -> None:
        self._folder, self._split, self._schema = folder, split, schema
        self._waiting: list[Example] = []
        self._bytes = self._finished = 0
        self._writer: pq.ParquetWriter | None = None

    def add(self, example: Example) -> None:
        self._waiting.append(example)
        self._bytes += sum(len(image["bytes"]) for image in example["images"])
        if len(self._waiting) >= GROUP_ROWS or self._bytes >= GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        path = self._folder / f"{self._split}-{self._finished:05}.parquet"
        if self._writer is None:
            self._folder.mkdir(exist_ok=True)
            # With room in the dictionary, an image that several rows of a group show is stored once.
            self._writer = pq.ParquetWriter(path, self._schema, dictionary_pagesize_limit=2 * GROUP_BYTES)
        waiting, self._waiting, self._bytes = self._waiting, [], 0
        self._writer.write_table(pa.Table.from_pylist(waiting, self._schema))
        if path.stat().st_size >= FILE_BYTES:
            self._writer.close()
            self._writer, self._finished = None, self._finished + 1

    def close(self) -> None:
        if self._waiting:
            self._flush()
        if self._writer:
            self._writer.close()
