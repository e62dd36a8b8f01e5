"""The vector index: usearch graphs of the vectors' signs, which name candidates for an exact ranking.

The database holds the vectors, so every file here can be deleted and made again. A file covers a range
of keys and never changes, which lets any number of processes search while one adds.
"""

import re
import shutil
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from usearch.index import Index, Matches

from curatorium.core.storage import appearing_whole

Keys = NDArray[np.uint64]
Batches = Iterable[tuple[Keys, NDArray[np.floating]]]

# Adding rewrites the last file, so this bounds the time and memory that it takes.
SEGMENT_SIZE = 250_000
_NAME = re.compile(r"(\d+)-(\d+)\.usearch")


class _Segment(NamedTuple):
    after: int  # it holds the keys above this
    last: int
    path: Path
    graph: Index

    def search(self, signs: NDArray[np.uint8], count: int) -> Matches:
        """Walking a graph can miss a vector among near copies, so only a full file is worth that risk."""
        exact = len(self.graph) < SEGMENT_SIZE
        return cast(Matches, self.graph.search(signs, count, threads=1, exact=exact))


class VectorIndex:
    """The index as it stood when this was made, or last extended."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._segments = self._read()

    @property
    def last_key(self) -> int:
        """Later vectors are not indexed yet, and the caller must compare them itself."""
        return self._segments[-1].last if self._segments else 0

    @property
    def files(self) -> set[Path]:
        return {segment.path for segment in self._segments}

    def __len__(self) -> int:
        return sum(len(segment.graph) for segment in self._segments)

    def candidates(self, vector: NDArray[np.floating], count: int) -> list[int]:
        """The keys of about the nearest vectors."""
        found = [segment.search(_signs(vector), count) for segment in self._segments]
        if not found:
            return []
        keys = np.concatenate([matches.keys for matches in found])
        order = np.argsort(np.concatenate([matches.distances for matches in found]), kind="stable")
        return keys[order[:count]].tolist()

    def extend(self, vectors_after: Callable[[int], Batches], wait: bool = False) -> None:
        """Add what `vectors_after(last_key)` yields, in rising order, unless another process is at it."""
        try:
            with self._lock(wait):
                self._segments = self._read()
                self._add(vectors_after(self.last_key))
                self._segments = self._read()
                for unused in set(self.folder.iterdir()) - self.files:
                    unused.unlink(missing_ok=True)
        except Timeout:
            return

    def clear(self) -> None:
        with self._lock(wait=True):
            shutil.rmtree(self.folder)
        self._segments = []

    def _lock(self, wait: bool) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self.folder}.lock", timeout=-1 if wait else 0)

    def _read(self) -> list[_Segment]:
        """An unbroken chain of files from the first key. It stops at one that is lost or damaged."""
        names = filter(None, (_NAME.fullmatch(path.name) for path in self.folder.glob("*.usearch")))
        segments: list[_Segment] = []
        for after, last in sorted(((int(n[1]), int(n[2])) for n in names), key=lambda r: (r[0], -r[1])):
            if after == (segments[-1].last if segments else 0):
                path = self.folder / f"{after}-{last}.usearch"
                try:
                    status = path.stat()
                    segments.append(_Segment(after, last, path, _view(path, status.st_size, status.st_ctime)))
                except (OSError, RuntimeError, ValueError):
                    continue
        return segments

    def _add(self, batches: Batches) -> None:
        graph, after, last = None, self.last_key, self.last_key
        for keys, vectors in batches:
            if graph is None:
                graph = _empty(vectors.shape[1])
                if last == self.last_key and self._segments and len(self._segments[-1].graph) < SEGMENT_SIZE:
                    after = self._segments[-1].after
                    graph.load(str(self._segments[-1].path))
            graph.add(keys, _signs(vectors), threads=1)  # threads that add at once leave some unlinked
            last = int(keys[-1])
            if len(graph) >= SEGMENT_SIZE:
                self._save(graph, after, last)
                graph, after = None, last
        if graph is not None:
            self._save(graph, after, last)

    def _save(self, graph: Index, after: int, last: int) -> None:
        with appearing_whole(self.folder / f"{after}-{last}.usearch") as partial:
            graph.save(str(partial))


def _signs(vectors: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=-1)


def _empty(dimensions: int) -> Index:
    bits = -(-dimensions // 8) * 8
    return Index(ndim=bits, metric="hamming", dtype="b1", expansion_add=64, enable_key_lookups=False)


@lru_cache(maxsize=256)
def _view(path: Path, size: int, changed: float) -> Index:
    """Mapped, not loaded. The size and time tell a rebuilt file from the one that had its name."""
    graph = Index.restore(str(path), view=True, enable_key_lookups=False)
    if graph is None:
        raise ValueError(f"{path} is not an index")
    return graph
