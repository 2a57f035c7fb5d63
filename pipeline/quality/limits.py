"""How many rows may show a symptom before the run is held."""

from math import floor, sqrt

from pipeline.model.record import Record

_DEVIATIONS = 3  # of chance alone, which a sound run passes once in several hundred
HEADROOM = 1.5  # over the share that is usual for a field


class Limit(Record, frozen=True):
    """How much of a symptom a sound run may show."""

    chance: float  # the share of rows that may show it for innocent reasons
    spare: int = 2  # so many rows are never too many, unless they are most of the table
    lenient: bool = False  # the spare rows pass unless they are all of it
    exact: bool = False  # `chance` is the limit itself, at any size

    def unless(self, declared: float | None) -> "Limit":
        """A threshold in the spec is applied as written."""
        return self if declared is None else Limit(declared, 0, exact=True)

    def rows(self, of: int, usual: float = 0) -> int:
        """The most rows that pass, of so many, given the share that is usual here."""
        if self.exact:
            return floor(self.chance * of + 1e-9)
        chance = max(self.chance, usual * HEADROOM)
        if chance >= 1:
            return of
        noise = _DEVIATIONS * sqrt(of * chance * (1 - chance))
        spare = self.spare if self.lenient else min(self.spare, of // 2)
        return min(max(spare, floor(of * chance + noise)), max(of - 1, 0))


# Signs that a sound page next to never shows, that it seldom shows, and that it sometimes does.
STRICT = Limit(0.005, spare=0)
SPARE_ONE = Limit(STRICT.chance, spare=1)
RARE = Limit(0.01)
UNUSUAL = Limit(0.03)
WIDE = Limit(0.4)  # what a busy day may bring about too
HALF = Limit(0.5, exact=True)
RARE_OR_FEW = Limit(RARE.chance, lenient=True)
UNUSUAL_OR_FEW = Limit(UNUSUAL.chance, lenient=True)
