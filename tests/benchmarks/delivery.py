"""Time and memory of delivery alone: a first table, and then a run in which 100 rows changed.

python -m tests.benchmarks.delivery [ROWS]
"""

import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from tests.deliver.depot import Depot
from tests.deliver.targets import make_target
from tests.support.postgres import Postgres
from tests.support.project import Project
from tests.support.site import Site

CASES = [
    ("csv", "upsert"),
    ("jsonl", "append"),
    ("sqlite", "upsert"),
    ("postgres", "upsert"),
    ("webhook", "changes"),
]
CHANGED = 100
# The kernel's own high-water mark: `ru_maxrss` would count the parent's memory before the exec.
MEASURED = """
import re, time
from pathlib import Path
from pipeline.stages import deliver, specs
from pipeline.store.workspace import Workspace
with Workspace.open(Path.cwd()) as workspace:
    spec = specs.load(workspace, "mugs")
    started = time.perf_counter()
    sent = deliver.deliver(workspace, spec).sent
    seconds = time.perf_counter() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) // 1024
print(f"{sent:>9,} rows {seconds:6.1f} s {peak:4} MB")
"""


def table(rows, raised):
    for n in range(rows):
        price = Decimal(100 + n % 9000 + (raised and n % (rows // CHANGED) == 0)).scaleb(-2)
        yield {"sku": f"K-{n:07}", "name": f"Stoneware mug number {n}", "price": price}


def main(rows=1_000_000):
    with tempfile.TemporaryDirectory() as folder, Postgres() as server, Site() as site:
        project = Project(Path(folder))
        targets = [make_target(*case, project.root, lambda: site, lambda: server) for case in CASES]
        site[targets[-1].PATH] = lambda _: site.hits.clear() or "ok"
        depot = Depot(project, targets[0], "upsert")
        for raised in (False, True):
            depot.accept(table(rows, raised))
            for (kind, mode), target in zip(CASES, targets, strict=True):
                depot.set_env(**target.env)
                depot.configure(to=target.to, mode=mode)
                print(f"{'second' if raised else 'first':7}{kind:9}{mode:8}", end="", flush=True)
                subprocess.run([sys.executable, "-c", MEASURED], cwd=folder, check=True)
        depot.workspace.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
