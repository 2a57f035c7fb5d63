"""Made-up lists whose size and keys swing, as series for `tests.benchmarks.histories` to score."""

import json
from itertools import count
from math import exp
from random import Random

from pipeline.model.clock import to_stamp
from tests.benchmarks.drift.generated import amount, words

DAYS = 60
FIRST_MORNING = 1_770_000_000
BROKEN_DAYS = 3  # on which a part of the list is missing
EXTRACT = {
    "rows": {"json": "items"},
    "key": "id",
    "fields": {
        "id": "id",
        "name": "name",
        "amount": {"json": "amount", "as": "money"},
        "count": {"json": "count", "as": "integer"},
    },
}


def _items(chance):
    for number in count(1):
        name = words(chance, "North,Old,Upper,Long,Mill,Kings", "Creek,Ridge,Road,Farm,Quay,Heath")
        price = float(amount(chance, 80, 0.7))
        yield {"id": f"X{number}", "name": f"{name} {number}", "amount": price, "count": 1}


def _resized(rows, size, leaving, chance, fresh):
    kept = [row for row in rows if chance.random() > leaving]
    kept = [row | {"count": row["count"] + chance.randrange(9)} for row in kept[:size]]
    return kept + [next(fresh) for _ in range(size - len(kept))]


def incidents(chance, fresh):
    """From 3 rows to 40 and back within days."""
    rows, level = [], 0
    while True:
        level = 0.7 * level + chance.gauss(0, 0.45)
        rows = _resized(rows, min(max(round(12 * exp(level)), 3), 40), 0.25, chance, fresh)
        yield rows


def ranking(chance, fresh):
    """Of one size, with few keys that last a day."""
    rows = []
    while True:
        rows = _resized(rows, 25, chance.uniform(0.7, 1.1), chance, fresh)
        yield chance.sample(rows, len(rows))


def stock(chance, fresh):
    """It sells down, and is refilled every week or two."""
    rows = []
    while True:
        rows = _resized(rows, chance.randrange(150, 320), 0.05, chance, fresh)
        for _ in range(chance.randrange(6, 15)):
            yield rows
            sold = chance.uniform(0.02, 0.16)
            rows = [row for row in rows if chance.random() > sold]


KINDS = {kind.__name__: kind for kind in (incidents, ranking, stock)}
NAMES = [f"{kind}-{number}" for kind in KINDS for number in (1, 2, 3)]


def series(name, seed):
    chance = Random(f"{seed} {name}")
    days = KINDS[name.partition("-")[0]](chance, _items(chance))
    tables = [next(days) for _ in range(DAYS)]
    broken = {}
    for day in chance.sample(range(5, DAYS, 2), BROKEN_DAYS):
        share = chance.choice((0, 0.1, 0.3, 0.5, 0.85))
        tables[day] = tables[day][: int(share * len(tables[day]))]
        broken[str(day)] = f"only {share:.0%} of the list"
    return {
        "extract": EXTRACT,
        "content_type": "application/json",
        "bodies": [json.dumps({"items": rows}) for rows in tables],
        "timestamps": [to_stamp(FIRST_MORNING + day * 86400) for day in range(DAYS)],
        "broken": broken,
        "unclear": {},
    }
