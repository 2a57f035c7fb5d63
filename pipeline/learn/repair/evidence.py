"""When agreement with the known values is more than a coincidence."""

from collections import Counter
from collections.abc import Iterable
from math import log2

from pipeline.learn.search.occurrences import loose
from pipeline.model.record import Record
from pipeline.model.row import Value, as_text

MIN_VALUES = 3
MIN_SHARE = 0.6  # a former price agrees in fewer rows than that, if many are reduced
MIN_BITS = 4.5  # three different values, each in the right row
# Texts get rewritten, and no other place has a dozen of them, each in the right row, by chance.
MIN_SHARE_OF_TEXTS, MANY_BITS = 1 / 3, 40


class Agreement(Record, frozen=True):
    known: int  # rows with an accepted value that are still on the site
    reproduced: int
    respelt: int  # of those, the texts that differ in spacing, case or punctuation
    reduced: int  # rows that show the known price as reduced to the new one
    empty: int
    bits: float  # how hard the agreement would be to get by always giving one value
    constant: bool
    textual: bool

    @property
    def share(self) -> float:
        return (self.reproduced + self.reduced) / max(self.known, 1)

    @property
    def is_enough(self) -> bool:
        rewritten = self.textual and self.bits >= MANY_BITS and self.empty < self.reproduced
        return self.share >= (MIN_SHARE_OF_TEXTS if rewritten else MIN_SHARE)

    @property
    def weakness(self) -> str | None:
        if not self.is_enough:
            return f"at least {MIN_SHARE:.0%} are needed"
        if self.reproduced + self.reduced < MIN_VALUES:
            return f"fewer than {MIN_VALUES} could be a coincidence"
        if self.bits < MIN_BITS:
            return "they hardly differ from each other, so that could be a coincidence"
        return None

    def __str__(self) -> str:
        said = f"{self.reproduced:,} of {self.known:,} known values reproduced"
        said += f" ({self.respelt:,} with other spacing, case or punctuation)" * bool(self.respelt)
        return said + f", and {self.reduced:,} more shown as reduced" * bool(self.reduced)


def agree(known: Value, new: Value) -> bool:
    both_texts = isinstance(known, str) and isinstance(new, str)
    return loose(known) == loose(new) if both_texts else bool(known == new)


def weigh(comparisons: Iterable[tuple[Value, Value, bool]]) -> Agreement:
    """From each row's known value, its new one, and whether the page explains the difference."""
    rows = [row for row in comparisons if row[0] not in (None, [])]
    counts = Counter(as_text(known) for known, _, _ in rows)
    agreed = Counter(as_text(known) for known, new, reduced in rows if agree(known, new) or reduced)
    reproduced = sum(agree(known, new) for known, new, _ in rows)
    bits = sum(number * log2(len(rows) / counts[text]) for text, number in agreed.items())
    return Agreement(
        known=len(rows),
        reproduced=reproduced,
        respelt=reproduced - sum(known == new for known, new, _ in rows),
        reduced=agreed.total() - reproduced,
        empty=sum(new in (None, []) for _, new, _ in rows),
        bits=bits if len(agreed) > 1 else 0,
        constant=len(counts) == 1,
        textual=all(isinstance(known, str) for known, _, _ in rows)
        and any(" " in t for t in counts),
    )
