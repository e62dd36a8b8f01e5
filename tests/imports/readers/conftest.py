import json

import pytest

from curatorium.imports.readers import read


@pytest.fixture
def written(tmp_path):
    """Saves text, bytes or a JSON value, and gives the path."""

    def write(content, name="upload"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def records(written):
    return lambda content, column_map=None: list(read(written(content), column_map).records)
