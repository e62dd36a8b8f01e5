"""Memory on the held-out museum objects, through the product's own import and propose commands.

The other objects are the catalogue that it recalls. Intervals are 95%: Wilson's for one share, and
from resampling objects for means, differences and calibration error.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bench.memory_sample import MEASURES, MUSEUM, Row, calibration_error, museum_rows, reference, strict_form
from bench.own_site import command, own_site
from curatorium.core.statistics import Share
from curatorium.terms.dates import parse_years
from curatorium.terms.places import region_of

if TYPE_CHECKING:
    from curatorium.inference.proposals.models import Proposal, Run

Key = tuple[str, str]  # an external id and a field
ROWS = {row["id"]: row for row in museum_rows(held_out=True)}
KEYS = [(name, field) for name, row in ROWS.items() for field in MEASURES if reference(field, row)]


def import_half(home: Path, name: str, held_out: bool) -> None:
    rows = museum_rows(held_out)
    with (home / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, [one for one in rows[0] if one not in ("country", "region")], extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows({**row, "image": Path(row["image"]).name} for row in rows)
    command("import", home / f"{name}.csv", "--collection", name, "--images", MUSEUM / "images")


def propose(*options: str) -> tuple["Run", dict[Key, "Proposal"]]:
    from curatorium.inference.proposals.models import Run

    run = Run.objects.get(pk=command("propose", "--collection", "held-out", *options)["run"])
    return run, {(one.object.external_id, one.field): one for one in run.proposals.select_related("object")}


def without_the_model(run: "Run") -> tuple[dict[Key, str], dict[Key, str]]:
    """The product's vote with no answer from the model, and a plain vote of the ten nearest."""
    from curatorium.catalog.models import Object
    from curatorium.learning.memory.precedents import Recall
    from curatorium.learning.memory.vectors import encoder_in_use
    from curatorium.learning.memory.voting.vote import vote

    encoder, objects = encoder_in_use(), {obj.external_id: obj for obj in run.collection.holdings.all()}
    assert encoder
    print(f"Model {run.model_name}, encoder {encoder.name}, {len(objects)} objects held out.")
    recall, rows = (
        Recall(run, encoder, list(objects.values())),
        {row["id"]: row for row in museum_rows(False)},
    )
    names = dict(Object.objects.values_list("pk", "external_id"))
    weighted, plain = {}, {}
    for name, field in KEYS:
        ballots = recall.ballots(objects[name], field)
        best = vote(field, ballots, None).best_guess
        weighted[name, field] = best.wording if best else ""
        nearest = list(filter(None, (reference(field, rows[names[one.precedent]]) for one in ballots)))[:10]
        plain[name, field] = Counter(nearest).most_common(1)[0][0]
    return weighted, plain


def is_right(key: Key, wording: str) -> bool:
    return bool(wording) and strict_form(key[1], wording) == reference(key[1], ROWS[key[0]])


def holds(field: str, row: Row, wording: str) -> bool:
    """Whether a value is true at its own breadth: a span holds the middle year, a region the place."""
    if field == "period":
        years = parse_years(wording)
        middle = (int(row["year_begin"]) + int(row["year_end"] or row["year_begin"])) // 2
        return years is not None and years.begin <= middle <= years.end
    true = (row[field].lower(), reference(field, row), (region_of(row[field]) or "").lower())
    return wording.lower() in true


def resampled(statistic: Callable[[list[Key]], float], keys: list[Key], form: str) -> str:
    by_object: dict[str, list[Key]] = {name: [] for name in ROWS}
    for key in keys:
        by_object[key[0]].append(key)
    groups, random = list(by_object.values()), np.random.default_rng(0)
    draws = random.integers(len(groups), size=(2000, len(groups)))
    low, high = np.percentile([statistic([k for at in d for k in groups[at]]) for d in draws], [2.5, 97.5])
    return f"{statistic(keys):{form}} ({low:{form}} to {high:{form}})"


def of_field(field: str, keys: Any = KEYS) -> list[Key]:
    return [key for key in keys if key[1] == field]


