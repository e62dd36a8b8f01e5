"""What a test needs from the machine. A skip is a failure when CI=true (see conftest.py)."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEVICE = os.environ.get("TEST_DEVICE", "cpu")  # of the tiny models


def shared_data(relative):
    path = Path(os.environ.get("CURATORIUM_TEST_DATA", ROOT.parent / "shared" / "data")) / relative
    if not path.exists():
        pytest.skip(f"no test data: CURATORIUM_TEST_DATA has no {relative.split('/')[0]}")
    return path
