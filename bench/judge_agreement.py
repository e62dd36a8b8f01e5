"""The judge's agreement with model-labelled cases. It shows no single case, lest one tune on it."""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench.calibrate_judge import judge_options, labels_of, open_judge, remembering_reader, thresholds_for
from curatorium.judging.calibration import read_labelled_cases
from curatorium.judging.rules import settle
from curatorium_workers.ensemble import ensemble_for
from curatorium_workers.judge import judge_cases

CASES = Path(__file__).parent / "cases" / "held_out.csv"
LABELS = ("correct", "partial", "incorrect", "unsure")


def print_slices(heading: str, slices: Sequence[str], truths: Sequence[str], labels: Sequence[str]) -> None:
    """`unsure` counts as a disagreement."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, truth, label in zip(slices, truths, labels, strict=True):
        counts[name]["agree" if label == truth else "unsure" if label == "unsure" else "disagree"] += 1
    print(f"\n| {heading} | Cases | Agreement | Unsure |\n|---|---|---|---|")
    for name, count in sorted(counts.items(), key=lambda entry: -entry[1].total()):
        total = count.total()
        print(f"| {name} | {total} | {count['agree'] / total:.1%} | {count['unsure'] / total:.1%} |")


def main() -> None:
    parser = judge_options(__doc__)
    parser.add_argument("--rules-only", action="store_true")
    options = parser.parse_args()
    table = CASES.read_text(encoding="utf-8")
    cases, truths = zip(*read_labelled_cases(table), strict=True)
    if options.rules_only:
        labels = labels_of(judge_cases(cases, None, {}))
    else:
        engine = open_judge(options)
        reader = remembering_reader(options)
        ensemble = ensemble_for(options.model, lambda: reader)
        labels = labels_of(
            judge_cases(cases, lambda: engine, thresholds_for(options.model, engine), ensemble)
        )

    rows = list(csv.DictReader(table.splitlines()))
    print_slices("All", ["all"] * len(cases), truths, labels)
    print_slices("Settled by", ["rules" if settle(case) else "model" for case in cases], truths, labels)
    for column in ("field", "language", "region"):
        print_slices(column.capitalize(), [row[column] for row in rows], truths, labels)
    confusion = Counter(zip(truths, labels, strict=True))
    print(f"\n| Label, then verdict | {' | '.join(LABELS)} |\n|---|{'---|' * len(LABELS)}")
    for truth in LABELS[:3]:
        print(f"| {truth} | {' | '.join(str(confusion[truth, label]) for label in LABELS)} |")


if __name__ == "__main__":
    main()
