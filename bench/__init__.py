"""Speed and accuracy measurements. Run each as `python -m bench.NAME`."""

import os
from pathlib import Path

DATA = Path(os.environ.get("CURATORIUM_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
