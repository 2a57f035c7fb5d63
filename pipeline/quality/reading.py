"""What a check returns: the rows that show a symptom, and the finding if they are too many."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pipeline.model.quality import Example, Finding
from pipeline.model.record import Record
from pipeline.model.wording import count, printable
from pipeline.quality.limits import STRICT, Limit
from pipeline.quality.thresholds import LINE
from pipeline.quality.views import Cell

EXAMPLES = 5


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

    def or_strict(self, tells: Callable[[Cell], bool]) -> "Reading":
        """The hits that have no innocent reason meet the strictest limit, if the rest pass."""
        if self.limit.exact or self.count > self.limit.rows(self.of):
            return self
        telling = replace(self, hits=list(filter(tells, self.hits)), limit=STRICT, rows=None)
        return telling if telling.count > STRICT.rows(self.of) else self

    def between(self, before: str, after: str, form: str, detail: str) -> "Reading":
        """With a measure of the field, then and now. `form` has a place for its value."""
        shown = {"before": form.format(before), "after": form.format(after)}
        return replace(self, detail=f"{detail} from {before} to {after}", **shown)

    def finding(self, field: str | None, check: str, usual: float | None) -> Finding | None:
        """None if the reading is within its limit. `usual` is None without a baseline."""
        allowed = self.limit.rows(self.of, usual or 0)
        if self.count <= allowed or not self.of:
            return None
        shown = self.hits[:EXAMPLES]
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
            examples=tuple(Example(c.row.key, c.url, c.old_data, c.row.data) for c in shown),
            size=round(self.share, 3),
        )

    or_damning = or_strict  # its released name


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < abs(share) < 0.01 else f"{share:.0%}"


def quoted(text: str) -> str:
    return f'"{printable(text, LINE)}"'


def figure(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00") if abs(number) >= 1 else f"{number:.3g}"


def declare(field: str, key: str) -> str:
    return f"list {field} under drift.{key}"
