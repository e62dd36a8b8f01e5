"""A PostgreSQL and a Redis of a test's own, which it may therefore crash."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import redis

from tests.support.processes import eventually, free_port


class Postgres:
    def __init__(self, folder):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not found:
            pytest.skip("PostgreSQL's initdb is not installed")
        self.programs, self.folder, self.port = Path(found).resolve().parent, folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.getuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self._run(
            "initdb", "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"
        )

    def _run(self, program, *arguments, check=True):
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd="/", stdout=subprocess.DEVNULL, check=check)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def crash(self, check=True):
        """No checkpoint is written, so the next start has to recover from the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate", check=check)


class Redis:
    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not installed")
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--dir", self.folder]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def crash(self, check=True):
        self.process.kill()
        self.process.wait()

    def listeners(self):
        return sum(client["cmd"] == "brpop" for client in self.client.client_list())


@contextmanager
def own(kind):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        service = kind(Path(folder))
        service.start()
        try:
            yield service
        finally:
            service.crash(check=False)
