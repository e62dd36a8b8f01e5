"""Fits memory's confidence curves, and compares encoders, on the objects that are not held out.

Each object is voted on by the others, and by random subsets of them so that small memories are covered.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.memory_sample import MEASURES, MUSEUM, Row, calibration_error, museum_rows, reference, strict_form
from curatorium.catalog.broader_terms import Tier, Value, hierarchies_of, peer_fields
from curatorium.core.pictures import open_picture
from curatorium.learning.memory.encoders import DEFAULT_ENCODERS
from curatorium.learning.memory.voting.confidence import (
    CURVES_FILE,
    NEIGHBOURS,
    Vectors,
    features,
    kernel_weights,
)
from curatorium.learning.memory.voting.vote import Ballot, VoteCount, vote
from curatorium.terms.dates import YearRange

FIELDS = ("title", "creator", "culture", "origin", "period")
PLACES = ("culture", "origin")
MEMORY_SIZES = (1, 3, 10, 30, 100, 300, 1000)


def values_of(row: Row) -> dict[str, list[Value]]:
    years = YearRange(int(row["year_begin"]), int(row["year_end"])) if row["year_end"] else None
    values = {field: [Value(row[field])] for field in FIELDS if row[field]}
    return values | ({"period": [Value(row["date_text"], years)]} if row["date_text"] else {})


def elections(field: str, rows: list[Row], vectors: Vectors, size: int) -> Iterator[tuple[Row, list[Ballot]]]:
    values, random = [values_of(row) for row in rows], np.random.default_rng(size)
    hierarchies = [hierarchies_of(field, one) for one in values]
    peers = np.flatnonzero([any(peer in one for peer in peer_fields(field)) for one in values])
    for at, row in enumerate(rows):
        if field in values[at] or (field in PLACES and at in peers):
            known = random.permutation(peers[peers != at])[:size]
            near = known[np.argsort(-(vectors @ vectors[at])[known])[:NEIGHBOURS]]
            weights = kernel_weights(vectors[at], vectors[near])
            yield (
                row,
                [Ballot(int(n), weight, hierarchies[n]) for n, weight in zip(near, weights, strict=True)],
            )


def cases(field: str, row: Row, ballots: list[Ballot]) -> Iterator[tuple[Tier, float, bool]]:
    """Tier, support and truth of the answers among which a vote chooses: the likeliest of each width."""
    votes = VoteCount(ballots)
    # Either field tells the region. Without that, only departments that fill this field would count.
    sources = PLACES if field in PLACES else (field,)
    truth = {
        term
        for one in sources
        for hierarchy in hierarchies_of(one, values_of(row))
        for term in hierarchy.terms
    }
    for main in votes.candidates()[:1]:
        hierarchy = votes.hierarchy(main)
        if field not in MEASURES:
            yield Tier.MAIN, votes.support(main), main in truth
        elif expected := reference(field, row):
            yield Tier.MAIN, votes.support(main), strict_form(field, votes.wording(main)) == expected
        terms = sorted(
            [*(hierarchy.details if field in values_of(row) else ()), *hierarchy.broader], key=votes.support
        )
        for term in {
            (term.tier, term.width if term.tier is Tier.BROAD else 0): term for term in terms
        }.values():
            yield term.tier, votes.support(term), term in truth


def logistic_fit(inputs: list[tuple[float, ...]], right: list[bool]) -> list[float]:
    x, y = np.array(inputs), np.array(right)
    curve = np.zeros(x.shape[1])
    for _ in range(25):  # Newton's method, with a light ridge
        p = 1 / (1 + np.exp(-x @ curve))
        curve += np.linalg.solve(
            (x.T * p * (1 - p)) @ x + 0.1 * np.eye(len(curve)), x.T @ (y - p) - 0.1 * curve
        )
    return [round(float(number), 3) for number in curve]


def fit(rows: list[Row], vectors: Vectors) -> dict[str, list[float]]:
    inputs, right = defaultdict(list), defaultdict(list)
    for field in FIELDS:
        for size in MEMORY_SIZES:
            for row, ballots in elections(field, rows, vectors, size):
                for tier, support, is_right in cases(field, row, ballots):
                    inputs[f"{field}/{tier}"].append(features(support, len(ballots)))
                    right[f"{field}/{tier}"].append(is_right)
    return {name: logistic_fit(inputs[name], right[name]) for name in sorted(inputs)}


def report(rows: list[Row], vectors: Vectors, curves: dict[str, list[float]] | None) -> None:
    print("| Precedents | " + " | ".join(MEASURES.values()) + " | Mean | Calibration error |\n|" + "---|" * 6)
    for size in (10, 50, 150, len(rows) - 1):
        right, confidences = defaultdict(list), []
        for field in MEASURES:
            for row, ballots in elections(field, rows, vectors, size):
                if expected := reference(field, row):
                    best = vote(field, ballots, None, curves).best_guess
                    right[field].append(bool(best and strict_form(field, best.wording) == expected))
                    confidences.append(best.confidence if best else 0.0)
        shares = [np.mean(hits) for hits in right.values()]
        error = calibration_error(confidences, [hit for hits in right.values() for hit in hits])
        print(
            f"| {size} | " + " | ".join(f"{s:.1%}" for s in [*shares, np.mean(shares)]) + f" | {error:.3f} |"
        )


def embedded(rows: list[Row], encoder: str, cache: Path | None) -> Vectors:
    if cache and cache.exists():
        return np.load(cache)
    from curatorium_workers.embedding import Embedder

    vectors = Embedder(encoder).embed([open_picture(MUSEUM / row["image"]).pixels for row in rows])
    if cache:
        np.save(cache, vectors)
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default=DEFAULT_ENCODERS[0])
    parser.add_argument("--cache", type=Path, help="an .npy file that keeps this encoder's vectors")
    parser.add_argument("--write", action="store_true", help="fit the curves, and replace those that ship")
    options = parser.parse_args()
    rows = museum_rows(held_out=False)
    vectors = embedded(rows, options.encoder, options.cache)
    curves = fit(rows, vectors) if options.write else None
    if curves:
        lines = (f"  {json.dumps(name)}: {curve}" for name, curve in curves.items())
        CURVES_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    report(rows, vectors, curves)


if __name__ == "__main__":
    main()
