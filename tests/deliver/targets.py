"""Each kind of sink as its reader sees it, without any of Winnow's code."""

import csv
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import openpyxl
import pyarrow.parquet

from tests.support import postgres
from tests.support.site import Reply

MODES = ("upsert", "append", "changes")
FILES = ("csv", "jsonl", "xlsx", "parquet")
TABLES = ("sqlite", "postgres")
EVERY = [
    (kind, mode)
    for kind in (*FILES, *TABLES, "webhook")
    for mode in MODES
    if kind not in ("xlsx", "parquet") or mode == "upsert"
]


class FileTarget:
    def __init__(self, root, suffix):
        self.to = f"out/mugs.{suffix}"
        self.path = root / self.to
        self.env = {}

    def rows(self):
        return self.read() if self.path.exists() else []

    def destroy(self):
        self.path.unlink()


class CsvTarget(FileTarget):
    def read(self):
        """A last line that a kill cut short is not a row yet."""
        text = self.path.read_bytes().decode("utf-8-sig", "replace")
        lines = [line + "\n" for line in text.split("\n")[:-1]]
        return [{k: v or None for k, v in row.items()} for row in csv.DictReader(lines)]


class JsonlTarget(FileTarget):
    def read(self):
        lines = self.path.read_bytes().split(b"\n")[:-1]
        return [json.loads(line, parse_float=Decimal) for line in lines]


class XlsxTarget(FileTarget):
    def read(self):
        names, *rows = openpyxl.load_workbook(self.path).active.values
        return [dict(zip(names, row, strict=True)) for row in rows]


class ParquetTarget(FileTarget):
    def read(self):
        return pyarrow.parquet.read_table(self.path).to_pylist()


class SqliteTarget(FileTarget):
    def sql(self, statement):
        self.path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(self.path)) as connection, connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(statement)]

    def read(self):
        there = self.sql("SELECT 1 FROM sqlite_schema WHERE name = 'mugs'")
        return self.sql("SELECT * FROM mugs ORDER BY rowid") if there else []

    def destroy(self):
        self.sql("DROP TABLE mugs")


class PostgresTarget:
    to = "${WAREHOUSE}"

    def __init__(self, server):
        self.url = server.fresh_url()
        self.env = {"WAREHOUSE": self.url}

    def sql(self, statement):
        return postgres.query(self.url, statement)

    def rows(self):
        there = self.sql("SELECT to_regclass('mugs') AS found")[0]["found"]
        return self.sql("SELECT * FROM mugs") if there else []

    def destroy(self):
        self.sql("DROP TABLE mugs")


class WebhookTarget:
    """A receiver that honours Idempotency-Key. `answers` are given first, and take nothing in."""

    to = "${HOOK}"
    PATH = "/hook/t0ken-in-path"

    def __init__(self, site, mode):
        self.site, self.mode = site, mode
        self.env = {"HOOK": site.url(self.PATH)}
        self.batches = {}
        self.answers = []
        site[self.PATH] = self._receive

    @property
    def posts(self):
        return [hit for hit in self.site.hits if hit.method == "POST"]

    @property
    def events(self):
        return [event for batch in self.batches.values() for event in batch["events"]]

    def rows(self):
        rows = [
            event["data"]
            | {"_run": batch["run"], "_observed_at": batch["observed_at"], "_key": event["key"]}
            | {"_change": event["change"], "_old": event.get("old")}
            for batch in list(self.batches.values())
            for event in batch["events"]
        ]
        if self.mode != "upsert":
            return rows
        latest = {row["_key"]: row for row in rows}.values()
        kept = [row for row in latest if row["_change"] != "removed"]
        return [{k: v for k, v in row.items() if not k.startswith("_")} for row in kept]

    def _receive(self, request):
        if self.answers:
            answer = self.answers.pop(0)
            if answer != "accept":
                return answer
        batch = json.loads(request.hit.body, parse_float=Decimal)
        self.batches.setdefault(request.headers["Idempotency-Key"], batch)
        return Reply("", etag=False)


def make_target(kind, mode, root, site, server):
    """`site` and `server` are functions, so that neither is started in vain."""
    if kind == "webhook":
        return WebhookTarget(site(), mode)
    if kind == "postgres":
        return PostgresTarget(server())
    kinds = {"csv": CsvTarget, "jsonl": JsonlTarget, "xlsx": XlsxTarget, "sqlite": SqliteTarget}
    kinds["parquet"] = ParquetTarget
    return kinds[kind](root, "db" if kind == "sqlite" else kind)


def facts(rows, mode):
    """What a sink says of each mug's price, as a sorted list in which a double shows."""

    def fact(row):
        mug = (row["sku"], Decimal(str(row["price"])))
        if mode == "upsert":
            return mug
        return (int(row["_run"]), *mug, *([row["_change"]] if mode == "changes" else []))

    return sorted(map(fact, rows))


def expected(history, mode):
    """The facts that these runs, each an id and its prices, should leave."""
    found, before = [], {}
    for run, written in history:
        prices = {sku: Decimal(price) for sku, price in written.items()}
        if mode == "upsert":
            found = list(prices.items())
        elif mode == "append":
            found += [(run, *mug) for mug in prices.items()]
        else:
            found += [(run, s, p, "removed") for s, p in before.items() if s not in prices]
            for sku, price in prices.items():
                if before.get(sku) != price:
                    found.append((run, sku, price, "changed" if sku in before else "added"))
        before = prices
    return sorted(found)
