"""Time and peak memory of `curatorium import` on generated pairs, beside parsing the file and a bare COPY.

DATABASE_URL names a PostgreSQL server on which this may create a database, which it drops afterwards.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any

import ijson
import psycopg

from bench.pair_records import write_array
from bench.speed.site import Site, new_database, postgres_server
from curatorium.imports.culturalground.streams import Stream


def by_ijson(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from ijson.items(file, "item")


def by_the_importer(path: Path) -> Iterator[Any]:
    return (record for _, record in Stream(path))


PARSERS = {f"ijson ({ijson.backend})": by_ijson, "the importer's parser": by_the_importer}


def floor(database: str, path: Path, parse: Callable[[Path], Iterator[Any]]) -> float:
    """Seconds to parse the file and COPY five columns into a table with no index."""
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(
            "CREATE TABLE bare (id text, image text, language text, question text, answer text)"
        )
        began = time.perf_counter()
        with connection.cursor().copy("COPY bare FROM STDIN") as copy:
            for one in parse(path):
                question, answer = one["conversations"]
                copy.write_row((one["id"], one["image"], one["language"], question["value"], answer["value"]))
        seconds = time.perf_counter() - began
        connection.execute("DROP TABLE bare")
    return seconds


def measure(server: str, count: int, shuffled: bool, again: bool) -> float:
    """Returns the import's seconds a pair, from the start of the command to its end."""
    with tempfile.TemporaryDirectory() as folder, new_database(server) as database:
        path = Path(folder, "pairs.json")
        write_array(path, count, shuffled)
        site, importing = Site(Path(folder), database), ("import", path, "--collection", "Bench")
        site.time("migrate")
        floors = {name: floor(database, path, parse) for name, parse in PARSERS.items()}
        seconds, peak = astuple(site.time(*importing))
        with psycopg.connect(database) as connection:
            [(pairs, entities)] = connection.execute(
                "SELECT count(*), count(DISTINCT object_id) FROM vqa_pair"
            )
        print(
            f"{count:,} records, {path.stat().st_size / 1e6:,.0f} MB: {pairs:,} pairs, {entities:,} entities"
        )
        print(f"  import: {seconds / count * 1e6:.1f} µs, peak {peak:.0f} MB, load {os.getloadavg()[0]:.1f}")
        for name, least in floors.items():
            print(f"  floor with {name}: {least / count * 1e6:.1f} µs a pair; ratio {seconds / least:.2f}")
        if again:
            print(f"  importing again: {site.time(*importing).seconds:.0f} s")
    return seconds / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs="+", default=[300_000, 3_000_000])
    parser.add_argument(
        "--shuffled", action="store_true", help="scatter each entity's pairs through the file"
    )
    parser.add_argument("--again", action="store_true", help="also time a second import")
    options = parser.parse_args()
    server = postgres_server()
    times = [measure(server, count, options.shuffled, options.again) for count in options.pairs]
    if len(times) > 1:
        print(f"Time a pair, slowest size over fastest: {max(times) / min(times):.2f}")


if __name__ == "__main__":
    main()
