import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

import psycopg
import pytest
from fakes import fake_stages

from sidecue_backend.database import Database
from sidecue_backend.server.app import create_app, serving
from sidecue_backend.stream.tokens import Tokens


@pytest.fixture
def database(home):
    """SQLite. The tests in log/ replace this fixture, and run on PostgreSQL too."""
    with closing(Database(home)) as opened:
        yield opened


@pytest.fixture
def start_server(database):
    """Starts a real server on loopback, and gives its URL and a token."""
    with ExitStack() as stack:

        def start(stages=None, most_sessions=4):
            app = create_app(stages or fake_stages(), database, most_sessions)
            return stack.enter_context(serving(app)), Tokens(database).create("Sam")

        yield start


class Postgres:
    """A real server of the tests' own, on a Unix socket in its folder."""

    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, count()
        self._user = "postgres" if os.geteuid() == 0 else None  # it will not run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--auth=trust", "--username=sidecue", "--encoding=UTF8", "--no-sync")

    def start(self):
        options = f"-k {self._folder} -c listen_addresses= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self._folder}/server.log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def new_url(self):
        name = f"test{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://sidecue@/{name}?host={self._folder}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", f"{self._folder}/data", *arguments]
        # Not subprocess's own way to change user, which forks: see tests/test_forking.py.
        if self._user:
            ids = f"--reuid={self._user}", f"--regid={self._user}", "--init-groups"
            command = ["setpriv", *ids, *command]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True)


@pytest.fixture(scope="session")
def postgres():
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if initdb is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's initdb")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(initdb).resolve().parent, folder)
        server.start()
        yield server
        server.stop()
