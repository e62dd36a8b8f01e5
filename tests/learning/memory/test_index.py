import threading

import numpy as np
import pytest

from curatorium.learning.memory import index as index_module
from curatorium.learning.memory.index import VectorIndex

VECTORS = np.random.default_rng(0).standard_normal((401, 100)).astype(np.float32)


def up_to(last):
    def after(key):
        for first in range(key + 1, last + 1, 50):
            keys = np.arange(first, min(first + 50, last + 1), dtype=np.uint64)
            yield keys, VECTORS[keys]

    return after


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(index_module, "SEGMENT_SIZE", 150)
    return tmp_path / "index"


def finds_all(index):
    return all(index.candidates(VECTORS[key], 20)[0] == key for key in range(1, index.last_key + 1))


def test_it_grows_in_segments_and_an_open_one_goes_on_working(folder):
    assert VectorIndex(folder).candidates(VECTORS[0], 5) == []
    VectorIndex(folder).extend(up_to(100))
    earlier = VectorIndex(folder)
    VectorIndex(folder).extend(up_to(400))
    later = VectorIndex(folder)
    assert sorted(path.stem for path in folder.iterdir()) == ["0-150", "150-300", "300-400"]
    assert (len(earlier), len(later)) == (100, 400)
    assert finds_all(earlier) and finds_all(later)


@pytest.mark.parametrize("keep", [None, 0, 100, 3000, -50])
def test_a_lost_or_truncated_file_is_made_again(folder, keep):
    VectorIndex(folder).extend(up_to(400))
    path = folder / "150-300.usearch"
    whole = path.read_bytes()
    path.unlink()
    if keep is not None:
        path.write_bytes(whole[:keep])
    index = VectorIndex(folder)
    assert index.last_key == 150
    index.extend(up_to(400))
    assert len(index) == 400 and finds_all(index)


def test_writers_at_once_index_each_vector_once(folder):
    writers = [
        threading.Thread(target=VectorIndex(folder).extend, args=(up_to(n), True)) for n in (120, 400, 260)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(VectorIndex(folder)) == 400 and finds_all(VectorIndex(folder))


def test_every_vector_is_found_among_many_near_copies(tmp_path):
    """A search of the graph loses some of these, however it was built."""
    random = np.random.default_rng(0)
    kinds = random.standard_normal((5, 768))[random.integers(5, size=3000)]
    vectors = kinds + random.standard_normal((3000, 768)) * random.choice([0.01, 0.1, 0.5, 1], (3000, 1))
    keys = np.arange(1, 3001, dtype=np.uint64)
    (index := VectorIndex(tmp_path / "index")).extend(lambda key: [(keys, vectors)])
    assert [key for key in range(1, 3001) if key not in index.candidates(vectors[key - 1], 64)] == []


def test_the_same_vectors_always_give_the_same_graphs(folder):
    def built(name):
        (index := VectorIndex(folder / name)).extend(up_to(400))
        return [path.read_bytes() for path in sorted(index.files)]

    first = built("first")
    assert all(built(str(attempt)) == first for attempt in range(5))
