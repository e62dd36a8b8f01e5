import gc
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def read_ahead(parts: Iterator[list[Item]]) -> Iterator[list[Item]]:
    """A thread, which may not query, makes each part while the caller is writing the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = thread.submit(next, parts, None)
            yield part


@contextmanager
def collecting_rarely(new_objects: int = 200_000) -> Iterator[None]:
    """A batch outlives many of the collector's usual rounds, which then take a quarter of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(new_objects)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
