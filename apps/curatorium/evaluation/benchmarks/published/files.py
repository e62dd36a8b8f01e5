"""Finding a benchmark's rows in a file or a folder. They stream, in the same order every time."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, joined
from curatorium.evaluation.benchmarks.models import Benchmark
from curatorium.evaluation.benchmarks.probe.countries import countries, name_of
from curatorium.evaluation.benchmarks.published.questions import Entry, benchmark_of, entry_of
from curatorium.imports.image_finder import IMAGE_SUFFIXES, files_under
from curatorium.imports.readers import json_stream
from curatorium.imports.readers.json_stream import Item, is_json_lines
from curatorium.imports.readers.sources import Source
from curatorium.imports.records import Rejected, place_in_words
from curatorium.terms.text import storable

_TABLES = (".parquet", ".jsonl", ".ndjson", ".json")
_ROWS_TRIED = 20


def read_entries(path: Path, encoding: str = "") -> Generator[Entry | Rejected, None, None]:
    """Raises Refused, before yielding anything, for what is none of the three."""
    files = list(files_under(path)) if path.is_dir() else [path]
    faults, is_found = list[Rejected](), False
    for file in (one for one in files if one == path or one.suffix.lower() in _TABLES):
        name = storable(file.name if file == path else file.relative_to(path).as_posix())
        try:
            for entry in _entries(file, name, encoding):
                is_found = True
                yield from faults
                faults.clear()
                yield entry
        except (Refused, OSError) as error:
            faults.append(
                Rejected(
                    name,
                    Message(
                        "It cannot be read: %(reason)s", reason=getattr(error, "strerror", None) or error
                    ),
                )
            )
    if is_found:
        yield from faults
    elif path.is_dir() and (photographs := _photographs(path, files)):
        yield from photographs
    elif faults:
        raise Refused(
            Message("%(place)s: %(reason)s", place=place_in_words(faults[0].place), reason=faults[0].reason)
        )
    else:
        raise Refused(
            Message(
                "%(file)s is not CVQA or MaRVL (Parquet or JSON Lines), and has no folders of images "
                "named by country code, as Country211 has. Import other collections in the usual way.",
                file=storable(path.name),
            )
        )


def benchmark_in(path: Path, encoding: str = "") -> str:
    """The name of the benchmark whose rows a file holds, or ""."""
    if path.is_file() and path.suffix.lower() in _TABLES:
        with suppress(Refused, OSError):
            items = _parquet_items(path) if path.suffix.lower() == ".parquet" else json_items(path, encoding)
            node = next(items, Item(0)).node
            # Questions in a trainer's form are imported as pairs, whatever they were made from.
            if (found := benchmark_of(node)) and "conversations" not in node:
                return str(Benchmark(found).label)
    return ""


def json_items(path: Path, encoding: str = "") -> Iterator[Item]:
    source = Source(path, encoding)
    return json_stream.json_items(source, is_json_lines(source))


def _parquet_items(path: Path) -> Iterator[Item]:
    import pyarrow as pa  # slow to import, and seldom needed
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            batches = pq.ParquetFile(file).iter_batches(8)  # the pictures are inside
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Item(number, row, unit="row") for number, row in enumerate(rows, 1))
    except (pa.ArrowException, UnicodeError) as error:
        raise Refused(Message("it is damaged, cut short, or not a Parquet file.")) from error


def _entries(path: Path, name: str, encoding: str) -> Iterator[Entry | Rejected]:
    items = _parquet_items(path) if path.suffix.lower() == ".parquet" else json_items(path, encoding)
    first = list(islice(items, _ROWS_TRIED))
    if not (benchmark := next(filter(None, (benchmark_of(item.node) for item in first)), "")):
        return
    for item in chain(first, items):
        place = joined([name, item.place], ", ")
        try:
            entry = entry_of(_row(item), benchmark, name)
        except Refused as refusal:
            yield Rejected(place, str(refusal))
        else:
            entry.place = place
            yield entry


def _row(item: Item) -> dict[str, Any]:
    if item.fault or not isinstance(item.node, dict):
        raise Refused(item.fault or Message("It is not a JSON object."))
    return item.node


def _photographs(root: Path, files: list[Path]) -> list[Entry | Rejected]:
    """Of Country211's `train`, `valid` and `test`, only the last is read."""
    images = [one for one in files if one.suffix.lower() in IMAGE_SUFFIXES]
    images = [one for one in images if one.parent.parent.name == "test"] or images
    found: list[Entry | Rejected] = []
    for image in images:
        place, code = storable(image.relative_to(root).as_posix()), image.parent.name.upper()
        if code in countries():
            key = storable(f"{code}/{image.stem}")
            found.append(Entry(key, [image], place, country=name_of(code)))
        else:
            found.append(Rejected(place, Message("Its folder's name is not a country's two-letter code.")))
    return found if any(isinstance(one, Entry) for one in found) else []
