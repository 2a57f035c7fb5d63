"""A workspace whose runs are accepted straight from given rows, with no site behind them."""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from pipeline.commands.replay import replay_run
from pipeline.model.clock import Clock
from pipeline.model.errors import DeliveryError
from pipeline.model.record import digest_of
from pipeline.model.row import Row, key_of
from pipeline.spec import load_settings, load_spec
from pipeline.stages import deliver
from pipeline.stages.run import lifecycle
from pipeline.store.crawl import crawls
from pipeline.store.db import runs
from pipeline.store.rows import acceptance, row_sets
from pipeline.store.workspace import Workspace
from tests.deliver.targets import expected, facts

FIELDS = {"sku": "text", "name": "text", "price": "money"}
DAYS = [
    {"A": "18.50", "B": "7.00", "C": "3.25"},
    {"A": "19.00", "B": "7.00", "D": "1.10"},
    {"A": "18.50", "B": "7.00", "D": "1.10", "E": "4.00"},
    {"A": "19.00", "C": "3.25", "E": "4.00"},
]


class HurriedClock(Clock):
    """Sleeping moves it on at once, and no two readings are the same millisecond."""

    def __init__(self):
        self.ahead = 0
        self.naps = []

    def now(self):
        self.ahead += 0.001
        return super().now() + self.ahead

    def sleep(self, seconds):
        self.ahead += seconds
        self.naps += [seconds] if seconds else []


def mugs(prices):
    return [{"sku": s, "name": f"Mug {s}", "price": Decimal(p)} for s, p in prices.items()]


class Depot:
    def __init__(self, project, target, mode, name="mugs"):
        self.project, self.target, self.mode, self.name = project, target, mode, name
        self.history = []
        self.fields, self.key = dict(FIELDS), ["sku"]
        self.options = {"to": target.to, "mode": mode, "table": "mugs"}
        self.workspace = Workspace(project.root, load_settings(project.root), HurriedClock())
        self.set_env(**target.env)
        self.configure()

    def set_env(self, **values):
        lines = "".join(f"{name}='{value}'\n" for name, value in values.items())
        self.project.write(".env", self.project.read(".env") + lines)

    def configure(self, fields=None, key=None, **options):
        """A field's type is a name, or a list of one name for `all: true`."""
        self.fields = fields or self.fields
        self.key = self.key if key is None else key
        self.options |= options
        described = {
            name: {"css": "b", "as": kind[0], "all": True}
            if isinstance(kind, list)
            else {"css": "b", "as": kind}
            for name, kind in self.fields.items()
        }
        extract = {"rows": "li", "fields": described} | ({"key": self.key} if self.key else {})
        spec = {"fetch": {"start": "http://127.0.0.1/"}, "extract": extract}
        text = json.dumps(spec | {"deliver": self.options}, ensure_ascii=False)
        self.project.spec(self.name, text)
        self.spec = load_spec(self.project.root, self.name)

    def accept(self, table, *, again=None, complete=True, applied=True, invalid=()):
        """A run with these rows. `again` is the run whose crawl it extracted once more."""
        db = self.workspace.db
        rows = [self._row(data, valid=data.get("sku") not in invalid) for data in table]
        run = lifecycle.open_run(self.workspace, self.spec, "gate", crawl=again)
        if again is None:
            crawls.begin(db, run, "")
        self.workspace.artifacts(self.name).run_folder(run.id).mkdir(parents=True, exist_ok=True)
        edition = row_sets.store(db, self.name, digest_of(rows), rows)
        run = runs.update(db, run.id, edition=edition, complete=complete, step=None)
        if applied:
            acceptance.apply(db, run, (), self.key, self.spec.deliver.removed_after)
        return runs.update(db, run.id, state="succeeded")

    def day(self, prices):
        run = self.accept(mugs(prices))
        self.history.append((run.id, prices))
        return run

    def deliver(self):
        return deliver.deliver(self.workspace, self.spec)

    def play(self, *days):
        for prices in days:
            self.day(prices)
            delivered = self.deliver()
        return delivered

    def refusal(self):
        with pytest.raises(DeliveryError) as caught:
            self.deliver()
        assert self.owed
        return str(caught.value)

    def dry_run(self):
        run = runs.baseline(self.workspace.db, self.name)
        return replay_run(self.workspace, run.id, dry_run=True)

    @property
    def owed(self):
        return deliver.owed(self.workspace, self.spec)

    @property
    def facts(self):
        return facts(self.target.rows(), self.mode)

    def assert_right(self):
        assert self.facts == expected(self.history, self.mode)
        assert not self.owed

    def ledger(self):
        sql = "SELECT run_id, row_key FROM deliveries ORDER BY 1, 2"
        return [(row["run_id"], row["row_key"]) for row in self.project.sql(sql)]

    def backup(self):
        return self.workspace.db.connection.serialize()

    def restore(self, backup):
        self.workspace.close()
        self.workspace.db.path.write_bytes(backup)
        with closing(sqlite3.connect(self.workspace.db.path)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    def _row(self, data, valid):
        key = key_of(data, self.key) if self.key else digest_of(data)[:16]
        return Row(key, data, valid, (), "http://127.0.0.1/", "0" * 64)
