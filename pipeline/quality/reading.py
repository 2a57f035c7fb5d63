"""What a check returns, and how many rows it may hit before the run is held."""

from collections.abc import Callable, Sequence
from math import floor, sqrt

from msgspec.structs import replace

from pipeline.model.quality import Example, Finding
from pipeline.model.record import Record
from pipeline.model.wording import count, printable
from pipeline.quality.views import Cell

EXAMPLES = 5
_DEVIATIONS = 3
_HEADROOM = 1.5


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
        habit = usual * _HEADROOM
        if habit >= 1:
            return of
        chance = max(self.chance, habit)
        noise = _DEVIATIONS * sqrt(of * chance * (1 - chance))
        spare = self.spare if self.lenient else min(self.spare, of // 2)
        return min(max(spare, floor(of * chance + noise)), max(of - 1, 0))


# Signs that a sound page next to never shows, that it seldom shows, and that it sometimes does.
DAMNING = Limit(0.005, spare=0)
SUSPECT = Limit(0.01)
UNUSUAL = Limit(0.03)


class Reading(Record, frozen=True):
    """So many rows, of so many, show a symptom."""

    hits: Sequence[Cell]
    of: int
    limit: Limit
    what: str  # completes "FIELD ... in 3 of 8 rows"
    advice: str = ""  # what to declare if the change is legitimate
    before: str | None = None
    after: str | None = None
    detail: str = ""  # follows the count
    rows: int | None = None  # if it is not the number of hits

    @property
    def count(self) -> int:
        return len(self.hits) if self.rows is None else self.rows

    @property
    def share(self) -> float:
        return self.count / self.of if self.of else 0

    def or_damning(self, tells: Callable[[Cell], bool]) -> "Reading":
        """The hits that have no innocent reason meet the strictest limit, if the rest pass."""
        if self.limit.exact or self.count > self.limit.rows(self.of):
            return self
        telling = replace(self, hits=list(filter(tells, self.hits)), limit=DAMNING, rows=None)
        return telling if telling.count > DAMNING.rows(self.of) else self

    def finding(self, field: str | None, check: str, usual: float | None) -> Finding | None:
        """None if the reading is within its limit. `usual` is None without a baseline."""
        allowed = self.limit.rows(self.of, usual or 0)
        if self.count <= allowed or not self.of:
            return None
        extent = f"{self.count:,} of {count(self.of, 'row')} ({percent(self.share)})"
        history = None if usual is None else f"{percent(usual)} of rows as a rule"
        remedy = f"{self.advice} or approve the run" if self.advice else "approve the run"
        return Finding(
            field=field,
            check=check,
            message=f"{field or 'The table'} {self.what} in {extent}{self.detail}. "
            f"If that is right, {remedy}.",
            before=self.before or history,
            after=self.after or extent,
            limit=f"{count(allowed, 'row')} ({percent(allowed / self.of)})",
            examples=examples(self.hits),
        )


def examples(cells: Sequence[Cell]) -> tuple[Example, ...]:
    return tuple(
        Example(cell.row.key, cell.url, cell.old_row.data if cell.old_row else None, cell.row.data)
        for cell in cells[:EXAMPLES]
    )


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < abs(share) < 0.01 else f"{share:.0%}"


def quoted(text: str) -> str:
    return f'"{printable(text, 60)}"'


def figure(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00") if abs(number) >= 1 else f"{number:.3g}"


def declare(field: str, key: str) -> str:
    return f"list {field} under drift.{key}"
