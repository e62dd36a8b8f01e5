import math
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import httpx

PAGE_SIZE = 30  # as Label Studio's data manager asks


class Stopwatch:
    """Times requests by name. A failure raises, so that none is timed as a success."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    def __call__(
        self, name: str, send: Callable[..., httpx.Response], path: str, **options: Any
    ) -> httpx.Response:
        began = time.perf_counter()
        reply = send(path, **options)
        self.seconds[name].append(time.perf_counter() - began)
        return reply.raise_for_status()

    def ms(self, name: str, share: float = 0.95) -> float:
        ranked = sorted(self.seconds[name])
        return ranked[math.ceil(share * len(ranked)) - 1] * 1000