def mean_of_fields(scores: dict[Key, Any]) -> Callable[[list[Key]], float]:
    def statistic(keys: list[Key]) -> float:
        by_field = [[scores[key] for key in of_field(field, keys)] for field in MEASURES]
        return float(np.mean([sum(marks) / len(marks) for marks in by_field if marks]))

    return statistic


def print_shares(label: str, right: dict[Key, bool]) -> None:
    cells = []
    for field in MEASURES:
        share = Share(sum(right[key] for key in of_field(field, right)), len(of_field(field, right)))
        cells.append(f"{share.value or 0:.1%} ({share.interval[0]:.1%} to {share.interval[1]:.1%})")
    print_row(label, [*cells, resampled(mean_of_fields(right), list(right), ".1%")])


def print_row(label: str, cells: list[str]) -> None:
    print(f"| {label} | {' | '.join(cells)} |")


def print_calibration(label: str, confidence: dict[Key, float], right: dict[Key, bool]) -> None:
    def error(keys: list[Key]) -> float:
        return calibration_error([confidence[key] for key in keys], [right[key] for key in keys])

    groups = [*(of_field(field, right) for field in MEASURES), list(right)]
    print_row(label, [resampled(error, keys, ".3f") for keys in groups])


def report(model: dict[Key, "Proposal"], run: "Run", both: dict[Key, "Proposal"]) -> None:
    weighted, plain = without_the_model(run)
    print_row("", [*(f"{label} (n = {len(of_field(field))})" for field, label in MEASURES.items()), "All"])
    print("|---" * 5 + "|")
    rivals = {
        "Model alone": {key: is_right(key, model[key].best_guess) for key in KEYS},
        "Plain vote of the 10 nearest": {key: plain[key] == reference(key[1], ROWS[key[0]]) for key in KEYS},
        "Precedents alone": {key: is_right(key, weighted[key]) for key in KEYS},
    }
    best = {key: is_right(key, both[key].best_guess) for key in KEYS}
    for label, right in {**rivals, "Both: `best_guess`": best}.items():
        print_shares(label, right)
    gain = {}
    for field in MEASURES:
        alone = [rivals["Model alone"], rivals["Precedents alone"]]
        better = max(alone, key=lambda right: sum(right[key] for key in of_field(field)))
        gain |= {key: best[key] - better[key] for key in of_field(field)}
    groups = [*map(of_field, MEASURES), KEYS]
    print_row("Both, less the better alone", [resampled(mean_of_fields(gain), g, "+.1%") for g in groups])

    offered = {key: any(is_right(key, one) for one in both[key].alternatives) for key in KEYS}
    print_shares("Right among the alternatives", offered)
    print_shares("Right as best guess or an alternative", {key: offered[key] or best[key] for key in KEYS})
    shown = {key: holds(key[1], ROWS[key[0]], both[key].value) for key in KEYS if both[key].value}
    print_shares("Coverage: a value is shown", {key: key in shown for key in KEYS})
    print_shares("Shown values that are broadened", {key: both[key].evidence["broadened"] for key in shown})
    print_shares("Precision of what is shown", shown)
    print_calibration("Calibration error, shown", {key: both[key].confidence or 0 for key in shown}, shown)
    guessed = {key: both[key].evidence["best_guess"]["confidence"] for key in KEYS}
    print_calibration("Calibration error, best guess", guessed, best)

    print("\n| Region (a model-made grouping) | Values | Best guess right |\n|---|---|---|")
    for region in sorted({row["region"] for row in ROWS.values()}):
        marks = [best[key] for key in KEYS if ROWS[key[0]]["region"] == region]
        low, high = Share(sum(marks), len(marks)).interval
        print_row(region, [str(len(marks)), f"{np.mean(marks):.0%} ({low:.0%} to {high:.0%})"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keep vectors and replies here, for the next time")
    parser.add_argument("--encoder", default="")
    parser.add_argument("--model", default="")
    options = parser.parse_args()
    with own_site(options.home) as home:
        import_half(home, "catalogue", held_out=False)
        import_half(home, "held-out", held_out=True)
        command("memory", "--encoder", options.encoder)
        _, model = propose("--model", options.model, "--memory", "off")
        report(model, *propose("--model", options.model, "--memory-from", "catalogue"))


if __name__ == "__main__":
    main()
