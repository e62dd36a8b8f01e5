"""Twenty reviewers, who never pause, during an import and a model run. The model is a mock on loopback.

Runs on SQLite, and then on the PostgreSQL server that DATABASE_URL names. Exits with 1 on any error.
"""

import argparse
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from PIL import Image

from bench.speed import records
from bench.speed.site import Site, new_database, postgres_server, stopped_after
from bench.speed.timing import Stopwatch
from bench.speed.visits import COLLECTION, Curator
from tests.support.model_server import model_server

REVIEWERS = 20
LONGEST_SECONDS = 900


def prepare(site: Site, options: argparse.Namespace, model_url: str) -> None:
    queue, proposals, pictured = (site.folder / name for name in ("queue.csv", "proposals.jsonl", "run.csv"))
    records.write_table(queue, options.items)
    records.write_proposals(proposals, options.items)
    Image.new("RGB", (64, 64)).save(site.folder / "one.jpg")
    pictured.write_text("id,image\n" + "".join(f"p{number},one.jpg\n" for number in range(options.objects)))
    for table in (queue, pictured):
        site.time("import", table, "--collection", COLLECTION)
    site.time("import", proposals, "--collection", COLLECTION, "--as-run", "v1")
    site.ask("model", "add", "Mock", "--model", "mock", "--url", model_url, "--default")
    # It begins with the very objects that are under review, so the import and the reviewers meet.
    records.write_table(site.folder / "more.csv", options.items + options.rows)


def review(curator: Curator, by_page: bool, timed: Stopwatch, enough: threading.Event) -> list[str]:
    errors = []
    while not enough.is_set():
        try:
            (curator.review_by_page if by_page else curator.review_by_api)(timed)
        except httpx.HTTPError as error:
            errors.append(repr(error))
    return errors


def measure(site: Site, options: argparse.Namespace) -> list[str]:
    timed, enough = Stopwatch(), threading.Event()
    with model_server() as model, ThreadPoolExecutor(REVIEWERS) as threads:
        prepare(site, options, model.url)
        with site.serving() as url:
            curators = list(threads.map(lambda _: Curator(*site.new_curator(url)), range(REVIEWERS)))
            quiet, began = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}, time.monotonic()
            importing = site.start("import", site.folder / "more.csv", "--collection", COLLECTION, **quiet)
            proposing = site.start("propose", "--collection", COLLECTION, "--memory", "off", **quiet)
            reviews = [
                threads.submit(review, one, at % 2 == 0, timed, enough) for at, one in enumerate(curators)
            ]
            with stopped_after(importing), stopped_after(proposing):
                try:
                    statuses = [command.wait(LONGEST_SECONDS) for command in (importing, proposing)]
                finally:
                    enough.set()
            errors = [error for one in reviews for error in one.result()]
    errors += [f"A command ended with status {status}." for status in statuses if status]
    saved = sum(len(times) for name, times in timed.seconds.items() if "submit" in name)
    [(submissions, objects)] = site.query(
        "SELECT COUNT(DISTINCT submission_id), COUNT(DISTINCT item_id) FROM review_decision"
    )
    if not saved == submissions == objects:
        errors.append(f"{saved} were acknowledged, and {submissions} recorded, on {objects} items.")
    p95, longest = (max(timed.ms(name, share) for name in timed.seconds) for share in (0.95, 1))
    print(
        f"{'PostgreSQL' if site.database else 'SQLite'}: {saved:,} objects decided in "
        f"{time.monotonic() - began:.0f} s, {len(errors)} errors, "
        f"worst p95 {p95:,.0f} ms, longest {longest:,.0f} ms"
    )
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000, help="waiting for review")
    parser.add_argument("--rows", type=int, default=20_000, help="new records to import")
    parser.add_argument("--objects", type=int, default=200, help="in the model's run")
    options, errors = parser.parse_args(), []
    with new_database(postgres_server()) as postgres:
        for database in ("", postgres):
            with tempfile.TemporaryDirectory() as folder:
                errors += measure(Site(Path(folder), database), options)
    raise SystemExit("\n".join(errors[:20]) or 0)


if __name__ == "__main__":
    main()
