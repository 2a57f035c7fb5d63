"""One workspace through a seeded story of mishaps, with the promises checked after each step."""

import json
import random
import signal
import time
from collections import Counter

from pipeline.commands import status
from pipeline.model.clock import Clock, from_stamp
from pipeline.spec import load_settings
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace
from tests.chaos.shop import ROBOTS_SECONDS, Shop
from tests.chaos.sinks import Log, Mirror, Table, Webhook, keyed
from tests.support import steps
from tests.support.process import killed_at
from tests.support.project import Project

HOUR = 3600
FIRST_DAY = 2_000_000_000
CRAWLS_TO_RECOVER = 6  # robots.txt ages, a run is approved, and an unusual loss is confirmed
NO_WAITING = """
import time
from pipeline.model.clock import Clock
slept = []
Clock.now = lambda clock: time.time() + sum(slept)
Clock.sleep = lambda clock, seconds: slept.append(seconds)
"""
KILLS = [
    (steps.STORING_A_PAGE, 4),
    (steps.RECORDING_A_CRAWL, 1),
    (steps.EXTRACTING_ROWS, 1),
    (steps.ACCEPTING_ROWS, 1),
    (steps.CONCLUDING_A_RUN, 1),
    (steps.RENAMING_A_FILE, 20),
    (steps.SAVING_A_TASKS_STATE, 4),
    (steps.REWRITING_A_FILE, 1),
    (steps.APPENDING_TO_A_FILE, 1),
    (steps.FILLING_A_TRANSACTION, 2),
    (steps.SENDING_TO_A_TABLE, 2),
    (steps.POSTING_A_BATCH, 1),
    (steps.RECORDING_A_DELIVERY, 4),
]
# After these, no sink and no status can have changed.
ONLY_THE_SITE = {
    "reprice",
    "list_one",
    "delist_one",
    "move_one",
    "break_page",
    "forbid_page",
    "mend_site",
}
# How often each step is drawn.
WEIGHTS = {
    "reprice": 16,
    "list_one": 9,
    "delist_one": 9,
    "move_one": 7,
    "break_page": 7,
    "forbid_page": 2,
    "mend_site": 6,
    "edit_spec": 3,
    "break_spec": 1,
    "set_ceiling": 3,
    "mend_spec": 4,
    "sink_down": 4,
    "sinks_up": 4,
    "touch_sink": 2,
    "delete_sink": 0.5,
    "cron_stops": 1,
    "tick": 11,
    "killed_tick": 5,
    "tick_with_fast_clock": 0.3,
    "forget": 1,
    "approve": 3,
    "prune": 1,
    "backup": 1,
    "restore": 1,
    "recover": 1,
}


