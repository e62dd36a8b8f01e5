"""A check that the caller of an engine has it make just before each request goes out."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from queue import SimpleQueue
from threading import Event
from typing import Any

# It raises to call off all the requests that have not gone yet.
CHECK: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


def check() -> None:
    CHECK.get()()


class Gate:
    """For requests that go out on other threads. The check runs on the caller's, which has the database."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[Event | None] = SimpleQueue()
        self._is_shut = False

    def lets_through(self) -> bool:
        self._waiting.put(checked := Event())
        while not (self._is_shut or checked.wait(0.1)):
            continue
        return not self._is_shut

    def keep(self, requests: Sequence[Future[Any]]) -> None:
        """Returns when they are all done."""
        try:
            for request in requests:
                request.add_done_callback(lambda _: self._waiting.put(None))
            for _ in requests:
                while checked := self._waiting.get():
                    check()
                    checked.set()
        finally:
            self._is_shut = True
            for request in requests:
                request.cancel()
