"""Prints the tables of docs/benchmarks.md."""

import argparse
from collections import defaultdict
from functools import partial

from tests.benchmarks import histories
from tests.benchmarks.drift import swinging
from tests.benchmarks.drift.abroad import LODGINGS, WINES
from tests.benchmarks.drift.generated import BOUTIQUE, GROCER, KEYLESS, PARTS, SHOP
from tests.benchmarks.drift.held_out import JOBS, PHARMACY, TICKETS
from tests.benchmarks.drift.real import BOOKS, POSTGRESQL, RELEASES, SQLITE
from tests.benchmarks.drift.trials import SIZES, trials

SITES = {
    "tuning": (
        *(SHOP, PARTS, BOUTIQUE, GROCER, KEYLESS, LODGINGS, WINES),
        *(POSTGRESQL, BOOKS, SQLITE, RELEASES),
    ),
    "held-out": (TICKETS, PHARMACY, JOBS),
}
VIEWS = {
    "All": lambda trial: "all",
    "Kind": lambda trial: trial.kind,
    "Rows": lambda trial: f"{trial.size:,}",
    "Accepted runs": lambda trial: trial.history,
    "Site": lambda trial: trial.site,
    "Held by this check alone": lambda trial: trial.only_check,
    "Reach": lambda trial: trial.reach,
    "Wrong rows": lambda trial: trial.broken and ("3 or more" if trial.rows_hit > 2 else "1 or 2"),
}


def cells(some):
    if not some:
        return "| | | "
    ours, plain = sum(t.ours for t in some) / len(some), sum(t.plain for t in some) / len(some)
    return f"| {len(some):,} | {ours:.1%} | {plain:.1%} "


def table(title, label, results):
    groups = defaultdict(list)
    for trial in results:
        groups[label(trial)].append(trial)
    print(f"\n| {title} | Broken | Winnow held | Plain held | Sound | Winnow held | Plain held |")
    print("|---" + "|--:" * 6 + "|")
    for name, some in groups.items():
        if name:
            broken, sound = [t for t in some if t.broken], [t for t in some if not t.broken]
            print(f"| {name} {cells(broken)}{cells(sound)}|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", choices=[*SITES, "swinging"], default="held-out")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--largest", type=int, default=max(SIZES), metavar="ROWS")
    parser.add_argument("--errors", action="store_true", help="list each miss and false alarm")
    parser.add_argument("--unnamed", action="store_true", help="call the fields f1, f2 and so on")
    options = parser.parse_args()
    if options.sites == "swinging":
        series = partial(swinging.series, seed=options.seed)
        histories.score(swinging.NAMES, series, histories.MODES, options.errors)
        return
    results = [
        trial
        for size in SIZES
        for site in SITES[options.sites]
        if size <= min(site.most, options.largest)
        for trial in trials(site.unnamed() if options.unnamed else site, size, options.seed)
    ]
    for title, label in VIEWS.items():
        table(title, label, results)
    for t in results:
        if options.errors and t.ours != t.broken:
            outcome = f"missed {t.rows_hit} rows, {t.reach}" if t.broken else t.message
            print(f"{t.kind}, {t.site}, {t.size} rows, {t.history} runs: {outcome}")


if __name__ == "__main__":
    main()
