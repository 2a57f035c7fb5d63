"""A year of cron: 365 daily runs of bare `doit` on a 2,000-row shop that changes by 1% a day.

    python -m tests.benchmarks.year [--days N] [--detail]

A second workspace plays its first 30 days in turn with the year's last 30, so that day 30 and the
last day are timed under the same load.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import median

import msgspec

from pipeline.cli.shop import catalogue
from tests.support.data import REPOSITORY
from tests.support.process import shifted_clock
from tests.support.project import Project
from tests.support.shop import Shop, table
from tests.support.site import Site

DAY = 86400
ROWS = 2000
MONTH = 30
TIMED_DAYS = 7
REPRICED, REPLACED = 18, 1  # and a replacement is two changes: 20 of 2,000


@dataclass
class Day:
    wall: float
    cpu: float
    snapshots: int
    database: int
    run_files: int
    copies: int


class Year:
    def __init__(self, site, root, detail):
        self.project = Project(root)
        self.project.env |= {"TZ": "UTC", "PYTHONPATH": str(REPOSITORY), "RUN_MAX_REQUESTS": "5000"}
        self.shop = Shop(site, self.project, ROWS, detail=detail)
        self.days = []
        self._chance = random.Random(1)
        self._arrivals = iter(catalogue(ROWS + 4000)[ROWS:])
        self._first_morning = time.time() // DAY * DAY + DAY + 6 * 3600

    def play_day(self):
        if self.days:
            self._change()
        self.shop.site.hits.clear()
        wall, cpu = self._tick(self._first_morning + len(self.days) * DAY)
        root = self.project.root
        copies = (root / "artifacts/shop/rows.jsonl").stat().st_size
        copies += self.days[-1].copies if self.days else 0
        sizes = (
            on_disk(root / part) for part in ("artifacts/snapshots", "state", "artifacts/shop")
        )
        self.days.append(Day(wall, cpu, *sizes, copies))

    def check(self):
        runs = self.project.runs
        assert [run["state"] for run in runs] == ["succeeded"] * len(self.days)
        delivered = {sku: Decimal(row["price"]) for sku, row in table(self.project).items()}
        assert delivered == {product.sku: product.price for product in self.shop.products}
        first = self.project.sql("SELECT count(*) AS n FROM rows WHERE run_id = 1")
        assert first == [{"n": ROWS}]
        self.project.winnow("fsck")

    def _change(self):
        products = self.shop.products
        chosen = self._chance.sample(range(ROWS), REPRICED + REPLACED)
        for number in chosen[:REPRICED]:
            old = products[number].price
            step = Decimal(self._chance.randrange(5, 100, 5)).scaleb(-2)
            price = old - step if old > 5 and self._chance.random() < 0.5 else old + step
            products[number] = msgspec.structs.replace(products[number], price=price)
        for number in chosen[REPRICED:]:
            products[number] = next(self._arrivals)
        self.shop.stock(products)

    def _tick(self, moment):
        source = shifted_clock(moment - time.time()) + "from doit.__main__ import main; main()"
        started, spent = time.perf_counter(), children_cpu()
        done = subprocess.run(
            [sys.executable, "-c", source],
            cwd=self.project.root,
            env=self.project.env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return time.perf_counter() - started, children_cpu() - spent


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def on_disk(folder):
    """The files' sizes. Hard links count once."""
    found = (Path(top, name).stat() for top, _, names in os.walk(folder) for name in names)
    return sum({status.st_ino: status.st_size for status in found}.values())


def report(year, month):
    print(f"{'day':>4} {'snapshots':>10} {'state':>10} {'run files':>10} {'daily copies':>13}")
    for number in sorted({MONTH, 2 * MONTH, len(year) // 2, len(year)} & {*range(len(year) + 1)}):
        day = year[number - 1]
        sizes = (f"{n / 1e6:7.2f} MB" for n in (day.snapshots, day.database, day.run_files))
        print(f"{number:>4} {' '.join(sizes)} {day.copies / 1e6:10.2f} MB")
    last = year[-1]
    growth = last.snapshots / year[min(2 * MONTH, len(year)) - 1].snapshots - 1
    print(f"\nsnapshots, last day against day 60: {growth:+.1%} (target: level)")
    share = (last.database + last.run_files) / last.copies
    print(f"state and run files against daily copies: {share:.1%} (target: under 20%)")
    for kind in ("wall", "cpu"):
        early, late = ([getattr(day, kind) for day in days[-TIMED_DAYS:]] for days in (month, year))
        print(
            f"{kind} time: day {MONTH} {early[-1]:.2f} s, day {len(year)} {late[-1]:.2f} s; "
            f"median of the {TIMED_DAYS} days up to each {median(early):.2f} s, "
            f"{median(late):.2f} s: {median(late) / median(early) - 1:+.1%} (target: no slower)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--detail", action="store_true", help="crawl each product's page too")
    parser.add_argument("--keep", type=Path, help="play in this new folder, and leave it there")
    options = parser.parse_args()
    if options.days < MONTH:
        parser.error(f"play at least {MONTH} days")
    with tempfile.TemporaryDirectory() as scratch, Site() as one, Site() as other:
        folder = options.keep or Path(scratch)
        year = Year(one, folder / "year", options.detail)
        month = Year(other, folder / "month", options.detail)
        for left in range(options.days, 0, -1):
            year.play_day()
            if left <= MONTH:
                month.play_day()
            if len(year.days) % MONTH == 0:
                print(f"day {len(year.days)}: {year.days[-1]}", file=sys.stderr)
        report(year.days, month.days)
        year.check()


if __name__ == "__main__":
    main()
