"""Reading the next batch while the database is busy with the one before.

Threads share one interpreter, so a reader that ran freely would hold up the writer, and the database with it.
"""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from threading import Event, local
from typing import TypeVar

Item = TypeVar("Item")
_LONGEST_WAIT = 0.5  # a writer that is busy for longer is reading images, or has stopped


class _Thread(local):
    def __init__(self) -> None:
        self.is_idle = Event()


_this_thread = _Thread()


@contextmanager
def idling() -> Iterator[None]:
    """Put this round a long wait. This thread's reader, if it has one, works then."""
    _this_thread.is_idle.set()
    try:
        yield
    finally:
        _this_thread.is_idle.clear()


def read_ahead(items: Iterator[Item], size: Callable[[], int]) -> Iterator[list[Item]]:
    """Batches of the items, which are made by a thread that may not query."""
    writer_is_idle = _this_thread.is_idle
    given: list[list[Item]] = []  # so that the reader, and not the writer, spends the time to free them

    def read() -> list[Item]:
        batch, gives_way = [], True
        for item in islice(items, size()):
            batch.append(item)
            gives_way = gives_way and (writer_is_idle.is_set() or writer_is_idle.wait(_LONGEST_WAIT))
        del given[:-1]
        return batch

    with _switching_quickly(), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(read)
        while True:
            with idling():
                batch = coming.result()
            if not batch:
                return
            given.append(batch)
            coming = thread.submit(read)
            yield batch


@contextmanager
def _switching_quickly() -> Iterator[None]:
    """Otherwise each of the database's replies waits 5 ms for the reader to let go."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0003)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
