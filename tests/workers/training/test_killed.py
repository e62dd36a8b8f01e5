import subprocess
import sys

import pytest

from tests.support.making import write_table
from tests.support.training import CHECKED, TAUGHT, TESTED

# Saves after every step, and dies in the third as a killed worker does. Its lease is short.
DYING = """
import os, signal, sys, django
os.environ["DJANGO_SETTINGS_MODULE"] = "curatorium.site.settings"
django.setup()
from django.core.management import execute_from_command_line
from curatorium_workers.training import loop, learner

loop.CHECKPOINT_SECONDS, loop.SAVING_SHARE = 0, float("inf")
steps = iter([learner.Learner.learn] * 2 + [lambda *_: os.kill(os.getpid(), signal.SIGKILL)])
learner.Learner.learn = lambda *given: next(steps)(*given)
execute_from_command_line(sys.argv)
"""


@pytest.mark.full
@pytest.mark.any_database
def test_another_process_goes_on_from_the_checkpoint_of_one_that_was_killed(installation, tiny, tmp_path):
    installation.env["OMP_NUM_THREADS"] = "1"
    installation.run("import", write_table([*TAUGHT, *CHECKED, *TESTED], tmp_path), "--collection", "Jars")
    train = "train --collection Jars --trust source --field origin --batch 2 --no-judge --name Ours"
    died = subprocess.run(
        [sys.executable, "-c", DYING, *train.split(), "--model", tiny],
        env=installation.env | {"CURATORIUM_LEASE_SECONDS": "4"},
        capture_output=True,
    )
    assert died.returncode == -9, died.stderr

    # From here on nothing is validated, which tells the steps that were kept from those done afresh.
    (examples,) = tmp_path.rglob("work/validation.jsonl")
    examples.with_suffix(".index").write_bytes(b"")
    result = installation.run("train", "--resume", "Ours")
    assert [step["number"] for step in result["steps"]] == [0, 1, 2, 3, 4] and result["profile"] == "Ours"
    assert [step["number"] for step in result["steps"] if step["validation_loss"]] == [0, 2]
