"""Any number of records, varied from the museum sample, in the forms that the two products take."""

import csv
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from bench import DATA

COLUMNS = ("id", "title", "creator", "culture", "origin", "date_text", "medium", "object_type")
PROPOSED = {"creator": "creator", "origin": "origin", "period": "date_text"}  # field, and its column
_YEAR = re.compile(r"\b1\d{3}\b")
_KINDS_OF_REQUEST = 10


@cache
def _sample() -> list[dict[str, str]]:
    with (DATA / "museum" / "objects.csv").open(encoding="utf-8", newline="") as file:
        return [{name: row[name] for name in COLUMNS} for row in csv.DictReader(file)]


def records(count: int) -> Iterator[dict[str, str]]:
    """Every title is new, and makers and dates have a long tail, so that caches help no more than in life."""
    chance = random.Random(11)
    for number in range(count):
        row, shift = chance.choice(_sample()), chance.randrange(20)
        yield row | {
            "id": f"x{number}",
            "title": f"{row['title']} {number}",
            "creator": row["creator"] and f"{chr(ord('A') + chance.randrange(26))}. {row['creator']}",
            "date_text": _YEAR.sub(lambda year, shift=shift: str(int(year[0]) - shift), row["date_text"]),  # type: ignore[misc]
            "image": f"https://images.invalid/{number}.jpg",  # which neither product fetches
        }


def with_guesses(count: int) -> Iterator[tuple[dict[str, str], dict[str, str], float]]:
    """Each record with a proposal for three fields, half of them another object's, and a confidence."""
    chance = random.Random(12)
    for record in records(count):
        like = chance.choice([record, chance.choice(_sample())])
        guess = {field: like[column] or "Unknown" for field, column in PROPOSED.items()}
        yield record, guess, round(chance.random(), 3)


def write_table(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*COLUMNS, "image"])
        writer.writeheader()
        writer.writerows(records(count))


def write_proposals(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record, guess, confidence in with_guesses(count):
            for field, value in guess.items():
                line = {"external_id": record["id"], "field": field, "value": value, "confidence": confidence}
                file.write(json.dumps(line, ensure_ascii=False) + "\n")


def tasks(count: int) -> Iterator[dict[str, Any]]:
    for record, guess, confidence in with_guesses(count):
        result = [
            {"from_name": field, "to_name": "image", "type": "textarea", "value": {"text": [value]}}
            for field, value in guess.items()
        ]
        yield {
            "data": record,
            "predictions": [{"model_version": "v1", "score": confidence, "result": result}],
        }


def filter_values() -> list[str]:
    """Object types, common and rare, and one that nothing has."""
    types = [row["object_type"] for row in _sample() if row["object_type"]]
    return [*random.Random(13).sample(types, _KINDS_OF_REQUEST - 1), "Astrolabe case"]


def search_words() -> list[str]:
    """Words of titles, common and rare, a number that a few records hold, and a word that none does."""
    words = [word for row in _sample() for word in re.findall("[A-Za-z]{4,}", row["title"])]
    return [*random.Random(14).sample(words, _KINDS_OF_REQUEST - 2), "73519", "zeppelin"]
