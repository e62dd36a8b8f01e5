"""How lmms-eval puts this task's questions. Curatorium copies this file into each task that it writes."""

import json
from pathlib import Path
from typing import Any

from PIL import Image

# A log holds no documents, so each sample names its own under this key.
ROW = "curatorium_row"

Document = dict[str, Any]


def doc_to_visual(doc: Document) -> list[Image.Image]:
    with Image.open(Path(__file__).parent / doc["image"]) as picture:
        return [picture.convert("RGB")]


def doc_to_text(doc: Document, *_: Any, **__: Any) -> str:
    return doc["conversations"][0]["value"]


def doc_to_target(doc: Document) -> str:
    return doc["conversations"][1]["value"]


def process_results(doc: Document, results: list[str]) -> dict[str, Any]:
    """The match is a rough one. Curatorium's judge scores the log."""
    said, *right = (" ".join(text.casefold().split()).strip(" .") for text in [results[0], *doc["accepted"]])
    row = {name: doc[name] for name in ("collection", "external_id", "field", "pair", "asked")}
    return {"exact_match": float(said in right), ROW: json.dumps(row)}


def count(rows: list[str]) -> int:
    return len(rows)
