"""Replacing one value on every object of a collection, beside importing them.

A reviewer edits other objects throughout. The command is killed half way, given again, and then undone.
"""

import argparse
import os
import random
import resource
import statistics
import string
import subprocess
import sys
import time
import uuid

from bench.own_site import command, own_site

REVIEWED = 20


def _rows(count: int) -> str:
    luck = random.Random(0)

    def word() -> str:
        return "".join(luck.choices(string.ascii_lowercase, k=luck.randint(5, 9))).title()

    cultures = ["Haida"] * REVIEWED + ["Eskimo"] * count
    lines = (f"{at},Mask {at},{word()} {word()},{one},1900\n" for at, one in enumerate(cultures))
    return "id,title,creator,culture,date\n" + "".join(lines)


def measure(count: int, table: str) -> None:
    from curatorium.catalog.models import Claim, Collection, Object
    from curatorium.core.accounts.actions import add_user
    from curatorium.review.decisions import Action, Choice, Sheet, decide
    from curatorium.review.models import Replacement
    from curatorium.review.values.queries import grouped_values

    def review() -> float:
        obj, start = Object.objects.get(external_id=str(random.randrange(REVIEWED))), time.perf_counter()
        choice = Choice("title", Action.CORRECT, value=(key := uuid.uuid4().hex))
        decide(reviewer, key, [Sheet(obj.pk, obj.version, [choice])])
        return time.perf_counter() - start

    def replace(*arguments: str, kill_at: int | None = None) -> None:
        program = [sys.executable, "-m", "curatorium.site", "replace", *arguments]
        with subprocess.Popen(program, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                if kill_at and Replacement.objects.filter(changed__gte=kill_at).exists():
                    process.kill()
                elif Replacement.objects.filter(job__state="running").exists():
                    meanwhile.append(review())
                time.sleep(0.5)

    def report(name: str, seconds: float) -> None:
        print(f"{name}: {seconds:.1f} s of CPU, {seconds / importing:.2f}x importing", flush=True)

    def children() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command("collection", "list")  # which makes the tables
    start = time.process_time()
    command("import", table, "--collection", "Museum")
    importing, reviewer = time.process_time() - start, add_user("reviewer", "curator")
    report("Importing", importing)
    start = time.process_time()
    makers = sum(map(len, grouped_values(Collection.objects.get(), "creator")))
    report(f"Counting and grouping {makers:,} values", time.process_time() - start)
    alone, meanwhile = [review() for _ in range(20)], list[float]()
    cultures = Claim.objects.filter(field="culture", current=True).order_by("pk")
    before, start = list(cultures.values_list("pk", "confirmed")), children()
    asked = "--collection", "Museum", "--field", "culture", "--old", "Eskimo", "--new", "Inuit"
    replace(*asked, kill_at=count // 2)
    print(f"Killed after {Replacement.objects.get().changed:,}", flush=True)
    replace(*asked)
    report(f"Replacing on {cultures.filter(wording='Inuit').count():,}", children() - start)
    start = children()
    replace("--undo", str(Replacement.objects.get().pk))
    report("Undoing", children() - start)
    print(f"As before: {list(cultures.values_list('pk', 'confirmed')) == before}")
    for name, waits in (("alone", alone), ("meanwhile", meanwhile)):
        print(f"{len(waits)} edits {name}: median {statistics.median(waits):.3f} s, most {max(waits):.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=20_000)
    count = parser.parse_args().objects
    os.environ["CURATORIUM_LEASE_SECONDS"] = "10"
    with own_site(database=os.environ.get("DATABASE_URL", "")) as home:
        (table := home / "objects.csv").write_text(_rows(count))
        measure(count, str(table))


if __name__ == "__main__":
    main()
