"""Rewrites constraints.txt from the environment that runs it: .venv/bin/python scripts/pin.py"""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

root = Path(__file__).resolve().parents[1]
project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
waiting = [Requirement(text) for text in project["dependencies"] + project["optional-dependencies"]["dev"]]
pins: dict[str, str] = {}
seen = set()
while waiting:
    wanted = waiting.pop()
    name = canonicalize_name(wanted.name)
    if (name, *sorted(wanted.extras)) in seen:
        continue
    seen.add((name, *sorted(wanted.extras)))
    installed = distribution(name)
    pins[name] = installed.version.partition("+")[0]  # any build of torch will do
    for needed in map(Requirement, installed.requires or []):
        if not needed.marker or any(needed.marker.evaluate({"extra": one}) for one in {"", *wanted.extras}):
            waiting.append(needed)
lines = [f"{name}=={version}\n" for name, version in sorted(pins.items())]
(root / "constraints.txt").write_text(
    "# The tested versions. scripts/pin.py writes this file.\n" + "".join(lines)
)
