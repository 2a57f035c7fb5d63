"""SIGKILL at random moments of whole runs, fetch included, over every sink and mode.

python -m tests.benchmarks.kills [KILLS] [SEED]
"""

import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path

from tests.deliver.targets import EVERY, expected, facts, make_target
from tests.support.postgres import Postgres
from tests.support.project import Project
from tests.support.shop import Shop
from tests.support.site import Site

ROWS = 183
DAY = 86400
STAGES = ("robots", "fetch", "extract", "stats", "gate", "deliver", "spec")


class Trial:
    """One workspace with one sink. Each day its shop changes, and its run is killed at will."""

    def __init__(self, kind, mode, folder, site, server, chance):
        self.mode, self.chance = mode, chance
        self.project = Project(folder)
        self.target = make_target(kind, mode, folder, lambda: site, lambda: server)
        self.project.env |= self.target.env
        deliver = f"deliver: {{to: '{self.target.to}', mode: {mode}, batch: 5}}\n"
        self.shop = Shop(site, self.project, ROWS, more=deliver, name="mugs")
        self.catalogue = list(self.shop.products)
        self.history = []
        self.kills = Counter()
        self.seconds = {"run": 1.0, "deliver": 0.1}

    def day(self, kills):
        """Runs until one run ends by itself, killing at most so many. Then counts at the sink."""
        self._restock()
        self.project.shift += DAY
        while not self._attempt(may_kill=self.kills.total() < kills):
            pass
        prices = {product.sku: product.price for product in self.shop.products}
        known = {run for run, _ in self.history}
        accepted = self.project.sql("SELECT id FROM runs WHERE state = 'succeeded' ORDER BY id")
        (new,) = (run["id"] for run in accepted if run["id"] not in known)
        self.history.append((new, prices))
        wanted = Counter(expected(self.history, self.mode))
        found = Counter(facts(self.target.rows(), self.mode))
        return (wanted - found).total(), (found - wanted).total()

    def _restock(self):
        absent = self.chance.sample(self.catalogue, 2)
        self.shop.stock(product for product in self.catalogue if product not in absent)
        for number in self.chance.sample(range(ROWS - 2), 8):
            self.shop.change(number, price=self.shop.products[number].price + Decimal("0.05"))

    def _attempt(self, may_kill):
        """A run counts from its first task. Delivery is short, so every other kill aims at it."""
        phase = self.chance.choice(["run", "deliver"])
        process = self.project.start("doit", "run", "spec:mugs")
        first_line = "deliver:" if phase == "deliver" else "robots:"
        while process.alive and first_line not in process.out:
            time.sleep(0.001)
        started = time.monotonic()
        moment = started + self.chance.uniform(0, 1.2 * self.seconds[phase])
        while process.alive and not (may_kill and time.monotonic() >= moment):
            time.sleep(0.001)
        result = process.kill()
        if result.code == -signal.SIGKILL:
            self.kills[result.ran[-1].partition(":")[0] if result.ran else "robots"] += 1
            self.seconds[phase] *= 1.05
            return False
        assert result.code == 0, result.text
        if "deliver:mugs" in result.ran:
            self.seconds[phase] = time.monotonic() - started
        return True


def main(kills=1000, seed=1):
    chance, stages, faults = random.Random(seed), Counter(), 0
    print("sink      mode      kills   days   lost  doubled  batches sent again")
    with Postgres() as server:
        for number, (kind, mode) in enumerate(EVERY):
            share = (kills + number) // len(EVERY)
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                trial = Trial(kind, mode, folder, stack.enter_context(Site()), server, chance)
                counts = []
                while trial.kills.total() < share:
                    counts.append(trial.day(share))
            lost, doubled = (
                max(column, default=0) for column in zip(*counts or [(0, 0)], strict=True)
            )
            again = len(trial.target.posts) - len(trial.target.batches) if kind == "webhook" else ""
            print(
                f"{kind:9} {mode:8} {share:6} {len(counts):6} {lost:6} {doubled:8}  {again}",
                flush=True,
            )
            stages += trial.kills
            faults += lost + doubled
    print("kills by stage:", ", ".join(f"{name} {stages[name]}" for name in STAGES))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
