"""Real pages, day after day: how often the gate holds a sound run or lets a broken one do harm.

    python -m tests.benchmarks.histories [--errors] [--mode attended|unattended] [SERIES ...]

Each snapshot is served on loopback and goes through the real crawl, extraction, gate and store, in
this process. The accepted table stands for the sink, which mirrors it.
"""

import argparse
import gzip
import json
import tempfile
from collections import Counter, deque
from pathlib import Path

from pipeline.commands.approve import approve_run
from pipeline.commands.reextract import reextract_run
from pipeline.model.clock import Clock, from_stamp
from pipeline.stages import fetch
from pipeline.stages.run import specs
from pipeline.store.db import verdicts
from pipeline.store.rows import accepted, row_sets
from pipeline.store.workspace import Workspace
from tests.support.data import ROOT
from tests.support.project import Project
from tests.support.site import Reply, Site

HISTORIES = ROOT / "histories"
MODES = {"attended": {}, "unattended": {"settle": 2}}
GHOST_STEPS = 3


class ReplayClock(Clock):
    moment = 0

    def now(self):
        return self.moment


def recorded_series(name):
    series = json.loads((HISTORIES / name / "series.json").read_text())
    files = sorted((HISTORIES / name).glob("*.gz"))
    return series | {"bodies": (gzip.decompress(file.read_bytes()) for file in files)}


def replay(name, series, mode, site, root, tell):
    """The counts that the scores are made of."""
    document = {"fetch": {"start": site.url(f"/{name}")}, "extract": series["extract"]}
    Project(root).spec(name, json.dumps(document | {"drift": MODES[mode]}))
    counts, lately, table = Counter(), deque(maxlen=GHOST_STEPS), {}
    with Workspace.open(root) as workspace:
        workspace.clock = clock = ReplayClock()
        spec = specs.load(workspace, name)
        for step, body in enumerate(series["bodies"]):
            if str(step) in series["unclear"]:
                continue
            clock.moment = from_stamp(series["timestamps"][step])
            site[f"/{name}"] = Reply(body, type=series["content_type"])
            run = fetch.fetch(workspace, spec, lambda progress: None)
            if run.state != "failed":
                run, _ = reextract_run(workspace, run.id)
            broken, held = series["broken"].get(str(step)), run.state != "succeeded"
            if held and not broken:
                recorded = verdicts.find(workspace.db, run.id)
                checks = (
                    [finding.check for finding in recorded.verdict.findings] if recorded else []
                )
                tell(f"{name} {step}, {mode}: false hold {checks} {run.reason}")
                if mode == "attended" and run.quarantined:
                    run = approve_run(workspace, run.id, "The step is sound")
            before, table = table, {row.key: row.data for row in accepted.rows(workspace.db, name)}
            if broken:
                contained = held or is_unharmed(before, table)
                counts.update(broken=1, contained=contained)
                if not contained:
                    tell(f"{name} {step}, {mode}: not contained: {broken}")
            else:
                counts.update(sound=1, held=held)
                lately.append({row.key for row in row_sets.rows(workspace.db, run)})
            if run.state == "succeeded" and len(lately) == GHOST_STEPS:
                counts.update(rows=len(table), ghosts=len(table.keys() - set().union(*lately)))
    return counts


def is_unharmed(before, after):
    return all(
        key in after
        and all(after[key].get(f) is not None for f, v in data.items() if v is not None)
        for key, data in before.items()
    )


def share(counts, part, whole):
    rate = f" ({counts[part] / counts[whole]:.1%})" if counts[whole] else ""
    return f"{counts[part]:,} of {counts[whole]:,}{rate}"


def line(label, counts):
    scores = (("held", "sound"), ("contained", "broken"), ("ghosts", "rows"))
    return f"| {label} | {' | '.join(share(counts, *score) for score in scores)} |"


def score(names, series_of, modes, errors):
    tell = print if errors else lambda text: None
    for mode in modes:
        results = {}
        for name in names:
            with Site() as site, tempfile.TemporaryDirectory() as folder:
                results[name] = replay(name, series_of(name), mode, site, Path(folder), tell)
        print(f"\n| {mode.title()} | False holds | Broken steps contained | Ghost rows |")
        print("|---|--:|--:|--:|")
        for name, counts in results.items():
            print(line(name, counts))
        print(line("All", sum(results.values(), Counter())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", nargs="*", help="default: all")
    parser.add_argument("--mode", choices=MODES, help="default: both")
    parser.add_argument("--errors", action="store_true", help="list each wrong verdict")
    options = parser.parse_args()
    names = options.series or sorted(path.name for path in HISTORIES.iterdir())
    score(names, recorded_series, [options.mode] if options.mode else MODES, options.errors)


if __name__ == "__main__":
    main()
