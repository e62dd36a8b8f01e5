from dataclasses import replace

import pytest

from curatorium.datasets.snapshots.queries import read_rows
from curatorium.evaluation.training.examples import MOST_EXCHANGES, ExampleFile, examples_in
from curatorium.evaluation.training.plans import Plan
from tests.support.training import TAUGHT, withhold


@pytest.mark.parametrize(
    ("plan", "answers"),
    [
        (Plan(), ["Japanese", "Japan", "18th century"]),
        (Plan(wording="exact"), ["Japanese", "Kyoto, Japan", "ca. 1750"]),
        (Plan(fields=["origin"]), ["Japan"]),
    ],
)
def test_an_objects_fields_share_one_example(snapshot, plan, answers):
    examples = list(examples_in(read_rows(snapshot, "train"), plan))
    assert [[one.answer for one in example.exchanges] for example in examples] == [answers] * len(TAUGHT)


def test_pairs_keep_their_turns_and_are_not_taught_without_their_image(snapshot):
    pair = replace(next(read_rows(snapshot)), field="", question="What?", answer="A jar.")
    talk, blind = replace(pair, turns=[["For?", "Tea."]]), replace(pair, image=None, missing_image="a.jpg")
    first, second = examples_in([talk, blind, *[pair] * MOST_EXCHANGES], Plan(fields=["origin"]))
    assert first.exchanges[1] == ("For?", "Tea.", "", ("What?", "A jar."))
    assert (len(first.exchanges), len(second.exchanges)) == (MOST_EXCHANGES, 2)


def test_an_object_withheld_after_the_examples_were_written_is_not_read(snapshot, tmp_path):
    file = ExampleFile(tmp_path / "train.jsonl")
    file.write(examples_in(read_rows(snapshot, "train"), Plan()))
    withhold(TAUGHT[0])
    assert {one.external_id for one in file.read(file.shuffled(0))} == {row["id"] for row in TAUGHT[1:]}


def test_the_rate_rises_briefly_and_then_falls_without_reaching_nothing():
    rates = [Plan(learning_rate=0.5).rate_at(step, 100) for step in range(1, 101)]
    assert rates[0] < rates[1] < rates[2] == 0.5
    assert rates[2:] == sorted(rates[2:], reverse=True) and 0 < rates[-1] < 0.001
    assert Plan(learning_rate=0.5).rate_at(1, 1) == 0.5
