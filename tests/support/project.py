"""A workspace on disk, driven the way a user drives it."""

import csv
import json
import os
import sqlite3
import textwrap
from contextlib import closing
from decimal import Decimal

from tests.support.data import REPOSITORY
from tests.support.process import Process, shifted_clock

USER_AGENT = "winnow-tests/1.0 (+https://example.org/contact)"
_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "SSL_CERT_FILE")


class Project:
    """`env` is the commands' environment, and `shift` moves their clock by so many seconds."""

    def __init__(self, root):
        self.root = root
        self.shift = 0
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env["PYTHONPATH"] = str(REPOSITORY)  # this checkout, whatever is installed
        (root / "specs").mkdir(parents=True, exist_ok=True)
        self.write("dodo.py", (REPOSITORY / "dodo.py").read_text())
        self.write(".env", f'USER_AGENT="{USER_AGENT}"\nDEFAULT_RATE_PER_SECOND=1000000\n')

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def spec(self, name, text):
        return self.write(f"specs/{name}.yaml", textwrap.dedent(text).lstrip("\n"))

    def edit(self, name, old, new):
        text = self.read(f"specs/{name}.yaml")
        assert old in text
        self.write(f"specs/{name}.yaml", text.replace(old, new))

    def start(self, *argv, before=""):
        clock = shifted_clock(self.shift) if self.shift else ""
        return Process(argv, self.root, self.env, clock + before)

    def doit(self, *argv, code=0, before=""):
        """Runs doit and checks its exit status: a number, "fail" for any but 0, or None."""
        return _checked(self.start("doit", *argv, before=before).wait(), code)

    def winnow(self, *argv, code=0, before=""):
        return _checked(self.start("winnow", *argv, before=before).wait(), code)

    def run(self, name, *variables, **options):
        return self.doit("run", f"spec:{name}", *variables, **options)

    def crawl(self, name, **options):
        """Crawls, whether or not a crawl is due."""
        return self.run(name, "refresh=1", **options)

    def ask(self, *argv, code=0):
        """A command's `--json` answer."""
        return json.loads(self.winnow(*argv, "--json", code=code).out, parse_float=Decimal)

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def json(self, path):
        return json.loads(self.read(path), parse_float=Decimal)

    def jsonl(self, path):
        lines = (self.root / path).read_bytes().splitlines()
        return [json.loads(line, parse_float=Decimal) for line in lines]

    def csv(self, path):
        with (self.root / path).open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def sql(self, query, *parameters, database="state/pipeline.db"):
        with closing(sqlite3.connect(self.root / database, timeout=30)) as connection, connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(query, parameters)]

    @property
    def runs(self):
        """Oldest first."""
        return self.sql("SELECT * FROM runs ORDER BY id")


def _checked(result, code):
    assert "Traceback" not in result.text, result.text
    assert code is None or (result.code > 0 if code == "fail" else result.code == code), result.text
    return result
