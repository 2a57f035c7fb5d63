"""Each sink as its consumer sees it: a price by key, with nothing in it twice."""

import csv
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

from tests.support.site import Reply


def keyed(rows):
    table = {row["sku"]: row["price"] and Decimal(str(row["price"])) for row in rows}
    assert len(table) == len(rows), "a key is there twice"
    return table


def replayed(events):
    """The table that a log of changes leads to. Each event must be news."""
    table = {}
    for change, row in events:
        old = table.pop(row["sku"], None)
        assert (old is None) == (change == "added"), f"{row['sku']} is {change} out of turn"
        if change != "removed":
            table[row["sku"]] = row
    return keyed(list(table.values()))


class Mirror:
    exact = True

    def __init__(self, root, to="out/shop.csv", **options):
        self.options = {"to": to, **options}
        self.path = root / to
        self._mark = self.path.with_name(f".~lock.{self.path.name}#")

    def __str__(self):
        return " ".join(map(str, self.options.values()))

    def table(self):
        return self._read() if self.path.exists() else {}

    def go_down(self, chance):
        self._mark.touch()

    def come_up(self):
        self._mark.unlink(missing_ok=True)

    def _read(self):
        with self.path.open(newline="", encoding="utf-8") as file:
            return keyed(list(csv.DictReader(file)))


class Log(Mirror):
    def __init__(self, root):
        super().__init__(root, "out/changes.jsonl", mode="changes")

    def _read(self):
        *whole, _torn = self.path.read_text("utf-8").split("\n")
        lines = [json.loads(line, parse_float=Decimal) for line in whole]
        return replayed((line["_change"], line) for line in lines)


class Table(Mirror):
    """A mirror, or in `append` mode each crawl's rows, which are no table to compare."""

    def __init__(self, root, mode):
        super().__init__(root, "out/shop.db", mode=mode, table=mode, timeout=0.01)
        self.exact = mode == "upsert"
        self._writer = None

    def go_down(self, chance):
        if self.path.exists() and self.exact and not self._writer:
            self._writer = sqlite3.connect(self.path)
            self._writer.execute("BEGIN IMMEDIATE")

    def come_up(self):
        if self._writer:
            self._writer.close()
            self._writer = None

    def _read(self):
        name = self.options["table"]
        with closing(sqlite3.connect(self.path)) as connection:
            connection.row_factory = sqlite3.Row
            if not connection.execute(f"PRAGMA table_info({name})").fetchall():
                return {}
            if self.exact:
                return keyed(connection.execute(f"SELECT * FROM {name}").fetchall())
            twice = f"SELECT sku FROM {name} GROUP BY sku, _run, _observed_at HAVING count(*) > 1"
            assert not connection.execute(twice).fetchall(), "a run's row is there twice"
            return {}


class Webhook:
    """A strict receiver. It drops an event whose id it has seen."""

    path = None

    def __init__(self, site):
        self._site, self._starts = site, 0
        self.start_afresh()

    def __str__(self):
        return "webhook"

    def start_afresh(self):
        """What the manual advises after a restore: empty the receiver, and give it a new URL."""
        self._starts += 1
        self._site.routes = {f"/hook{self._starts}": self._receive}
        self.options = {"to": self._site.url(f"/hook{self._starts}"), "batch": 6}
        self._bodies, self._events, self._reused = {}, {}, False
        self.exact = True
        self.come_up()

    def table(self):
        assert not self._reused, "an Idempotency-Key came with two bodies"
        events = self._events.values() if self.exact else ()
        return replayed((event["change"], event["data"]) for event in events)

    def go_down(self, chance):
        self._trouble = chance.choice(["503", "413", "no answer"])

    def come_up(self):
        self._trouble = None

    def _receive(self, request):
        body, key = request.hit.body, request.headers["Idempotency-Key"]
        if len(body) < int(request.headers["Content-Length"]):  # its sender was killed
            return None
        events = json.loads(body, parse_float=Decimal)["events"]
        self._reused |= self._bodies.setdefault(key, body) != body
        if self._trouble == "503" or (self._trouble == "413" and len(events) > 2):
            return Reply("", int(self._trouble))
        for event in events:
            self._events.setdefault(event["id"], event)
        return None if self._trouble == "no answer" else Reply("", etag=False)
