"""The museum sample's fixed split, and the strict matching by which memory is measured on it."""

import csv
import hashlib
import re
from collections.abc import Sequence

import numpy as np

from bench import DATA
from curatorium.terms.dates import parse_years

MUSEUM = DATA / "museum"
MEASURES = {"origin": "Country", "culture": "Culture", "period": "Century"}
Row = dict[str, str]


def museum_rows(held_out: bool) -> list[Row]:
    with (MUSEUM / "provenance.csv").open(encoding="utf-8") as file:
        places = {
            row["id"]: {"country": row["country"], "region": row["region_derived"]}
            for row in csv.DictReader(file)
        }
    with (MUSEUM / "objects.csv").open(encoding="utf-8") as file:
        rows = [row | places[row["id"]] for row in csv.DictReader(file)]
    return [
        row for row in rows if held_out == (int(hashlib.sha256(row["id"].encode()).hexdigest(), 16) % 4 == 0)
    ]


def reference(field: str, row: Row) -> str | None:
    if field == "period":
        begin = row["year_begin"]
        return str((int(begin) + int(row["year_end"] or begin)) // 200) if begin else None
    return (row["country"].lower() if field == "origin" else strict_form(field, row["culture"])) or None


def strict_form(field: str, wording: str) -> str | None:
    """What must equal the reference. No synonyms: "Japan" is not "Japanese"."""
    if field == "period":
        years = parse_years(wording)
        return str(sum(years) // 200) if years else None
    part = wording.split(",")[-1] if field == "origin" else re.split(r"[,(]", wording)[0]
    return part.strip().lower()


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """Expected calibration error over ten bins of equal width."""
    gaps = np.array(confidences) - np.array(right)
    bins = np.minimum(np.array(confidences) * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(gaps))
