"""The test split as a task of lmms-eval: its rows, their images, a YAML file and the code that it names."""

import re
import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

from curatorium.catalog.vqa.wording import split_label
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.datasets.rows import Row, neutralised
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers import lmms_task
from curatorium.datasets.writers.description import Layout
from curatorium.datasets.writers.jsonl import JsonArray
from curatorium.datasets.writers.training import copy_image, image_name, provenance, training_rows
from curatorium.inference.prompts import pair_request

_USAGE = """\
```sh
python -m lmms_eval --include_path path/to/this/folder --tasks {task} \\
  --model MODEL --log_samples --output_path logs
curatorium benchmark log logs/*/*_samples_{task}.jsonl --name MODEL
```

lmms-eval's `exact_match` only compares strings. The second command brings the answers back, to be judged."""
_TASK = """\
task: {task}
dataset_path: json
dataset_kwargs:
  data_files:
    test: test.json
test_split: test
output_type: generate_until
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_target: !function utils.doc_to_target
process_results: !function utils.process_results
generation_kwargs:
  max_new_tokens: 64
  temperature: 0
  do_sample: false
metric_list:
  - metric: exact_match
    aggregation: mean
    higher_is_better: true
  - metric: {row}
    aggregation: !function utils.count
    higher_is_better: true
metadata:
  version: 1
"""


def write_lmms_eval(selection: Selection, folder: Path, progress: Progress) -> int:
    source = selection.snapshot or selection.collection
    task = "_".join(["curatorium", *re.findall("[a-z0-9]+", str(source).lower())])[:80]
    layout = Layout(
        "Test questions about cultural objects, as a task of lmms-eval.", _USAGE.format(task=task)
    )
    with training_rows(selection, folder, progress, layout, _is_test) as rows:
        (folder / "images").mkdir()
        with closing(JsonArray(folder / "test.json")) as array:
            for row in rows:
                copy_image(row, folder)
                array.add(_record(row))
        if not array.count:
            raise Refused(
                Message(
                    "“%(source)s” has no test row with an image, so there is no task to write.", source=source
                )
            )
        (folder / "task.yaml").write_text(_TASK.format(task=task, row=lmms_task.ROW))
        shutil.copyfile(lmms_task.__file__, folder / "utils.py")
    return array.count


def _is_test(row: Row) -> bool:
    return row.split == "test" and row.image is not None and bool(row.references)


def _record(row: Row) -> dict[str, Any]:
    """Asked as a run here asks it."""
    question = pair_request(row.asked, row.kind).prompt if row.pair_id else row.question
    accepted = [reference[0] for reference in row.references]
    if row.kind == "mcq" and split_label(accepted[0])[0] is not None:
        accepted.append(accepted[0][0])
    return {
        "id": row.id,
        **provenance(row),
        "pair": str(row.pair_id or ""),
        "asked": row.asked,
        "image": image_name(row),
        "conversations": [
            {"from": "human", "value": neutralised(question)},
            {"from": "gpt", "value": accepted[0] if row.pair_id else row.answer},
        ],
        "accepted": accepted,
    }
