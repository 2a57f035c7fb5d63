"""Seeded stories of mishaps through the real graph, with the promises checked after each step.

python -m tests.benchmarks.chaos [STEPS] [FIRST_SEED]
"""

import shutil
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.chaos.story import Story
from tests.support.site import Site

STORY_STEPS = 200


def main(steps=10_000, seed=1):
    told, outcomes, broken = Counter(), Counter(), []
    while told.total() < steps:
        folder = Path(tempfile.mkdtemp(prefix=f"winnow-story-{seed}-"))
        with Site() as site, Site() as receiver:
            story = Story(folder, site, receiver, seed)
            try:
                story.tell(min(STORY_STEPS, steps - told.total()))
                shutil.rmtree(folder)
            except AssertionError as error:
                broken.append(seed)
                print(f"seed {seed}, kept in {folder}:", *traceback.format_exception_only(error))
        told.update(story.told)
        outcomes += story.outcomes
        print(f"seed {seed}: {told.total():,} steps so far", flush=True)
        seed += 1
    for counts in (told, outcomes):
        print(", ".join(f"{name} {number:,}" for name, number in counts.most_common()))
    print(f"{told.total():,} steps; stories that broke a promise: {broken or 'none'}")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
