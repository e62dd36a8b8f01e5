import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def collecting_rarely(new_objects: int = 200_000) -> Iterator[None]:
    """A batch outlives many of the collector's usual rounds, which then take a quarter of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(new_objects)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
