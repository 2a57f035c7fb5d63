"""The gate on a large table: `python -m tests.benchmarks.drift.speed [ROWS]`."""

import resource
import sys
import time
from decimal import Decimal
from functools import partial

from pipeline.model.quality import Baseline, Candidate
from pipeline.model.row import Row
from pipeline.quality import judge, profile
from tests.benchmarks.drift.generated import SHOP


def rows(size, day):
    for n in range(size):
        price = Decimal(500 + n * 37 % 9000 + day * (n % 7)).scaleb(-2)
        data = {"sku": f"K-{n}", "name": f"Mug {n}", "price": price, "stock": (n + day) % 50}
        yield Row(data["sku"], data, True, (), f"http://127.0.0.1/page/{n // 10}", "")


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def main(size=1_000_000):
    old, new = partial(rows, size, 0), partial(rows, size, 1)
    _, making = timed(lambda: sum(1 for _ in new()))
    stats, profiling = timed(lambda: profile(SHOP.spec, new()))
    candidate, baseline = Candidate(new, stats, True), Baseline(old, stats, {}, size)
    verdict, judging = timed(lambda: judge(SHOP.spec, candidate, baseline, 0.2))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{size:,} rows, {len(verdict.findings)} findings, peak {peak:.0f} MB")
    print(f"CPU without making the rows: profile {profiling - making:.1f} s, ", end="")
    print(f"judge {judging - 2 * making:.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
