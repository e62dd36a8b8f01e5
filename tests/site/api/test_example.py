"""Runs the example in docs/api.md, with a client that is generated as that page says."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from curatorium.core.accounts.actions import issue_token
from tests.support.making import values, work_off, write_table
from tests.support.needs import ROOT
from tests.support.processes import eventually
from tests.support.snapshots import ids_in

pytestmark = [pytest.mark.full, pytest.mark.any_database]


def test_the_example_does_the_whole_loop(live_server, engine, admin, tmp_path):
    if not shutil.which("openapi-python-client"):
        pytest.skip("openapi-python-client is not installed")
    section = (ROOT / "docs/api.md").read_text().partition("## The whole loop")[2]
    generate, example = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    ids = ids_in("train", 3)
    rows = [{"id": one, "description": "A jar made in Japan."} for one in ids]
    shutil.make_archive(tmp_path / "objects", "zip", write_table(rows).parent)
    (tmp_path / "answers").write_text("y\nKorea\nn\n")
    there = {"cwd": tmp_path, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    there["env"] = os.environ | {"SITE": live_server.url, "TOKEN": issue_token(admin)}

    # It warns of each route or record that it has to leave out.
    generated = subprocess.run(["sh", "-ec", f"{generate.strip()} --fail-on-warning"], timeout=300, **there)
    assert generated.returncode == 0, generated.stdout
    with (
        (tmp_path / "answers").open() as answers,
        subprocess.Popen([sys.executable, "-c", example], stdin=answers, **there) as script,
    ):
        try:
            eventually(lambda: work_off() or script.poll() is not None)
        finally:
            script.kill()
        said = script.stdout.read()
    assert script.returncode == 0, said

    assert [values(one, "origin") for one in ids] == [["Japan"], ["Korea"], []]
    with zipfile.ZipFile(tmp_path / "prints-1.zip") as archive:
        rows = json.loads(archive.read("train.json"))
    assert sorted(row["conversations"][1]["value"] for row in rows) == ["Japan", "Korea"]
    assert said.endswith("Origin: 0.5 of 2\n")
