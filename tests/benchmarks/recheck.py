"""A month of cron with `fetch.recheck: 14d`, on a shop in which 1% of the pages change each day.

    python -m tests.benchmarks.recheck [--pages N] [--days N] [--signal lastmod|date|row|card]

After each day's `doit`, the CSV file must equal the shop. With `date`, a lastmod has no time.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from pipeline.model.clock import from_stamp, to_stamp
from tests.benchmarks.speed.measure import target
from tests.benchmarks.speed.workspaces import fresh
from tests.support.catalogue import Catalogue
from tests.support.site import Site

DAY = 86400
FIRST_CRAWL = from_stamp("2030-01-01T06:00:00Z")


def play(site, root, pages, days, signal):
    """The requests of each day, and the wrong rows of all days."""
    shop, chance = Catalogue(site, pages), random.Random(1)
    spec = shop.spec("lastmod" if signal == "date" else signal, recheck="14d")
    project, requests, wrong = fresh(root, shop=json.dumps(spec)), [], 0
    texts = [product["text"] for product in shop.products.values()]
    for day in range(days + 1):
        now = FIRST_CRAWL + day * DAY
        for product in chance.sample(list(shop.products.values()), pages // 100 if day else 0):
            product["price"] += Decimal("0.25")
            product["text"] = chance.choice(texts)
            lastmod = to_stamp(now - chance.uniform(60, DAY))
            product["lastmod"] = lastmod[:10] if signal == "date" else lastmod
        shop.serve()
        site.hits.clear()
        project.shift = now - time.time()
        result = project.start("doit").wait(timeout=1800)
        assert result.code == 0, result.text
        table = {r["sku"]: (Decimal(r["price"]), r["text"]) for r in project.csv("out/shop.csv")}
        wrong += len({key for key, _ in table.items() ^ shop.table.items()})
        requests.append(len(site.hits))
    return requests, wrong


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.recheck")
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--signal", choices=["lastmod", "date", "row", "card"], default="lastmod")
    options = parser.parse_args()
    with Site() as site, tempfile.TemporaryDirectory() as folder:
        (full, *daily), wrong = play(site, Path(folder), *vars(options).values())
    print(f"A full crawl makes {full:,} requests, and a later day {min(daily):,} to {max(daily):,}")
    target("requests, of full crawls'", sum(daily) / len(daily) / full, at_most=0.1)
    print(f"  {'with the first crawl':34}{(full + sum(daily)) / (len(daily) + 1) / full:8.3f}")
    target("wrong rows, over all days", wrong, at_most=0)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
