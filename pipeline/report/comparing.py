"""Old beside new, short enough to read: rows, fields' statistics, and a spec's texts."""

from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice
from os.path import commonprefix

from pipeline.model import wording
from pipeline.model.delivery import Kind
from pipeline.model.quality import FieldStats
from pipeline.model.record import Record
from pipeline.model.row import Data, Value, as_text
from pipeline.report.charts import Scale, shared_scale
from pipeline.report.views import FieldChange, FirstFew, RowChange, RunView, first

MAX_CHARACTERS = 160
MAX_CELLS = 6
_LEAD_IN = 30
MAX_FIELDS = 30


def clip(text: str, limit: int = MAX_CHARACTERS) -> str:
    return wording.clip(text, limit)


def row_change(
    key: str | None, old: Data | None, new: Data | None, *, about: str | None = None
) -> RowChange:
    """The fields that differ or, as evidence `about` one field, that one first and then others."""
    kind: Kind = "added" if old is None else "removed" if new is None else "changed"
    old, new = old or {}, new or {}
    cells = [compare_values(name, old.get(name), new.get(name)) for name in {**new, **old}]
    cells = [c for c in cells if c.field == about or not _repeats(c, key, kind)]
    if about is None and any(cell.differs for cell in cells):
        cells = [cell for cell in cells if cell.differs]
    cells.sort(key=lambda cell: cell.field != about)
    return RowChange(kind, key, first(cells, limit=MAX_CELLS))


def text_difference(old: str, new: str) -> Iterator[str]:
    """A unified diff without its two header lines."""
    lines = unified_diff(old.splitlines(), new.splitlines(), lineterm="")
    return map(clip, islice(lines, 2, None))


def compare_values(field: str, old: Value, new: Value) -> FieldChange:
    texts = as_text(old), as_text(new)
    # Two long texts that begin alike would look the same once cut, so start near the difference.
    alike = len(commonprefix(texts)) if old != new else 0  # noqa: RUF071 - texts, not paths
    skip = alike - _LEAD_IN if alike > MAX_CHARACTERS - _LEAD_IN else 0

    def shown(value: Value, text: str) -> str | None:
        return None if value is None else clip("…" + text[skip:] if skip else text)

    return FieldChange(field, shown(old, texts[0]), shown(new, texts[1]), old != new)


def _repeats(cell: FieldChange, key: str | None, kind: Kind) -> bool:
    """Whether it only says the key again."""
    same = key is not None and clip(key) in (cell.old, cell.new)
    return same and not (kind == "changed" and cell.differs)


class FieldDrift(Record, frozen=True):
    name: str
    flagged: bool
    before: FieldStats | None
    after: FieldStats | None
    scale: Scale


def compare_fields(view: RunView) -> FirstFew[FieldDrift]:
    """The fields that a check named come first."""
    before, after = (stats.fields if stats else {} for stats in (view.before, view.after))
    flagged = {finding.field for finding in view.findings.items}

    def drift(name: str) -> FieldDrift:
        old, new = before.get(name), after.get(name)
        scale = shared_scale(*(side.numbers for side in (old, new) if side))
        return FieldDrift(name, name in flagged, old, new, scale)

    names = sorted({**after, **before}, key=lambda name: name not in flagged)
    return first(map(drift, names), len(names), MAX_FIELDS)


def fill_rate(*fields: FieldStats) -> float | None:
    """The share of these fields' cells that hold a value. None if there are no cells."""
    cells = sum(field.filled + field.nulls + field.failures for field in fields)
    return sum(field.filled for field in fields) / cells if cells else None
