"""`as: money` with no locale on price-parser's real cases: `python -m tests.benchmarks.prices`."""

import timeit
from collections import Counter
from decimal import Decimal

from pipeline.model.errors import BadValueError
from pipeline.model.spec import Field, Source
from pipeline.parse.values import Context, converter
from tests.support.data import cases

CONTEXT = Context("https://shop.example/")
TIMED = [("text", "Blue mug"), ("integer", "22"), ("money", "£51.77"), ("date", "2024-03-05")]
TIMED += [("money", "1.299,00 zł")]


def outcomes():
    """Each real case with `right`, `refused` or `wrong`, and what was read."""
    convert = converter(Field("price", Source(), "money"))
    for case in cases("prices"):
        if not case["real"]:
            continue
        try:
            found = convert([case["input"] or ""], CONTEXT)
        except BadValueError:
            found = None
        expected = None if case["amount"] is None else Decimal(case["amount"])
        yield case, "right" if found == expected else "refused" if found is None else "wrong", found


def microseconds(kind, text):
    convert = converter(Field("value", Source(), kind))
    return min(timeit.repeat(lambda: convert([text], CONTEXT), number=1000, repeat=20)) * 1000


def main():
    results = list(outcomes())
    for case, outcome, found in results:
        if outcome != "right":
            print(f"{outcome:8}{case['input']!r}: {found}, labelled {case['amount']}")
    print(dict(Counter(outcome for _, outcome, _ in results)))
    for kind, text in TIMED:
        print(f"{kind:8}{text:14}{microseconds(kind, text):.1f} µs")


if __name__ == "__main__":
    main()
