import gc
import sys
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


@contextmanager
def _switching_quickly() -> Iterator[None]:
    """Otherwise each of the database's replies waits 5 ms for the busy thread to let go."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0003)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def read_ahead(parts: Iterator[list[Item]]) -> Iterator[list[Item]]:
    """A thread, which may not query, makes each part while the caller is writing the one before."""
    with _switching_quickly(), ThreadPoolExecutor(1) as thread:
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
