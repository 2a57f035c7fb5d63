"""`winnow learn` from one example row: `python -m tests.benchmarks.learn [tuning|held-out] [NAME]`.

With a NAME, it runs the lessons that contain it, and shows the spec and rows of those that miss.
"""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.learn import held_out, real, tuning
from tests.benchmarks.learn.lessons import differences, shop_lessons
from tests.support.project import Project
from tests.support.site import Site

SETS = {
    "tuning": lambda: [*shop_lessons(tuning), *real.book_lessons(), *real.manuals(real.TUNING)],
    "held-out": lambda: [*shop_lessons(held_out), *real.manuals(real.HELD_OUT)],
}


def score(lesson, explain):
    """The share of the other rows that are right. A row too many counts as a wrong one."""
    with tempfile.TemporaryDirectory() as folder, Site() as site:
        result, rows = lesson.learn(site, Project(Path(folder)))
    missing, extra = differences(lesson.rows, rows)
    others = len(lesson.rows) - 1
    right = max(0, others - max(len(missing), len(extra)))
    print(f"{lesson.name:45} {right:4} of {others:4}", flush=True)
    if explain and right < others:
        spec = result.out.partition("\n\n")[0]
        print(
            spec, result.err, f"missing: {missing[:3]}"[:500], f"given: {extra[:3]}"[:500], sep="\n"
        )
    return right / others


def main(chosen=None, name=None):
    for title in [chosen] if chosen else SETS:
        lessons = [lesson for lesson in SETS[title]() if (name or "") in lesson.name]
        shares = [score(lesson, name is not None) for lesson in lessons]
        print(
            f"{title}: {sum(shares) / len(shares):.1%} of a lesson's other rows right, on average; "
            f"{sum(share >= 0.98 for share in shares)} of {len(shares)} lessons at 98% or more\n"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
