"""`winnow repair` after a redesign: `python -m tests.benchmarks.repair [SET] [NAME]`.

`real` and `set-aside` are saved pages of real sites, `reversed` are those from new to old, and
`restyled` are the lessons' pages with every class and id renamed. In `new-rows`, a third of the
real sites' rows were never accepted, and `other-specs` reads other values on their pages.
`packages` and `more-packages` are real pages from Debian packages. The others are model-written.
With a NAME, it runs the pairs that match it, and shows what was said of those that miss.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.learn import held_out, packages, relabelled, tuning
from tests.benchmarks.learn.saved import sites
from tests.benchmarks.repair import derived, saved, shops, themes
from tests.support.project import Project
from tests.support.site import Site

SETS = {
    "real": lambda: saved.pairs(sites("redesigns", "real")),
    "set-aside": lambda: saved.pairs(sites("redesigns", "set-aside")),
    "reversed": lambda: saved.pairs(derived.reversed_redesigns()),
    "restyled": lambda: saved.pairs(derived.restyled_lessons()),
    "new-rows": lambda: map(derived.PartlyKnown, sites("redesigns")),
    "other-specs": lambda: saved.pairs(relabelled.redesigns()),
    "packages": lambda: saved.pairs(packages.redesigns()),
    "more-packages": lambda: saved.pairs(packages.redesigns(packages.MORE)),
    "tuning": lambda: [
        *shops.redesigns(tuning),
        *shops.restyles(),
        *themes.pairs(themes.TUNING),
        *shops.losses(tuning),
        *shops.traps(),
    ],
    "held-out": lambda: [
        *shops.redesigns(held_out),
        *themes.pairs(themes.HELD_OUT),
        *shops.losses(held_out),
    ],
}


def play(pair, explain):
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        outcome, said = pair.play(site, Project(Path(folder)))
    right = outcome == ("mended" if pair.rows else "refused")
    print(f"{pair.name:50} {outcome}{'' if right else '  <- miss'}", flush=True)
    if explain and not right:
        print(said)
    return outcome


def main(chosen=None, name=None):
    for title in [chosen] if chosen else SETS:
        redesigns, losses = Counter(), Counter()
        for pair in SETS[title]():
            if re.search(name or "", pair.name):
                (redesigns if pair.rows else losses)[play(pair, name is not None)] += 1
        for kind, outcomes in (("redesigns", redesigns), ("beyond repair", losses)):
            if outcomes:
                print(f"{title}, {outcomes.total()} {kind}: {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
