"""A whole site in real processes, with its own home and database."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(look, seconds=120):
    """Wait until `look()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.1)
    return found


def use_link(browser, link):
    """Sign an httpx client in, as the button on a sign-in link's page does."""
    browser.get(link).raise_for_status()
    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    browser.post(link, data=form, follow_redirects=True).raise_for_status()


class Installation:
    def __init__(self, folder, database_url):
        self.folder, self.started = folder, []
        self.program = [sys.executable, "-m", "curatorium.site"]
        self.env = {**os.environ, "CURATORIUM_HOME": str(folder / "home"), "DATABASE_URL": database_url}

    def run(self, *arguments, status=0):
        command = [*self.program, *map(str, arguments), "--json"]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout or "null")

    def start(self, *arguments):
        command = [*self.program, *map(str, arguments), "--json"]
        self.started.append(subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=subprocess.PIPE))
        return self.started[-1]

    def serve(self, *arguments):
        """Start `serve` or `demo`, and return the addresses that it prints."""
        return json.loads(self.start(*arguments, "--port", free_port()).stdout.readline())

    def query(self, statement):
        url, file = self.env["DATABASE_URL"], self.folder / "home" / "curatorium.sqlite3"
        with closing(psycopg.connect(url) if url else sqlite3.connect(file, timeout=60)) as connection:
            return connection.execute(statement).fetchall()

    def has_worker(self, queue):
        command = [*self.program, "worker", "--check", "--queue", queue]
        return subprocess.run(command, env=self.env, capture_output=True).returncode == 0

    def stop(self):
        for process in self.started:
            process.terminate()
        for process in self.started:
            try:
                process.communicate(timeout=20)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def installed(folder, template=""):
    """On SQLite and the filesystem broker, or with TEST_ON_POSTGRES on PostgreSQL and Redis."""
    server, name = os.environ["DATABASE_URL"], f"test_{uuid.uuid4().hex}"

    def execute(statement):
        if server:
            with psycopg.connect(server, autocommit=True) as connection:
                connection.execute(statement)

    execute(f"CREATE DATABASE {name} TEMPLATE {template or 'DEFAULT'}")
    site = Installation(folder, server and urlsplit(server)._replace(path=name).geturl())
    yield site
    site.stop()
    execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def empty_installation(tmp_path):
    with installed(tmp_path) as site:
        yield site


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, tmp_path_factory):
    """Also gives a site with a copy of the test database, taken before any test has used it."""
    from django.db import connection
    from django.db.models.signals import post_migrate

    # Or Django makes its 400 permissions, which nothing reads, again after each test that commits.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    connection.close()
    name, folder = connection.settings_dict["NAME"], tmp_path_factory.mktemp("migrated")
    is_made = name == connection.settings_dict["TEST"]["NAME"]  # only if some test asks for it
    with installed(folder, name if is_made else "") as site:
        if not is_made:
            site.run("lessons")
        elif connection.vendor == "sqlite":
            (folder / "home").mkdir()
            shutil.copy(name, folder / "home" / "curatorium.sqlite3")
        yield site


@pytest.fixture
def installation(tmp_path, django_db_setup):
    """Its database is a copy of one that is migrated already, which saves several seconds."""
    migrated = django_db_setup
    (tmp_path / "home").mkdir(mode=0o700)
    for file in migrated.folder.glob("home/curatorium.sqlite3*"):
        shutil.copy(file, tmp_path / "home")
    with installed(tmp_path, urlsplit(migrated.env["DATABASE_URL"]).path.lstrip("/")) as site:
        yield site
