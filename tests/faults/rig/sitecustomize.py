"""Loaded by every process of a rigged site, so that a test can catch one at an exact SQL statement.

The file that TEST_TRAP names holds part of a statement, and how many such to let pass. The process that
springs the trap leaves its id in `caught`, and stands still for as long as that file is there.
"""

import json
import os
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from django.db.backends.signals import connection_created

TRAP = Path(os.environ["TEST_TRAP"])
passed = Counter()


def watch(execute, sql, *more):
    with suppress(FileNotFoundError):  # none is set, or another process has sprung it
        part, allowed = json.loads(trap := TRAP.read_text())[:2]
        passed[trap] += part in sql
        if part in sql and passed[trap] > allowed:
            held = TRAP.rename(TRAP.with_name("held"))
            held.write_text(str(os.getpid()))
            caught = held.rename(TRAP.with_name("caught"))
            while caught.exists():
                time.sleep(0.02)
    return execute(sql, *more)


def rig(connection, **_):
    if watch not in connection.execute_wrappers:
        connection.execute_wrappers.append(watch)


connection_created.connect(rig)
