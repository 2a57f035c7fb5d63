"""What approvals teach, and `drift.settle`, which does without one where only counts moved."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf

from pipeline.model.quality import Finding, Lesson
from pipeline.quality.checks.size import factor, is_cut_off
from pipeline.quality.reading import percent
from pipeline.quality.thresholds import FEW_ROWS, NEARLY_ALL, USUAL_TOLERANCE
from pipeline.quality.views import TableView

APPROVALS = 2  # the most that one kind of finding may cost
SETTLINGS = 3  # which weigh less, as nobody looked
HEADROOM = 2  # the first case that a person sees is seldom the largest
WIDEST = 4  # a factor that is still held after one approval: a collapse, or rows in many copies
_SETTLING = ("row_count", "key_turnover", "lost_page")
_STATED_BY = {"key_collision": "invalid_rate", "key_change": "key_turnover", "no_rows": "row_count"}


def kind_of(finding: Finding) -> tuple[str | None, str]:
    return finding.field, finding.kind or finding.check


def excuses(table: TableView, finding: Finding) -> bool:
    """Whether the finding is within what was learnt. Below 1, a row count's size is a fall."""
    limit = _allowed(table, *kind_of(finding))
    if kind_of(finding)[1] == "row_count":
        if finding.size < 1 and table.history.drops_rows:  # only a person can vouch for its falls
            sizes = [n.size for n in table.lessons if n.approved and n.kind == "row_count"]
            limit = limit if len(sizes) >= APPROVALS or min(sizes, default=1) < 1 else 0
        return max(finding.size, 1 / finding.size) < limit
    return 0 < limit >= finding.size


def _allowed(table: TableView, field: str | None, kind: str) -> float:
    own = [lesson for lesson in table.lessons if (lesson.field, lesson.kind) == (field, kind)]
    key = _STATED_BY.get(kind, kind)
    stated = table.stated if key == "row_count" else getattr(table.drift, key, None)
    if not own or stated is not None:
        return 0
    size = max(lesson.size for lesson in own)
    if sum(lesson.approved for lesson in own) >= APPROVALS or len(own) >= SETTLINGS:
        # That some values often go wrong does not excuse the day on which all of them do.
        return inf if kind in _SETTLING or HEADROOM * size >= 1 else NEARLY_ALL
    if kind == "row_count":
        return WIDEST if size else 0
    return HEADROOM * size if HEADROOM * size < 1 else 0


def taught(table: TableView, findings: Sequence[Finding], *, settled: bool) -> Iterator[Lesson]:
    """A count that moved once and then stood still shows no list that swings, until it recurs."""
    counts = [table.present, *(rows for rows, _ in _claims(table))]
    swings = any(factor(*pair) > 1 + USUAL_TOLERANCE for pair in pairwise(counts))
    for finding in findings:
        field, kind = kind_of(finding)
        once = settled and not swings and all(lesson.kind != kind for lesson in table.lessons)
        size = 0 if once else round(finding.size, 6)
        yield Lesson(field, kind, size, table.candidate.run, not settled)


def described(table: TableView) -> Iterator[tuple[int, str]]:
    """Each limit that lessons have widened, with the last run behind it."""
    runs = {(lesson.field, lesson.kind): lesson.run for lesson in table.lessons}
    for (field, kind), run in runs.items():
        limit, name = _allowed(table, field, kind), f"{kind} of {field}" if field else kind
        if limit == inf:
            yield run, f"{name} no longer holds a run"
        elif limit and kind == "row_count":
            yield run, f"the row count may move by a factor of up to {WIDEST}"
        elif limit:
            yield run, f"{name} may reach {percent(limit)} of the rows"


def may_settle(table: TableView, findings: Sequence[Finding]) -> bool:
    """Pages that went blank or lost their link look the same on the third day as on the first."""
    counts_only = all(kind_of(finding)[1] in _SETTLING for finding in findings)
    return bool(findings) and counts_only and not is_cut_off(table)


def is_borne_out(table: TableView) -> bool:
    """The rows that the held crawls lacked are still gone, and few more have gone since."""
    claims, pairing = _claims(table), table.pairing
    if not claims or len(claims) < (table.drift.settle or 0):
        return False
    spare = max(FEW_ROWS, USUAL_TOLERANCE * len(pairing.old))
    present, (rows, lacked) = {old.key for old, _ in pairing.kept}, claims[0]
    returned = max(len(present.intersection(keys)) for _, keys in claims)
    further = len({row.key for row in pairing.removed}.difference(lacked))
    alike = factor(rows, table.present) <= HEADROOM or abs(rows - table.present) <= FEW_ROWS
    return alike and max(returned, further) <= spare


def _claims(table: TableView) -> list[tuple[int, tuple[str | None, ...]]]:
    held = table.baseline.held[: table.drift.settle or 0] if table.baseline else ()
    return [verdict.claim for verdict in held if verdict.claim]
