"""The export formats. A writer fills a new path and returns the number of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from curatorium.core.translation import Message
from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.changes import write_changes
from curatorium.datasets.writers.errata import write_errata
from curatorium.datasets.writers.handover import hand_over_csv, hand_over_xlsx
from curatorium.datasets.writers.jsonl import write_jsonl, write_proposals
from curatorium.datasets.writers.linked_art import write_linked_art
from curatorium.datasets.writers.llava import write_llava
from curatorium.datasets.writers.lmms_eval import write_lmms_eval
from curatorium.datasets.writers.tables import write_catalogue, write_csv, write_xlsx


@dataclass(frozen=True)
class Format:
    label: str
    description: str
    write: Callable[[Selection, Path, Progress], int]
    suffix: str = ""  # of its one file. A training set is a folder, and has none.
    only_changed: bool = False

    @property
    def is_training_set(self) -> bool:
        return not self.suffix


def _write_parquet(selection: Selection, folder: Path, progress: Progress, preferences: bool = False) -> int:
    from curatorium.datasets.writers import parquet  # pyarrow is slow to import, and seldom needed

    return (parquet.write_dpo if preferences else parquet.write_sft)(selection, folder, progress)


FORMATS = {
    "llava": Format(
        Message("Training set (LLaVA)"),
        Message("Questions and answers with images, for LLaVA-NeXT and Pangea."),
        write_llava,
    ),
    "jsonl": Format(
        Message("Catalogue (JSON Lines)"),
        Message("Each object's current values and images."),
        write_jsonl,
        ".jsonl",
    ),
    "csv": Format(
        Message("Catalogue (CSV)"),
        Message("An object a row. It can be imported again."),
        partial(write_catalogue, write_csv),
        ".csv",
    ),
    "xlsx": Format(
        Message("Catalogue (Excel)"),
        Message("A workbook that can be imported again."),
        partial(write_catalogue, write_xlsx),
        ".xlsx",
    ),
    "linked-art": Format(
        Message("Catalogue (Linked Art)"),
        Message("JSON-LD, with machine-made statements marked."),
        write_linked_art,
        ".jsonld",
    ),
    "handover-csv": Format(
        Message("Hand-over (CSV)"),
        Message("What has changed since the last hand-over, in your collection system's own columns."),
        hand_over_csv,
        ".csv",
        only_changed=True,
    ),
    "handover-xlsx": Format(
        Message("Hand-over (Excel)"),
        Message("The same, as a workbook."),
        hand_over_xlsx,
        ".xlsx",
        only_changed=True,
    ),
    "changes-csv": Format(
        Message("Accepted changes (CSV)"),
        Message("Old and new values, with who, when and why."),
        partial(write_changes, write_csv),
        ".csv",
        only_changed=True,
    ),
    "changes-xlsx": Format(
        Message("Accepted changes (Excel)"),
        Message("Old and new values, as a workbook."),
        partial(write_changes, write_xlsx),
        ".xlsx",
        only_changed=True,
    ),
    "parquet": Format(
        Message("Training set (Parquet)"),
        Message("Questions and answers with images, for Hugging Face TRL."),
        _write_parquet,
    ),
    "dpo": Format(
        Message("Preference pairs (Parquet)"),
        Message("Each correction beside the model's wrong answer, for DPO."),
        partial(_write_parquet, preferences=True),
    ),
    "lmms-eval": Format(
        Message("Test task (lmms-eval)"),
        Message("The test split, as a task that lmms-eval runs."),
        write_lmms_eval,
    ),
    "proposals": Format(
        Message("Proposals (JSON Lines)"),
        Message("What one run proposed, right or wrong."),
        write_proposals,
        ".jsonl",
    ),
    "errata": Format(
        Message("Errata (JSON Lines)"),
        Message("Imported pairs that were corrected or rejected, for their dataset's makers."),
        write_errata,
        ".jsonl",
    ),
}
TRAINING_FORMATS = {name: format for name, format in FORMATS.items() if format.is_training_set}
