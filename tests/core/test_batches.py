import pytest

from curatorium.core.batches import batches, read_ahead


def test_reading_ahead_keeps_the_order_and_raises_only_after_what_came_before():
    def breaking_off():
        yield from range(4)
        raise EOFError

    parts = read_ahead(batches(breaking_off(), 2))
    assert [next(parts), next(parts)] == [[0, 1], [2, 3]]
    with pytest.raises(EOFError):
        next(parts)
