"""kombu's filesystem transport, with every message appearing and leaving by a single rename.

The stock one lets a reader take a half-written file.
"""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from curatorium.core.storage import appearing_whole


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        name = f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.msg"
        with appearing_whole(Path(self.data_folder_out, name)) as partial:
            partial.write_text(dumps(payload), encoding="utf-8")

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                taken = message.rename(message.with_suffix(".taken"))
            except FileNotFoundError:
                continue  # another worker was quicker
            try:
                return loads(taken.read_text(encoding="utf-8"))
            finally:
                taken.unlink()
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
