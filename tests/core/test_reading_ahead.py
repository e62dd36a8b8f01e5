from itertools import count
from threading import Event

import pytest

from curatorium.core import reading_ahead
from curatorium.core.reading_ahead import idling, read_ahead


def test_it_keeps_the_order_and_raises_only_after_what_came_before():
    def breaking_off():
        yield from range(4)
        raise EOFError

    parts = read_ahead(breaking_off(), lambda: 2)
    assert [next(parts), next(parts)] == [[0, 1], [2, 3]]
    with pytest.raises(EOFError):
        next(parts)


def test_the_reader_gives_way_until_the_writer_idles(monkeypatch):
    monkeypatch.setattr(reading_ahead, "_LONGEST_WAIT", 60)
    read = [Event() for _ in range(6)]
    parts = read_ahead((one.set() for one in read), lambda: 3)
    next(parts)
    assert read[3].wait(60) and not read[4].wait(0.05)
    with idling():
        assert read[5].wait(60)
    assert len(list(parts)) == 1


def test_a_writer_that_stops_leaves_no_reader_waiting():
    numbers = count()
    parts = read_ahead(numbers, lambda: 100)
    next(parts)
    parts.close()
    assert next(numbers) == 200
