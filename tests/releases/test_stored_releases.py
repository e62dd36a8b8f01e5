"""What an earlier release stored must open whole, say what it said then, and take further work."""

import gzip
import json
import subprocess
import sys
import tarfile
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.support.keys import files_holding, key_in

HERE = Path(__file__).parent
STORED = HERE / "format-1"


def recorded():
    return json.loads((STORED / "answers.json").read_text(encoding="utf-8"))


def expected_answers():
    """What the release said, but for what has since been changed on purpose."""
    answers = recorded()
    # The label "TK Secret / Sacred" withholds its object, and closes the export and snapshot that hold it.
    answers["withheld"] = ["labelled", "withheld"]
    del answers["csv"]["labelled"], answers["jsonl"]["labelled"], answers["proposals"]["labelled origin"]
    answers["kept export"] = False
    answers["snapshots"]["everything"]["withheld"] = ["labelled"]
    answers["snapshot rows"]["everything"] = {"error": ANY}
    # A change is reported against what the source says now.
    answers["changes"]["offered origin"]["old"] = "Peru"
    del answers["changes"]["adopted origin"]
    return answers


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


def assert_alike(was, now):
    if found := list(differences(was, now)):
        pytest.fail("\n".join(f"{at}: {old!r} became {new!r}" for at, old, new in found))


def assert_it_is_whole_and_works(site):
    assert_alike(expected_answers(), visit(site, "ask"))
    worked = visit(site, "work")
    # Once a curator releases the labelled object, all that held it is as it was.
    row, download, snapshot = worked.pop("released")
    was = recorded()
    fields = was["jsonl"]["labelled"]["fields"] | {"description": [], "inscription": []}
    assert (row["fields"], download) == (fields, was["kept export"])
    assert_alike({"rows": was["snapshot rows"]["everything"]}, {"rows": snapshot})
    assert worked == {
        "statuses": [201] * 4,
        "decided": ["1801"],
        "origins": {"007": [], "adopted": ["Korea"]},  # which its source has said since the correction
        "answer": "It stands in Osaka.",
    }


@pytest.mark.any_database  # the home has its own
def test_the_home_opens(empty_installation):
    with tarfile.open(STORED / "home.tar.xz") as tar:
        tar.extractall(empty_installation.folder, filter="data")
    empty_installation.env["DATABASE_URL"] = ""
    assert_it_is_whole_and_works(empty_installation)


def test_the_backup_restores(empty_installation, settings):
    backup = empty_installation.folder / "backup.tar"
    backup.write_bytes(gzip.decompress((STORED / "backup.tar.gz").read_bytes()))
    restored = empty_installation.run("restore", backup)
    assert (restored["missing"], restored["damaged"], restored["keys_left_out"]) == ([], [], [])
    key = json.loads((STORED / "sign-in.json").read_text())["key"]
    assert empty_installation.run("backup", backup, "--with-keys")["keys_held"] == ["Served"]
    assert key_in(empty_installation, settings) == key
    assert not files_holding(key, empty_installation.folder / "home")
    assert_it_is_whole_and_works(empty_installation)
