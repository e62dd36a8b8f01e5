"""Model servers' keys in copies of the records. A backup must not depend on the site's secret key."""

import json
from collections.abc import Callable, Iterator

TABLE, COLUMN = "proposals_profile", "api_key"


def with_keys_changed(lines: Iterator[bytes], change: Callable[[str, str], str]) -> list[bytes]:
    """The lines of the profiles' table, with `change(name, key)` in place of each key that is not empty."""
    changed = [next(lines)]
    columns = json.loads(changed[0])
    for line in lines:
        record = dict(zip(columns, json.loads(line), strict=True))
        record[COLUMN] = record[COLUMN] and change(record["name"], record[COLUMN])
        changed.append(json.dumps([*record.values()], ensure_ascii=False).encode() + b"\n")
    return changed
