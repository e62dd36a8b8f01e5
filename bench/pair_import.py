"""Time and peak memory of `curatorium import` on generated pairs, beside parsing the file and a bare COPY.

DATABASE_URL names a PostgreSQL server on which this may create a database, which it drops afterwards.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ijson
import psycopg

from bench.pair_records import write_array
from curatorium.ingest.culturalground.streams import Stream


def by_ijson(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from ijson.items(file, "item")


def by_the_importer(path: Path) -> Iterator[Any]:
    return (record for _, record in Stream(path))


PARSERS = {f"ijson ({ijson.backend})": by_ijson, "the importer's parser": by_the_importer}


@contextmanager
def new_database(server: str) -> Iterator[str]:
    name = f"bench_pairs_{uuid.uuid4().hex[:8]}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def run(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command and of its reading process together. Linux only."""
    began, peaks = time.perf_counter(), {}
    command = [sys.executable, "-m", "curatorium.site", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError):  # it has just ended
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                for pid in (process.pid, *children):
                    if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                        peaks[pid] = int(found[1]) / 1024
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed.")
    return time.perf_counter() - began, sum(peaks.values())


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
        os.environ.update(DATABASE_URL=database, CURATORIUM_HOME=str(Path(folder, "home")))
        run("migrate")
        floors = {name: floor(database, path, parse) for name, parse in PARSERS.items()}
        seconds, peak = run("import", path, "--collection", "Bench")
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
            print(f"  importing again: {run('import', path, '--collection', 'Bench')[0]:.0f} s")
    return seconds / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs="+", default=[300_000, 3_000_000])
    parser.add_argument(
        "--shuffled", action="store_true", help="scatter each entity's pairs through the file"
    )
    parser.add_argument("--again", action="store_true", help="also time a second import")
    options = parser.parse_args()
    if not (server := os.environ.get("DATABASE_URL", "")).startswith("postgres"):
        parser.error("Set DATABASE_URL to a PostgreSQL server.")
    times = [measure(server, count, options.shuffled, options.again) for count in options.pairs]
    if len(times) > 1:
        print(f"Time a pair, slowest size over fastest: {max(times) / min(times):.2f}")


if __name__ == "__main__":
    main()
