"""Rows a second and peak memory of `curatorium import`, on text-only rows, beside reading the file alone.

Uses SQLite in a temporary home, or the empty database that DATABASE_URL names.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from bench import DATA
from curatorium.ingest.readers import read


def write_table(path: Path, count: int) -> None:
    """The museum's rows over and over. Every title is new, and a round's makers come back in few others."""
    with (DATA / "museum" / "objects.csv").open(encoding="utf-8", newline="") as file:
        rows = [{name: cell for name, cell in row.items() if name != "image"} for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for number, row in zip(range(count), cycle(rows)):
            initial = chr(ord("A") + number // len(rows) % 26)
            maker = row["creator"] and f"{initial}. {row['creator']}"
            writer.writerow(row | {"id": f"x{number}", "title": f"{row['title']} {number}", "creator": maker})


def run(home: Path, *arguments: object) -> tuple[float, float, float]:
    """Seconds by the clock, seconds of processor time, and peak megabytes."""
    command = [sys.executable, "-m", "curatorium.site", *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(
        command, env=os.environ | {"CURATORIUM_HOME": str(home)}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument(
        "--again", action="store_true", help="also import it a second time, and withdraw both"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home, table = Path(folder, "home"), Path(folder, "table", "objects.csv")
        table.parent.mkdir()
        write_table(table, options.rows)
        run(home, "migrate")
        began = time.perf_counter()
        reading = (sum(1 for _ in read(table).records), time.perf_counter() - began)[1]
        print(f"reading alone: {options.rows / reading:,.0f} rows a second")
        importing = ("import", table, "--collection", "Bench")
        steps = {"import": importing}
        if options.again:
            steps |= {"again": importing, "withdraw that": ("withdraw", 2), "withdraw all": ("withdraw", 1)}
        for name, arguments in steps.items():
            seconds, busy, peak = run(home, *arguments)
            print(
                f"{name}: {options.rows / seconds:,.0f} rows a second ({seconds / reading:.1f} times the "
                f"reading), {busy:.1f} s of its own processor time in {seconds:.1f} s, peak {peak:.0f} MB"
            )


if __name__ == "__main__":
    main()
