"""When agreement with the known values is more than a coincidence."""

from collections import Counter
from collections.abc import Iterable
from math import log2

from pipeline.model.record import Record
from pipeline.model.row import Value, as_text

MIN_VALUES = 3
MIN_SHARE = 0.6
MIN_BITS = 4.5  # three different values, each in the right row


class Agreement(Record, frozen=True):
    known: int  # rows with an accepted value that are still on the site
    reproduced: int
    reduced: int  # rows that show the known price as reduced to the new one
    empty: int
    bits: float  # how hard the agreement would be to get by always giving one value
    constant: bool

    @property
    def share(self) -> float:
        return (self.reproduced + self.reduced) / max(self.known, 1)

    @property
    def weakness(self) -> str | None:
        if self.share < MIN_SHARE:
            return f"at least {MIN_SHARE:.0%} are needed"
        if self.reproduced + self.reduced < MIN_VALUES:
            return f"fewer than {MIN_VALUES} could be a coincidence"
        if self.bits < MIN_BITS:
            return "they hardly differ from each other, so that could be a coincidence"
        return None

    def __str__(self) -> str:
        said = f"{self.reproduced:,} of {self.known:,} known values reproduced"
        return said + (f", and {self.reduced:,} more shown as reduced" if self.reduced else "")


def weigh(comparisons: Iterable[tuple[Value, Value, bool]]) -> Agreement:
    """From each row's known value, its new one, and whether the page explains the difference."""
    rows = [row for row in comparisons if row[0] not in (None, [])]
    counts = Counter(as_text(known) for known, _, _ in rows)
    agreed = Counter(as_text(known) for known, new, reduced in rows if known == new or reduced)
    reproduced = sum(known == new for known, new, _ in rows)
    bits = sum(number * log2(len(rows) / counts[text]) for text, number in agreed.items())
    return Agreement(
        known=len(rows),
        reproduced=reproduced,
        reduced=agreed.total() - reproduced,
        empty=sum(new in (None, []) for _, new, _ in rows),
        bits=bits if len(agreed) > 1 else 0,
        constant=len(counts) == 1,
    )
