"""SIGKILL at random moments of whole runs, fetch included, over every sink and mode, and a list.

python -m tests.benchmarks.kills [KILLS] [SEED] [list]
"""

import json
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from tests.deliver.targets import EVERY, expected, facts, make_target
from tests.support.postgres import Postgres
from tests.support.project import Project
from tests.support.shop import Shop
from tests.support.site import Reply, Site

ROWS = 183
DAY = 86400
KILLS_A_DAY = 6  # or a slow delivery would draw them all on the first day, when nothing has changed
STAGES = ("robots", "fetch", "extract", "stats", "gate", "deliver", "spec")
LIST = [
    ("csv", "upsert"),
    ("parquet", "upsert"),
    ("sqlite", "append"),
    ("jsonl", "changes"),
    ("postgres", "upsert"),
    ("webhook", "changes"),
]


class Trial:
    """One workspace. Each day its shop changes, and its run is killed at will.

    A list of sinks also has an alert for each price that rises.
    """

    def __init__(self, sinks, folder, site, server, chance):
        self.chance = chance
        self.project = Project(folder)
        self.targets = [
            (make_target(kind, mode, folder, lambda: site, lambda: server), mode)
            for kind, mode in sinks
        ]
        deliver = [{"to": target.to, "mode": mode, "batch": 5} for target, mode in self.targets]
        for target, _ in self.targets:
            self.project.env |= target.env
        self.messages = []
        if len(sinks) > 1:
            site["/chat"] = self._receive
            rule = {"when": "price > old.price", "message": "{sku} {price}"}
            deliver.append({"to": site.url("/chat"), **rule})
        more = f"deliver: {json.dumps(deliver)}\n"
        self.shop = Shop(site, self.project, ROWS, more=more, name="mugs")
        self.catalogue = list(self.shop.products)
        self.history = []
        self.kills = Counter()
        self.seconds = {"run": 1.0, "deliver": 0.1}

    def day(self, kills):
        """Runs until one run ends by itself, killing at most so many. Then counts at the sink."""
        self._restock()
        self.project.shift += DAY
        kills = min(kills, self.kills.total() + KILLS_A_DAY)
        while not self._attempt(may_kill=self.kills.total() < kills):
            pass
        prices = {product.sku: product.price for product in self.shop.products}
        known = {run for run, _ in self.history}
        accepted = self.project.sql("SELECT id FROM runs WHERE state = 'succeeded' ORDER BY id")
        (new,) = (run["id"] for run in accepted if run["id"] not in known)
        self.history.append((new, prices))
        wanted, found = Counter(), Counter()
        for target, mode in self.targets:
            wanted.update((target.to, fact) for fact in expected(self.history, mode))
            found.update((target.to, fact) for fact in facts(target.rows(), mode))
        if len(self.targets) > 1:
            wanted.update(self._rises())
            found.update(line for message in set(self.messages) for line in message.split("\n"))
        return (wanted - found).total(), (found - wanted).total()

    def sent_again(self):
        """Batches and messages that a kill left unacknowledged."""
        hooks = [target for target, _ in self.targets if hasattr(target, "posts")]
        posts = sum(hit.path == hook.PATH for hook in hooks for hit in hook.posts)
        batches = sum(len(hook.batches) for hook in hooks)
        return posts - batches + len(self.messages) - len(set(self.messages)) if hooks else ""

    def _receive(self, request):
        self.messages.append(json.loads(request.hit.body)["message"])
        return Reply("", etag=False)

    def _rises(self):
        for (_, old), (_, new) in pairwise(self.history):
            yield from (f"{sku} {new[sku]}" for sku in old if new.get(sku, 0) > old[sku])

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


def main(kills=1000, seed=1, only=None):
    kills, seed = int(kills), int(seed)
    trials = [LIST] if only == "list" else [*([sink] for sink in EVERY), LIST]
    chance, stages, faults = random.Random(seed), Counter(), 0
    print("sink      mode      kills   days   lost  doubled  batches sent again")
    with Postgres() as server:
        for number, sinks in enumerate(trials):
            kind, mode = ("list", "mixed") if sinks is LIST else sinks[0]
            share = (kills + number) // len(trials)
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                trial = Trial(sinks, folder, stack.enter_context(Site()), server, chance)
                counts = []
                while trial.kills.total() < share:
                    counts.append(trial.day(share))
            lost, doubled = (
                max(column, default=0) for column in zip(*counts or [(0, 0)], strict=True)
            )
            again = trial.sent_again()
            print(
                f"{kind:9} {mode:8} {share:6} {len(counts):6} {lost:6} {doubled:8}  {again}",
                flush=True,
            )
            stages += trial.kills
            faults += lost + doubled
    print("kills by stage:", ", ".join(f"{name} {stages[name]}" for name in STAGES))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
