"""What an earlier release stored must open whole, say what it said then, and take further work."""

import gzip
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STORED = HERE / "format-1"


def expected_answers():
    """What the release said, but for what has since been changed on purpose."""
    return json.loads((STORED / "answers.json").read_text(encoding="utf-8"))


def differences(was, now, at=()):
    """A record may gain keys and a history words, but no row may come or go."""
    if isinstance(was, dict) and isinstance(now, dict):
        are_rows = len(at) == (2 if at[:1] == ("snapshot rows",) else 1) and at != ("score",)
        for key in was.keys() | now.keys() if are_rows else was:
            yield from differences(was.get(key, "(absent)"), now.get(key, "(absent)"), (*at, key))
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for number, pair in enumerate(zip(was, now, strict=True)):
            yield from differences(*pair, (*at, number))
    elif at[0] == "histories":
        words = iter(now.split())
        if not all(word in words for word in was.split()):
            yield at, was, now
    elif was != now:
        yield at, was, now


def visit(site, action):
    done = subprocess.run(
        [sys.executable, "-m", "tests.releases.visit", action, STORED / "sign-in.json"],
        env=site.env,
        cwd=HERE.parents[1],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_it_is_whole_and_works(site):
    assert not "\n".join(map(str, differences(expected_answers(), visit(site, "ask"))))
    assert visit(site, "work") == {
        "statuses": [201] * 4,
        "decided": ["1801"],
        "origins": {"007": [], "adopted": ["France"]},
        "answer": "It stands in Osaka.",
    }


@pytest.mark.any_database  # the home has its own
def test_the_home_opens(installation):
    with tarfile.open(STORED / "home.tar.xz") as tar:
        tar.extractall(installation.folder, filter="data")
    installation.env["DATABASE_URL"] = ""
    assert_it_is_whole_and_works(installation)


def test_the_backup_restores(installation):
    backup = installation.folder / "backup.tar"
    backup.write_bytes(gzip.decompress((STORED / "backup.tar.gz").read_bytes()))
    restored = installation.run("restore", backup)
    assert (restored["missing"], restored["damaged"], restored["keys_left_out"]) == ([], [], [])
    assert_it_is_whole_and_works(installation)
