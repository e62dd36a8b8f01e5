"""Phrases that backing up and restoring share."""

from collections.abc import Sequence

_NAMED = 5


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(f"“{name}”" for name in names[:_NAMED]) + more


def file_faults(missing: Sequence[str], damaged: Sequence[str]) -> list[str]:
    faults = {"missing from": missing, "damaged in": damaged}
    return [
        f"Files that were {how} the site when it was backed up: {listed(names)}."
        for how, names in faults.items()
        if names
    ]
