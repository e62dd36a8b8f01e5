"""What a finished training set holds, for its card and its Croissant file to describe."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from curatorium.catalog.splits import SPLITS
from curatorium.datasets.models import Snapshot
from curatorium.datasets.recipes import Recipe

CHECKSUMS = "SHA256SUMS"
CREDITS = "credits.csv"
CREDITS_COLUMNS = {
    "image": "The image's path, which is made from the SHA-256 of the original file.",
    "collection": "The collection that holds the object.",
    "external_id": "The object's id there.",
    "credit": "The image's credit, or else the object's credit line.",
    "licence": "The image's licence, or else the object's rights. Empty if none is recorded.",
    "source_url": "The object's web page.",
    "knowledge_labels": "Labels that a community has attached to the object.",
}
PROVENANCE = {
    "collection": CREDITS_COLUMNS["collection"],
    "external_id": CREDITS_COLUMNS["external_id"],
    "field": "The catalogue field that is asked for. Empty for a question and answer pair.",
    "language": "The language of the pair, or of the value where one is recorded, or else en.",
    "country": "The object's country.",
    "trust": "two or person (reviewed), auto (a model's, seen by nobody) or source (unreviewed).",
    "reviewers": "How many people vouch for the answer.",
    "source": "Where the answer's words came from.",
    **{name: CREDITS_COLUMNS[name] for name in ("source_url", "credit", "licence")},
}


@dataclass(frozen=True)
class Layout:
    """How one format arranges its rows."""

    purpose: str
    usage: str  # Markdown
    is_parquet: bool = False
    is_preferences: bool = False


@dataclass(frozen=True)
class Contents:
    layout: Layout
    recipe: Recipe
    snapshot: Snapshot | None
    summary: dict[str, Any]
    checksums: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.snapshot.name if self.snapshot else "; ".join(self.recipe.collections)

    @property
    def licences(self) -> list[str]:
        return sorted(self.summary["by"]["licence"])

    @property
    def files(self) -> dict[str, list[str]]:
        """Those that hold rows, by split. A split without any is absent."""
        starts = {
            split: (f"data/{split}-", f"{split}.json") for split in SPLITS if self.summary["splits"][split]
        }
        return {
            split: [name for name in self.checksums if name.startswith(starts[split])] for split in starts
        }
