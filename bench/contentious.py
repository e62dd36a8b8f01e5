"""What a glossary costs a large catalogue: checking it, the queue's page, and a later import."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from bench.own_site import command, own_site
from bench.speed.records import write_table


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glossary", type=Path)
    parser.add_argument("--objects", type=int, default=100_000)
    options = parser.parse_args()
    with own_site() as home:
        from django.test import Client

        from curatorium.core.accounts.actions import add_user

        write_table(large := home / "large.csv", options.objects)
        write_table(small := home / "small.csv", options.objects // 20)
        command("collection", "list")  # which makes the tables
        imported = seconds(lambda: command("import", large, "--collection", "Large"))
        without = seconds(lambda: command("import", small, "--collection", "Before"))
        checked = seconds(lambda: command("glossary", "add", "Glossary", options.glossary))
        with_one = seconds(lambda: command("import", small, "--collection", "After"))
        print(f"Loading and checking: {checked:.1f} s, {checked / imported:.2f}x importing")
        print(f"A later import: {with_one / without:.2f}x one without a glossary")
        client = Client(headers={"host": "localhost"})
        client.force_login(add_user("curator", "curator"))
        queue = client.get("/api/v1/contentious-terms/").json()
        print(f"Flags: {sum(one['objects'] for one in queue):,}, most of them for {queue[0]['term']}")
        for address in ("/objects/", "/review/contentious/", "/objects/?contentious=*", "/"):
            assert client.get(address).status_code == 200
            best = min(seconds(lambda address=address: client.get(address)) for _ in range(3))  # type: ignore[misc]
            print(f"{address}: {1000 * best:.0f} ms")


if __name__ == "__main__":
    main()
