"""How often a date text is read as the museum that wrote it reads it, and how fast.

Texts are split in two by their hash. Only the tuning half's misses can be listed, so the other stays unseen.
"""

import argparse
import csv
import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Callable

from bench import DATA
from curatorium.terms.dates import YearRange, parse_years, read_dating

TARGET = 0.95
HELD_TO_TARGET = ("met", "walters", "tate")


def is_held_out(text: str) -> bool:
    return hashlib.sha256(text.encode()).digest()[0] % 2 == 1


def is_hit(parsed: YearRange | None, museum: YearRange) -> bool:
    """The ranges overlap, and each end is within 25 years or half the museum's span of the museum's."""
    if parsed is None or parsed.gap_to(museum):
        return False
    allowed = max(25, (museum.end - museum.begin) / 2)
    return abs(parsed.begin - museum.begin) <= allowed and abs(parsed.end - museum.end) <= allowed


def read_rows() -> list[tuple[str, str, YearRange]]:
    with (DATA / "terms" / "dates.csv").open(encoding="utf-8", newline="") as file:
        return [
            (row["institution"], row["text"], YearRange(int(row["begin"]), int(row["end"])))
            for row in csv.DictReader(file)
        ]


def _seconds(work: Callable[[str], object], texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        work(text)
    return time.process_time() - start


def report_speed(texts: list[str]) -> None:
    read_dating.cache_clear()
    first, again = _seconds(parse_years, texts), _seconds(parse_years, texts)
    floor = _seconds(lambda text: [int(digits) for digits in re.findall(r"\d+", text)], texts)
    print(f"\n{len(texts)} distinct texts, {first / len(texts) * 1e6:.0f} µs each at first sight.")
    print(f"Against extracting digits: {first / floor:.0f}x at first sight, {again / floor:.2f}x after.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="score the tuning half alone, and list its misses"
    )
    tuning = parser.parse_args().tuning
    rows = read_rows()
    hits: dict[str, list[bool]] = defaultdict(list)
    for museum, text, years in rows:
        if is_held_out(text) != tuning:
            hits[museum].append(is_hit(parse_years(text), years))
            if tuning and not hits[museum][-1]:
                print(f"{museum}: {text} | museum {tuple(years)} | read {tuple(parse_years(text) or ())}")
    print("Tuning half" if tuning else "Held-out half")
    for museum, found in sorted(hits.items()):
        print(f"{museum:<18} {sum(found):>5} of {len(found):<5} {sum(found) / len(found):.1%}")
    report_speed(sorted({text for _, text, _ in rows}))
    return int(any(sum(hits[museum]) < TARGET * len(hits[museum]) for museum in HELD_TO_TARGET))


if __name__ == "__main__":
    raise SystemExit(main())
