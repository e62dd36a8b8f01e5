"""A small catalogue with objects in every split, and trainings on it."""

from itertools import count, islice
from types import SimpleNamespace

import pytest

from curatorium.catalog.splits import first_group, split_of
from tests.support.needs import shared_data


def objects_in(split, number, prefix="jar"):
    names = (f"{prefix}-{at}" for at in count())
    fitting = (name for name in names if split_of(SimpleNamespace(split_group=first_group(name))) == split)
    return [
        {"id": name, "origin": "Kyoto, Japan", "date": "ca. 1750", "culture": "Japanese"}
        for name in islice(fitting, number)
    ]


TAUGHT, CHECKED, TESTED = objects_in("train", 4), objects_in("validation", 1), objects_in("test", 2)


def make_snapshot(name="Jars", rows=(*TAUGHT, *CHECKED, *TESTED)):
    from curatorium.datasets.recipes import Recipe
    from curatorium.datasets.snapshots.actions import freeze
    from tests.support.making import make_collection

    make_collection(rows, name)
    return freeze(name, Recipe([name], trust=["source"]))


def withhold(row):
    from curatorium.catalog.models import Object

    Object.objects.filter(external_id=row["id"]).update(withheld=True)


@pytest.fixture
def snapshot(db):
    return make_snapshot()


@pytest.fixture
def tiny():
    """The tiny checkpoint of Pangea's layout. It gains nothing from more threads than one."""
    import torch

    folder, usual = shared_data("pangea") / "checkpoint", torch.get_num_threads()
    torch.set_num_threads(1)
    yield folder
    torch.set_num_threads(usual)
