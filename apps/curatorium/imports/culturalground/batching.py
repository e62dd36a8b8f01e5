"""Reading pairs in batches. A large file is read by a second process, while the first one writes."""

import json
import marshal
import signal
import subprocess
import sys
from collections.abc import Generator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any

from curatorium.catalog.vqa.wording import Wording
from curatorium.core.batches import collecting_rarely
from curatorium.core.errors import Refused
from curatorium.imports.culturalground.forms import Row
from curatorium.imports.culturalground.plans import Plan, Reading
from curatorium.imports.records import Rejected

RECORDS_AT_ONCE = 10_000
BETWEEN_COLLECTIONS = 500_000  # new objects: rows hold no cycles
LARGE_BYTES = 20 * 1024**2
_WORDING = Row._fields.index("wording")


@dataclass
class Batch:
    read: int = 0  # records, whether chosen or not
    share_read: float = 0  # of the files, so far
    rows: list[Row] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)


def read_batches(plan: Plan, skip: int, room: int | None) -> Generator[Batch, None, None]:
    """From after the first `skip` records, and up to `room` pairs in all."""
    is_large = sum(Path(file).stat().st_size for file in plan.files) >= LARGE_BYTES
    return (_read_apart if is_large else _read_here)(plan, skip, room)


def _read_here(plan: Plan, skip: int, room: int | None) -> Generator[Batch, None, None]:
    batch, reading = Batch(), Reading(plan, skip)
    for item in reading if room != 0 else ():
        batch.read += 1
        if type(item) is Row:
            batch.rows.append(item)
            if room is not None and not (room := room - 1):
                break
        elif isinstance(item, Rejected):
            batch.rejected.append(item)
        if batch.read == RECORDS_AT_ONCE:
            batch.share_read = reading.share_read
            yield batch
            batch = Batch()
    if batch.read:
        batch.share_read = 1
        yield batch


def _read_apart(plan: Plan, skip: int, room: int | None) -> Generator[Batch, None, None]:
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as reader:
        assert reader.stdin and reader.stdout
        try:
            with reader.stdin:
                reader.stdin.write(json.dumps([asdict(plan), skip, room]).encode())
            while size := int.from_bytes(reader.stdout.read(8)):
                if len(sent := reader.stdout.read(size)) == size:
                    yield _unpacked(sent)
            if reader.wait():
                raise Refused("The process that reads the file stopped. The import can be resumed.")
        finally:
            reader.kill()


def _packed(batch: Batch) -> bytes:
    """By column and as plain tuples, for `marshal`, which is quicker and leaner than `pickle`."""
    columns: list[Any] = list(zip(*batch.rows, strict=True))
    if columns:
        columns[_WORDING] = list(map(tuple, columns[_WORDING]))
    return marshal.dumps((batch.read, batch.share_read, columns, list(map(vars, batch.rejected))))


def _unpacked(sent: bytes) -> Batch:
    read, share_read, columns, rejected = marshal.loads(sent)
    if columns:
        columns[_WORDING] = map(Wording._make, columns[_WORDING])
    rows = list(map(Row._make, zip(*columns, strict=True)))
    return Batch(read, share_read, rows, [Rejected(**one) for one in rejected])


def _serve() -> None:
    """Ends by itself if the importer dies, since the pipe then closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    params, skip, room = json.load(sys.stdin)
    waiting: Queue[bytes] = Queue(1)

    def send() -> None:
        while packed := waiting.get():
            sys.stdout.buffer.writelines([len(packed).to_bytes(8), packed])
            sys.stdout.buffer.flush()

    (sender := Thread(target=send, daemon=True)).start()
    with collecting_rarely(BETWEEN_COLLECTIONS):
        for batch in _read_here(Plan.stored(params), skip, room):
            waiting.put(_packed(batch))
            batch.rows.clear()  # or two batches would be held at once
    waiting.put(b"")
    sender.join()


if __name__ == "__main__":
    _serve()
