"""A real PostgreSQL server on loopback, in a folder that is thrown away afterwards."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest
from psycopg.rows import dict_row

PASSWORD = "hunter2-s3cr3t"


def binaries():
    """The folder with the server's programs. Without one the test is skipped, except in CI."""
    found = [Path(path).resolve() for path in [shutil.which("initdb")] if path]
    found += sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    if found:
        return found[0].parent
    reason = "PostgreSQL's initdb is neither on PATH nor under /usr/lib/postgresql"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


class Postgres:
    def __init__(self):
        self._binaries = binaries()
        self._folder = Path(tempfile.mkdtemp(prefix="winnow-postgres-"))
        self._schemas = count(1)
        # The server refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        (self._folder / "password").write_text(PASSWORD)
        self._run(
            "initdb", "-NU", "winnow", "-Apassword", "--pwfile=password", "-EUTF8", "--locale=C"
        )
        self.start()

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -F"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def fresh_url(self):
        """An address whose tables no other test sees."""
        schema = f"test_{next(self._schemas)}"
        url = f"postgresql://winnow:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        query(url, f"CREATE SCHEMA {schema}")
        return f"{url}?options=-csearch_path%3D{schema}"

    def _run(self, program, *arguments):
        command = [self._binaries / program, "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self._folder)


def query(url, sql):
    with psycopg.connect(url, autocommit=True, row_factory=dict_row) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []
