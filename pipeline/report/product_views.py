"""What the pages of a comparison show."""

import re
from decimal import Decimal

from pipeline.model.comparison import Link, can_be_bought, measure_of
from pipeline.model.record import Record
from pipeline.model.row import Data
from pipeline.report.charts import DataPoint
from pipeline.report.live_views import Paged

_WORD = re.compile(r"([^\W\d]+|\d+)")


def marked(name: str, other: str) -> list[tuple[str, bool]]:
    """The name in pieces, and whether each is a word that the other lacks, even cut short."""
    theirs = _WORD.findall(other.casefold())

    def is_own(word: str) -> bool:
        if word.isdigit():
            return word not in theirs
        return not any(word.startswith(found) or found.startswith(word) for found in theirs)

    pieces = _WORD.split(name)
    return [(piece, n % 2 == 1 and is_own(piece.casefold())) for n, piece in enumerate(pieces)]


class ProductView(Record, frozen=True):
    rows: list[Data]
    saving: Decimal | None  # of the cheapest offer against the dearest, among those to be had
    share: float | None  # that, of the dearest price

    @classmethod
    def of(cls, rows: list[Data]) -> "ProductView":
        buyable = [row for row in rows if can_be_bought(row)]
        best = next((row for row in buyable if row["cheapest"]), None)
        if best is None or len(buyable) < 2:
            return cls(rows, None, None)
        measure = measure_of(buyable)
        dearest = max(buyable, key=lambda row: row[measure])
        share = 1 - Decimal(best[measure]) / dearest[measure] if dearest[measure] else Decimal(0)
        return cls(rows, round(dearest["converted"] * share, 2), float(share))


class ProductsView(Record, frozen=True):
    spec: str
    shops: list[str]
    currency: str
    warnings: tuple[str, ...]
    waiting: int
    products: Paged[ProductView]


class PricesView(Record, frozen=True):
    spec: str
    shops: dict[str, str]  # the spec of each
    currency: str
    product: ProductView
    prices: dict[str, list[DataPoint]]  # by the label of an offer's line


class QueueView(Record, frozen=True):
    spec: str
    total: int
    skipped: int
    # From the first one that was not skipped, each with the rows of its two offers.
    pairs: list[tuple[Link, Data, Data]]
