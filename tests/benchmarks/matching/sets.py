"""The public catalogues, and which of their pairs the weights may be fitted on."""

import gzip
import json
import zlib
from decimal import Decimal
from typing import NamedTuple

from pipeline.model.comparison import Offer
from tests.support.data import ROOT

FOLDER = ROOT / "matching"


def lines(name):
    path = FOLDER / f"{name}.jsonl.gz"
    if not path.exists() and name.endswith("/unlabelled"):
        return []
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def offers(folder, shop):
    return [
        Offer(
            shop,
            row["id"],
            row["name"] or "",
            brand=row["brand"],
            model=row.get("model"),
            size=row.get("quantity"),
            price=row["price"] and Decimal(str(row["price"])),
        )
        for row in lines(f"{folder}/{shop}")
    ]


class Pair(NamedTuple):
    """Two shops. `tuned` is the share of the first one's offers that the weights are fitted on."""

    folder: str
    first: str
    second: str
    tuned: float

    def offers(self):
        return offers(self.folder, self.first), offers(self.folder, self.second)

    def answers(self):
        return {
            (tuple(a), tuple(b))
            for product in lines(f"{self.folder}/matches")
            for a in product
            for b in product
            if (a[0], b[0]) == (self.first, self.second)
        }

    def unlabelled(self):
        return {tuple(ref) for ref in lines(f"{self.folder}/unlabelled")}

    def is_tuned(self, ref):
        return zlib.crc32(ref[1].encode()) % 2 < 2 * self.tuned


PAIRS = [
    Pair("hr-grocery", "konzum", "spar", 1),
    Pair("hr-grocery", "dm", "spar", 1),
    Pair("hr-grocery", "konzum", "dm", 0),
    Pair("abt-buy", "abt", "buy", 0.5),
    Pair("walmart-amazon", "walmart", "amazon", 0.5),
    Pair("promap-en", "walmart", "amazon", 0),
    Pair("promap-cz", "alza", "mall", 0),
]
