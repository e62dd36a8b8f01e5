"""What this process is waiting on, such as a download. The job that it is doing shows that on its page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_under_way: list[Callable[[], str]] = []


@contextmanager
def activity(describe: Callable[[], str]) -> Iterator[None]:
    """`describe` is called from another thread, every few seconds."""
    _under_way.append(describe)
    try:
        yield
    finally:
        _under_way.remove(describe)


def current_activity() -> str:
    return next((describe() for describe in _under_way[-1:]), "")
