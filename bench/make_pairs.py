"""Making pairs with the default models, from the museum sample.

`stages` takes every 74th object through the command. `filter` shows the filter 25 other images, each with its
own record and with another object's. It passes if it keeps most of the first and drops the second oftener.
"""

import argparse
import csv
import io
import sys
from pathlib import Path

from django.core.management import call_command

from bench import DATA
from bench.own_site import own_site

MUSEUM = DATA / "museum"
LANGUAGES = "en,fr,ja"


def _rows() -> list[dict[str, str]]:
    with (MUSEUM / "objects.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def stages(home: Path, refiner: str) -> int:
    rows, table = _rows()[::74], home / "sample.csv"
    if table.exists():
        call_command("make-pairs", "--resume", "1")
        return 0
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    call_command("import", str(table), "--images", str(MUSEUM), "--collection", "Met", stdout=io.StringIO())
    asked = ("--include-imported", "--language", LANGUAGES, "--refiner", refiner)
    call_command("make-pairs", "--collection", "Met", *asked)
    return 0


def filter_alone() -> int:
    from curatorium.core.statistics import Share
    from curatorium.inference.proposals.profiles import ModelChoice
    from curatorium.pairmaking.image_check import CHOICES, Lineup
    from curatorium.site.operations.schema import migrate_if_needed
    from curatorium_workers.engines.base import Request
    from curatorium_workers.handlers.make_pairs import margin_of
    from curatorium_workers.loaded import engine_for, spec_of

    migrate_if_needed()
    rows, engine = _rows()[18::36], engine_for(spec_of(ModelChoice({})))
    lineups = [Lineup.of(row["object_type"], row["title"]) for row in rows]
    kept, said_yes = [0, 0], [0, 0]
    for at, row in enumerate(rows):
        both = lineups[at], lineups[(at + len(rows) // 2) % len(rows)]
        prompts = list(dict.fromkeys(both[0].prompts + both[1].prompts))
        replies = engine.answer([Request(one, MUSEUM / row["image"], choices=CHOICES) for one in prompts])
        margins = dict(zip(prompts, map(margin_of, replies), strict=True))
        for which, lineup in enumerate(both):
            read = [margins[prompt] for prompt in lineup.prompts]
            kept[which] += lineup.read(read)[0]
            said_yes[which] += read[0] > 0
    for name, by_order, by_word in zip(("Its own record", "Another's"), kept, said_yes, strict=True):
        low, high = Share(by_order, len(rows)).interval
        print(f"{name}: kept {by_order} of {len(rows)} ({low:.0%} to {high:.0%}); a bare Yes: {by_word}")
    return 0 if kept[0] > max(kept[1], 0.8 * len(rows)) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["stages", "filter"])
    parser.add_argument("--refiner", default="", help="another language model than the default")
    parser.add_argument("--home", type=Path, help="a folder to keep, so that a stopped run goes on")
    arguments = parser.parse_args()
    with own_site(arguments.home) as home:
        return stages(home, arguments.refiner) if arguments.part == "stages" else filter_alone()


if __name__ == "__main__":
    sys.exit(main())
