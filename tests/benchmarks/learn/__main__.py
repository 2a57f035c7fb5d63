"""`winnow learn` from one example row: `python -m tests.benchmarks.learn [SET] [NAME]`.

`real` and `set-aside` are saved pages of real sites. `other-rows` are those again with other
examples, `one-field` with one field, and `restyled` with hashed classes. `redesigns`, `histories`
and `products` are real pages of other data sets; `layouts` are model-written shops and two manuals.
`other-fields`, `other-facts` and `shop-lists` ask for other values on those real pages.
`packages` and `more-packages` are real pages from Debian packages.
With a NAME, it runs those that match, and shows the spec and rows of any that miss.
Where `AUTOSCRAPER` names a Python that has autoscraper, that is run on the real sites too.
"""

import os
import re
import sys
import time

from pipeline.commands.learn import propose
from pipeline.commands.preview import SavedPage
from pipeline.model.errors import WinnowError
from tests.benchmarks.learn import (
    derived,
    held_out,
    packages,
    peer,
    real,
    relabelled,
    saved,
    tuning,
)
from tests.benchmarks.learn.lessons import differences, shop_lessons
from tests.learn.mending import crawled

GOOD = 0.98  # of a lesson's other rows
UNSEEN = {"one_page", "paging"}  # doubts that a single saved file cannot settle


def layouts():
    manuals = real.manuals(real.TUNING + real.HELD_OUT)
    for lesson in [*shop_lessons(tuning), *shop_lessons(held_out), *real.book_lessons(), *manuals]:

        def compare(rows, expected=lesson.rows):
            return differences(expected, [{"data": r.data, "valid": r.valid} for r in rows])

        example = lesson.rows[lesson.example]
        yield lesson.name, crawled(lesson.routes), example, len(lesson.rows), compare


def lessons_of(sites):
    for site in sites:

        def compare(rows, site=site):
            return site.differences(saved.values_of(rows))

        case = site.case
        yield site.name, site.crawl(case["pages"]), case["example"], len(case["expected"]), compare


def share(size, missing, wrong):
    """Of the other rows. A row too many counts as a wrong one."""
    return max(0, 1 - max(len(missing), len(wrong)) / (size - 1))


def score(name, crawl, example, size, compare, explain):
    """Learns from the first page alone, as from a saved file. Returns the share, and the doubts."""
    first, started = crawl.pages[0], time.process_time()
    pairs = [(field, str(value)) for field, value in example.items()]
    try:
        learned = propose("new", [SavedPage(first, crawl.bodies[first.snapshot])], pairs)
    except WinnowError as error:
        print(f"{name:45} refused: {error}")
        return 0, ["refused"]
    seconds = time.process_time() - started
    missing, wrong = compare(crawl.extract(learned.spec).rows)
    right, doubts = share(size, missing, wrong), sorted({d.kind for d in learned.draft.doubts})
    print(f"{name:45} {right:6.1%} {seconds:5.1f} s  {' '.join(doubts)}", flush=True)
    if explain and right < GOOD:
        rows = (str(row)[:300] for row in missing[:2] + wrong[:2])
        print(str(example)[:300], learned.spec.text.partition("extract:")[2], *rows, sep="\n")
    return right, doubts


def summary(shares):
    good = sum(one >= GOOD for one in shares)
    return (
        f"{good} of {len(shares)} at {GOOD:.0%} or more, {sum(shares) / len(shares):.1%} on average"
    )


def long_page(size=2000):
    card = (
        '<li class="product"><h3><a href="/p/{0}">Mug {0}</a></h3><b class="price">£{0}.50</b></li>'
    )
    crawl = crawled({"/": "<ul>" + "".join(map(card.format, range(size)))})
    rows = [{"name": f"Mug {n}"} for n in range(size)]

    def compare(found):
        return differences(rows, [{"data": row.data, "valid": row.valid} for row in found])

    yield f"{size:,} rows", crawl, {"name": "Mug 5", "price": "5.50"}, size, compare


SETS = {
    "real": lambda: lessons_of(saved.sites("lessons", "real")),
    "set-aside": lambda: lessons_of(saved.sites("lessons", "set-aside")),
    "other-rows": lambda: lessons_of(derived.other_rows()),
    "one-field": lambda: lessons_of(derived.one_field()),
    "restyled": lambda: lessons_of(derived.restyled()),
    "redesigns": lambda: lessons_of(derived.redesigns()),
    "histories": lambda: lessons_of(derived.histories()),
    "products": lambda: lessons_of(derived.products()),
    "other-fields": lambda: lessons_of(relabelled.lessons("other_fields.yaml")),
    "other-facts": lambda: lessons_of(relabelled.lessons("other_facts.yaml")),
    "shop-lists": lambda: lessons_of(relabelled.lessons("shop_lists.yaml")),
    "packages": lambda: lessons_of(packages.lessons()),
    "more-packages": lambda: lessons_of(packages.more_lessons()),
    "layouts": layouts,
    "speed": long_page,
}


def main(chosen=None, name=""):
    for title in [chosen] if chosen else SETS:
        results = [score(*one, bool(name)) for one in SETS[title]() if re.search(name, one[0])]
        if not results:
            sys.exit(f"{title}: no lessons. Point WINNOW_TEST_DATA at the public data")
        missed = [bool(doubts) for right, doubts in results if right < GOOD]
        sound = [set(doubts) for right, doubts in results if right >= GOOD]
        warned, of_rows = sum(map(bool, sound)), sum(bool(kinds - UNSEEN) for kinds in sound)
        print(f"{title}: {summary([right for right, _ in results])}")
        print(f"warned of {sum(missed)} of {len(missed)} misses, and {warned} of the others,")
        print(f"of which {of_rows} for more than the pages that it was not shown")
        if (python := os.environ.get("AUTOSCRAPER")) and title in ("real", "set-aside"):
            sites = (site for site in saved.sites("lessons", title) if re.search(name, site.name))
            shares = [share(len(s.case["expected"]), *peer.differences(python, s)) for s in sites]
            print(f"autoscraper: {summary(shares)}")
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])
