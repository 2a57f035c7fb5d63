"""Each field before and after, for the drift report."""

from pipeline.model.quality import FieldStats
from pipeline.model.record import Record
from pipeline.report.charts import Scale, shared_scale
from pipeline.report.views import FirstFew, RunView, first

MAX_FIELDS = 30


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
