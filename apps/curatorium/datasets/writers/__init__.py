"""The export formats. A writer fills a new path and returns the number of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from curatorium.datasets.selection import Progress, Selection
from curatorium.datasets.writers.jsonl import write_jsonl, write_proposals
from curatorium.datasets.writers.llava import write_llava


@dataclass(frozen=True)
class Format:
    label: str
    description: str
    write: Callable[[Selection, Path, Progress], int]
    is_folder: bool = False


FORMATS = {
    "llava": Format(
        "Training set (LLaVA)",
        "What people accepted, corrected or let stand, as questions and answers with images.",
        write_llava,
        is_folder=True,
    ),
    "jsonl": Format("Catalogue (JSON Lines)", "Each object's current values and images.", write_jsonl),
    "proposals": Format("Proposals (JSON Lines)", "What one run proposed, right or wrong.", write_proposals),
}
