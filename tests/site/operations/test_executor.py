import re
import subprocess

import pytest

from tests.support.processes import installed

MIGRATE = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from curatorium.site.operations.executor import Executor

def note(execute, statement, *more):
    print(statement)
    return execute(statement, *more)

with connection.execute_wrapper(note):
    executor = %s(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
"""


@pytest.mark.full
@pytest.mark.as_deployed
def test_it_sends_the_statements_that_djangos_own_does(empty_installation, tmp_path_factory):
    def statements(site, executor):
        command = [*site.program, "shell", "-v0", "-c", MIGRATE % executor]
        sent = subprocess.check_output(command, env=site.env, text=True)
        return re.sub(r'"s\d+_x\d+"', "", sent).splitlines()  # savepoints are named after the thread

    with installed(tmp_path_factory.mktemp("other")) as other:
        ours, djangos = statements(empty_installation, "Executor"), statements(other, "MigrationExecutor")
    assert ours == djangos and len(ours) > 500
