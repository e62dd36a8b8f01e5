"""What a model is taught: each image once, with the questions about it. Kept on disk, in any number."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curatorium.catalog.broader_terms import Value, hierarchies_of
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.core.batches import batches
from curatorium.core.storage import appearing_whole, fetched, share
from curatorium.datasets.rows import Picture, Row
from curatorium.datasets.withheld import ObjectKeys, withheld_objects
from curatorium.evaluation.training.plans import Plan
from curatorium.inference.prompts import field_request
from curatorium.terms.dates import YearRange

MOST_EXCHANGES = 16  # behind one copy of an image, since attention grows with the square of their length
_BROADENED = (FieldKind.PLACE, FieldKind.CULTURE, FieldKind.DATE)


class Exchange(NamedTuple):
    question: str
    answer: str
    answer_start: str = ""
    earlier: Sequence[str] = ()  # the questions and answers that led to it, by turns


class Example(NamedTuple):
    collection_id: int
    external_id: str
    image: Picture | None
    exchanges: Sequence[Exchange]


def is_wanted(row: Row, plan: Plan) -> bool:
    """A question about an image that has not arrived would teach the model to answer blind."""
    return not row.missing_image and (not (row.field and plan.fields) or row.field in plan.fields)


def examples_in(rows: Iterable[Row], plan: Plan) -> Iterator[Example]:
    wanted = (row for row in rows if is_wanted(row, plan))
    for obj, its_rows in groupby(wanted, lambda row: (row.collection_id, row.external_id)):
        by_image: dict[Picture | None, list[Exchange]] = {}
        for row in its_rows:
            by_image.setdefault(row.image, []).extend(_exchanges(row, plan))
        for image, exchanges in by_image.items():
            yield from (Example(*obj, image, some) for some in batches(exchanges, MOST_EXCHANGES))


def _exchanges(row: Row, plan: Plan) -> Iterator[Exchange]:
    if row.field:
        is_broad = plan.wording == "broad" and field_kind(row.field) in _BROADENED
        answer = _broadly(row) if is_broad else row.answer
        # A run stops reading at the end of a line.
        yield Exchange(row.question, " ".join(answer.split()), field_request(row.field).answer_start)
        return
    said: list[str] = []
    for question, answer in [(row.question, row.answer), *row.turns]:
        yield Exchange(question, answer, earlier=tuple(said))
        said += question, answer


def _broadly(row: Row) -> str:
    """No picture shows a town or a year, and a model that is taught them learns to invent them."""
    values = [
        Value(wording, None if begin is None or end is None else YearRange(begin, end))
        for wording, begin, end in row.references
        if wording in row.answer  # the others were not trusted enough
    ]
    hierarchies = hierarchies_of(row.field, {row.field: values})
    return "; ".join(dict.fromkeys(one.main.wording for one in hierarchies)) or row.answer


class ExampleFile:
    def __init__(self, path: Path) -> None:
        self._path, self._index = path, path.with_suffix(".index")

    def exists(self) -> bool:
        return fetched(self._index).exists() and fetched(self._path).exists()

    def write(self, examples: Iterable[Example], held_path: Path | None = None) -> None:
        """`held_path` is where to record which objects they show."""
        offsets, holdings = array("q"), ObjectKeys()
        with appearing_whole(self._path) as partial, partial.open("wb") as file:
            for example in examples:
                offsets.append(file.tell())
                holdings.add(example.collection_id, example.external_id)
                file.write(json.dumps(example).encode() + b"\n")
        if held_path:
            holdings.save(held_path)
        with appearing_whole(self._index) as partial:
            partial.write_bytes(np.array(offsets, "<i8").tobytes())
        for path in filter(None, (self._path, held_path, self._index)):
            share(path)

    def __len__(self) -> int:
        return self._index.stat().st_size // 8

    def shuffled(self, *seed: int) -> np.ndarray:
        """Every example's position, in an order that depends on the seed alone."""
        return np.random.default_rng(seed).permutation(np.fromfile(self._index, "<i8"))

    def read(self, positions: Iterable[int]) -> list[Example]:
        """But for those whose objects are withheld by now."""
        withheld = {(obj.collection_id, obj.external_id) for obj in withheld_objects()}
        examples = []
        with self._path.open("rb") as file:
            for position in positions:
                file.seek(position)
                collection_id, external_id, image, said = json.loads(file.readline())
                if (collection_id, external_id) not in withheld:
                    exchanges = [Exchange(*one) for one in said]
                    examples.append(Example(collection_id, external_id, image and Picture(*image), exchanges))
        return examples
