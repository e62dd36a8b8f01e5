"""How well the judge tells one maker from another, on pairs of names from museums' own records."""

import csv
import hashlib
import random
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bench import DATA
from bench.calibrate_judge import judge_options, labels_of, open_judge, thresholds_for
from curatorium.judging.cases import Case, Reference
from curatorium.terms.text import fold
from curatorium_workers.judge import ask_model, judge_cases

SAMPLE = 600
SEED = 0


class Pair(NamedTuple):
    reference: str
    proposal: str
    same: bool

    @property
    def shares_a_word(self) -> bool:
        one, other = (set(re.findall(r"\w\w+", fold(name))) for name in (self.reference, self.proposal))
        return bool(one & other)


def read_pairs() -> list[Pair]:
    with (DATA / "terms" / "creators.csv").open(encoding="utf-8", newline="") as table:
        return [Pair(row["a"], row["b"], row["same"] == "1") for row in csv.DictReader(table)]


def split_by_person(pairs: Sequence[Pair], *, held_out: bool) -> list[Pair]:
    """All of one person's names fall on one side. A pair with a person on each side is in neither."""
    leads_to: dict[str, str] = {}

    def person(name: str) -> str:
        while leads_to.get(name, name) != name:
            name = leads_to[name]
        return name

    for pair in pairs:
        if pair.same:
            first, second = sorted((person(pair.reference), person(pair.proposal)))
            leads_to[second] = first

    def is_held_out(name: str) -> bool:
        return hashlib.sha256(person(name).encode()).digest()[0] % 2 == 0

    return [pair for pair in pairs if is_held_out(pair.reference) == is_held_out(pair.proposal) == held_out]


def balanced_sample(pairs: Sequence[Pair]) -> list[Pair]:
    chance = random.Random(SEED)
    sides = ([pair for pair in pairs if pair.same == same] for same in (True, False))
    return [pair for side in sides for pair in chance.sample(side, SAMPLE // 2)]


def figures(pairs: Sequence[Pair], labels: Sequence[str]) -> dict[str, str]:
    """Only `correct` is a hit for one person, and only `incorrect` for two."""
    same, apart, different = Counter[str](), Counter[str](), Counter[str]()
    for pair, label in zip(pairs, labels, strict=True):
        (different if not pair.same else same if pair.shares_a_word else apart)[label] += 1

    def share(counts: Counter[str], label: str) -> float:
        return counts[label] / counts.total()

    told_apart = share(different, "incorrect")
    return {
        "Balanced accuracy": f"{(share(same, 'correct') + told_apart) / 2:.1%}",
        "Different people called correct": f"{share(different, 'correct'):.1%}",
        f"One person, a word shared (n = {same.total()}): correct": f"{share(same, 'correct'):.1%}",
        f"Different people (n = {different.total()}): incorrect": f"{told_apart:.1%}",
        "Unsure, of those two groups": f"{share(same + different, 'unsure'):.1%}",
        f"One person, no word shared (n = {apart.total()}): correct / unsure / other": (
            f"{apart['correct']} / {apart['unsure']} / {apart.total() - apart['correct'] - apart['unsure']}"
        ),
        "Balanced accuracy with those counted in": f"{(share(same + apart, 'correct') + told_apart) / 2:.1%}",
    }


def main() -> None:
    parser = judge_options(__doc__)
    parser.add_argument("--rules-only", action="store_true")
    parser.add_argument("--tuning", action="store_true", help="sample the half on which rules may be tuned")
    options = parser.parse_args()
    pairs = balanced_sample(split_by_person(read_pairs(), held_out=not options.tuning))
    cases = [Case("creator", pair.proposal, (Reference(pair.reference),)) for pair in pairs]

    rulings = {"Rules alone": judge_cases(cases, None, {})}
    if not options.rules_only:
        engine = open_judge(options)
        thresholds = thresholds_for(options.model, engine)
        rulings["Model alone"] = ask_model(cases, engine, thresholds)
        rulings["Both"] = judge_cases(cases, lambda: engine, thresholds)
    columns = [figures(pairs, labels_of(found)) for found in rulings.values()]
    print(f"| | {' | '.join(rulings)} |\n|---|{'---|' * len(rulings)}")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |")


if __name__ == "__main__":
    main()