class Story(Clock):
    def __init__(self, folder, site, receiver, seed):
        self.chance = chance = random.Random(seed)
        self.project, self.site, self.time = Project(folder), site, FIRST_DAY
        settings = f"ROBOTS_CACHE_SECONDS={ROBOTS_SECONDS}\nSNAPSHOT_RETENTION_DAYS=0.1\n"
        self.project.write(".env", self.project.read(".env") + settings)
        self.rechecks = seed % 4 == 3
        self.has_details = chance.random() < 0.25 or self.rechecks
        self.shop = Shop(site, chance, 10 if self.has_details else 18)
        self.hook = Webhook(receiver)
        tables = [Table(folder, "upsert"), Table(folder, "append")]
        self.sinks = [Mirror(folder), Log(folder), *tables, self.hook]
        self.with_stock, self.flaw, self.ceiling = False, None, None
        self.told = []  # the steps so far
        self.outcomes = Counter()
        self.held = {sink: {} for sink in self.sinks}
        self.excused = set()  # off the site at some time that a sink may yet hear of
        self.excused_since_backup = None  # None without a backup
        self.restored = False  # so a sink may be ahead of the database
        self.honest_crawls = set()

    def now(self):
        return self.time

    def tell(self, length):
        """Takes at least so many steps, of which the last are a recovery."""
        try:
            self.step("tick")
            while len(self.told) < length:
                self.step(*self.chance.choices(list(WEIGHTS), WEIGHTS.values()))
            self.step("recover")
        except AssertionError as error:
            error.add_note(f"after {len(self.told)} steps: {', '.join(self.told[-40:])}")
            raise
        finally:
            self.sinks_up()

    def step(self, name):
        self.told.append(name)
        self.time += 30
        self.site.hits.clear()
        self._write_spec()
        (getattr(self, name, None) or getattr(self.shop, name))()
        self._write_spec()
        self.shop.serve()
        self.excused |= self.shop.absent | self.shop.out_of_sight(self.time)
        if self.excused_since_backup is not None:
            self.excused_since_backup |= self.excused
        self._check_requests(may_crawl="tick" in name)
        if name not in ONLY_THE_SITE:
            self._check_sinks()
            self._check_status()

    # The site, the spec and the sinks

    def forbid_page(self):
        self.shop.forbid_page(self.time)

    def mend_site(self):
        self.shop.mend(self.time)

    def edit_spec(self):
        self.with_stock = not self.with_stock

    def break_spec(self):
        self.flaw = self.chance.choice(
            [(".price", ".cost"), ("li.product", "li.item"), ("key", "ky")]
        )

    def set_ceiling(self):
        self.ceiling = self.chance.randint(2, 9 if self.has_details else 4)

    def mend_spec(self):
        self.flaw = self.ceiling = None

    def sink_down(self):
        self.chance.choice(self.sinks).go_down(self.chance)

    def sinks_up(self):
        for sink in self.sinks:
            sink.come_up()

    def touch_sink(self):
        if (path := self.chance.choice(self.sinks[:3]).path).exists():
            was_well = self._status().ok
            path.touch()
            assert self._status().ok or not was_well, "a false alarm"

    def delete_sink(self):
        self.sinks_up()
        path = self.chance.choice(self.sinks[:3]).path
        path.unlink(missing_ok=True)
        self.held |= {sink: {} for sink in self.sinks if sink.path == path}
        self.excused = {product.sku for product in self.shop.catalogue}  # its history comes again
        self.excused_since_backup = None  # after which a restore would take it for an edit

    def cron_stops(self):
        self.time += 5 * HOUR

    # Commands

    def tick(self, before=""):
        self.time += HOUR
        result = self._run("doit", before=before)
        self.outcomes["killed" if result.code < 0 else f"exit {result.code}"] += 1
        crawls = self.project.sql("SELECT id, result_json FROM crawls ORDER BY id DESC LIMIT 2")
        if self.site.hits:
            resumed = len(crawls) > 1 and crawls[1]["result_json"] is None
            if crawls and self.shop.is_sound and not resumed:
                self.honest_crawls.add(crawls[0]["id"])

    def killed_tick(self):
        step, calls = self.chance.choice(KILLS)
        after, call = self.chance.random() < 0.5, self.chance.randint(1, calls)
        self.tick(killed_at(step, after=after, call=call))

    def tick_with_fast_clock(self):
        self.time += 12 * HOUR
        self.tick()
        self.time -= 12 * HOUR

    def forget(self):
        self._run("doit", *self.chance.choice([["forget"], ["forget", "--all"], ["clean"]]))
        self._run("doit", "run", "offline=1")

    def approve(self):
        """As a careful user does: only a run that saw the site as it was, with a sound spec."""
        sql = "SELECT r.*, text FROM runs r JOIN specs s ON s.id = spec_id ORDER BY r.id DESC"
        run = self.project.sql(f"{sql} LIMIT 1")[0]
        sound = not self.flaw and ".cost" not in run["text"] and "li.item" not in run["text"]
        if run["state"] == "quarantined" and sound and run["crawl_id"] in self.honest_crawls:
            self.outcomes["approved"] += 1
            self._run("winnow", "approve", run["id"], "--reason", "So it is")

    def prune(self):
        assert self._run("winnow", "prune").code == 0

    def backup(self):
        assert self._run("winnow", "backup", "backup.zip").code == 0
        self.excused_since_backup = set()

    def restore(self):
        if self.excused_since_backup is not None:
            self.outcomes["restored"] += 1
            assert self._run("winnow", "restore", "backup.zip").code == 0
            self.excused |= self.excused_since_backup
            self.restored, self.hook.exact = True, False

    def recover(self):
        """Once the faults stop, the sinks come to equal the site."""
        self.mend_site(), self.mend_spec(), self.sinks_up(), self.shop.serve()
        for _ in range(CRAWLS_TO_RECOVER):
            self.step("tick")
            if self.project.runs[-1]["state"] == "quarantined":
                self.step("approve")
            current = all(self.held[sink] == self.shop.table for sink in self.sinks if sink.exact)
            if current and self._status().ok:
                break
        else:
            raise AssertionError(f"no recovery: {self._status().problems}\n{self.last.text}")
        self.outcomes["recovered"] += 1
        self.site.hits.clear()
        self.excused, self.restored = set(), False
        if not self.hook.exact:
            self.hook.start_afresh()
            self.held[self.hook], self.excused_since_backup = {}, None

    def _run(self, *argv, before=""):
        self.project.shift = self.time - time.time()
        self.last = self.project.start(*argv, before=NO_WAITING + before).wait()
        self.time += 60
        assert "Traceback" not in self.last.text, self.last.text
        assert self.last.code >= 0 or (before and self.last.code == -signal.SIGKILL)
        return self.last

    def _write_spec(self):
        fetch = {"start": self.site.url(), "next": "a[rel=next]"}
        fields = {"sku": "::attr(data-sku)", "price": {"css": ".price", "as": "money"}}
        extract = {"rows": "li.product", "fields": fields, "key": "sku"}
        if self.has_details:
            fetch["follow"] = "h3 a"
            extract["detail"] = {"fields": {"description": ".description"}}
        if self.rechecks:  # the price that is checked comes from the pages that are kept
            fetch["recheck"], fields["shown"] = "12h", fields["price"]
            extract["detail"]["fields"]["price"] = fields.pop("price")
        if self.with_stock:
            fields["stock"] = {"css": ".stock", "re": r"\d+", "as": "integer"}
        if self.ceiling:
            fetch["limits"] = {"requests": self.ceiling}
        deliver = [sink.options for sink in self.sinks]
        text = json.dumps(
            {"schedule": "hourly", "fetch": fetch, "extract": extract, "deliver": deliver}
        )
        text = text.replace(*self.flaw) if self.flaw else text
        path = self.project.root / "specs/shop.yaml"
        if not path.exists() or path.read_text() != text:
            path.write_text(text)

    # The promises

    def _check_requests(self, may_crawl):
        assert may_crawl or not self.site.hits, "a request without a crawl"
        assert len(self.site.paths) <= (self.ceiling or 1000), "more requests than the ceiling"
        has_rules = True
        for hit in self.site.hits:
            if hit.path == "/robots.txt":
                has_rules = hit.status == 200
            else:
                assert has_rules, f"{hit.path} was asked for, though robots.txt had failed"
                assert not self.shop.forbids(hit.path, self.time - 120), f"{hit.path} is forbidden"

    def _check_sinks(self):
        for sink in self.sinks:
            table = sink.table()
            lost = self.held[sink].keys() - table.keys() - self.excused
            assert not (lost and sink.exact), f"{sink} lost the live rows {lost}\n{self.last.text}"
            odd = {key: price for key, price in table.items() if price not in self.shop.prices[key]}
            assert not odd, f"{sink} has prices that the shop never had: {odd}\n{self.last.text}"
            self.held[sink] = table

    def _check_status(self):
        found = self._status()
        self.outcomes["status 0" if found.ok else "status 1"] += 1
        if not found.ok:
            return
        good = found.specs[0].last_good_run
        assert self.time - from_stamp(good.observed_at) < 3 * HOUR, "status 0 for an old table"
        with self._open() as workspace:
            table = keyed([row.data for row in accepted.rows(workspace.db, "shop")])
        for sink in self.sinks if not self.restored else ():
            assert not sink.exact or self.held[sink] == table, f"status 0, though {sink} is behind"

    def _status(self):
        with self._open() as workspace:
            return status.report(workspace)

    def _open(self):
        return Workspace(self.project.root, load_settings(self.project.root), self)
