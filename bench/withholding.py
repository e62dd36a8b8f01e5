"""The time that withholding a whole collection takes, and undoing that, beside importing it.

It is then withheld again, by a command that is killed half way and given once more.
"""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from bench.speed.records import write_table
from bench.speed.site import Site, new_database

WITHHOLD = ("withhold", "--collection", "Museum", "--reason", "Asked")


def _withheld(site: Site) -> int:
    return site.query("SELECT count(*) FROM catalog_object WHERE withheld")[0][0]


def measure(site: Site, count: int) -> None:
    write_table(table := site.folder / "objects.csv", count)
    site.ask("collection", "list")  # which makes the tables
    importing = site.time("import", table, "--collection", "Museum").seconds
    for name, command in (("Withholding", WITHHOLD), ("Undoing", ("withhold", "--undo", "1"))):
        seconds = site.time(*command).seconds
        print(f"{name}: {seconds:.1f} s, {seconds / importing:.1f}x importing, {_withheld(site):,} withheld")
    with site.start(*WITHHOLD, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and _withheld(site) < count / 2:
            time.sleep(0.1)
        process.kill()
    at_kill = _withheld(site)
    site.ask(*WITHHOLD)
    print(f"Killed at {at_kill:,}. Given again: {_withheld(site):,} withheld")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=20_000)
    count, server = parser.parse_args().objects, os.environ.get("DATABASE_URL", "")
    with tempfile.TemporaryDirectory() as folder, new_database(server) if server else nullcontext("") as url:
        measure(Site(Path(folder), url), count)


if __name__ == "__main__":
    main()
