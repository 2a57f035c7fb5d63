"""`stats.json`: exact counts over all rows, and the look of each field over a sample."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from statistics import quantiles

from pipeline.model.quality import Bin, FieldStats, Frequent, Spread, Stats
from pipeline.model.row import KEY_CONFLICT, Row, Value, as_text
from pipeline.model.spec import Spec
from pipeline.quality.sample import Sample
from pipeline.quality.signs import number_in

TOP_VALUES = 5
TOP_LENGTH = 120
BINS = 10


def profile(spec: Spec, rows: Iterable[Row]) -> Stats:
    """One pass in bounded memory."""
    names = [column.name for column in spec.extract.columns]
    nulls: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    total = invalid = pending = conflicts = 0
    sample = Sample()
    for row in rows:
        total += 1
        if row.pending:
            pending += 1
            continue
        sample.offer(row, row.key if row.valid else None)
        failed: Iterable[str] = ()
        if not row.valid:
            invalid += 1
            conflicts += collides(row)
            own = (error for error in row.errors if not error.message.startswith(KEY_CONFLICT))
            failed = {error.field for error in own if error.field}
            failures.update(failed)
        for name in names:
            value = row.data.get(name)
            if (value is None or value == []) and name not in failed:
                nulls[name] += 1
    sampled = sample.rows()
    fields = {
        name: _describe(
            [row.data.get(name) for row in sampled], total - pending, nulls[name], failures[name]
        )
        for name in names
    }
    return Stats(total, invalid, pending, fields, conflicts, len(sampled))


def collides(row: Row) -> bool:
    return any(error.message.startswith(KEY_CONFLICT) for error in row.errors)


def _describe(sampled: Sequence[Value], rows: int, nulls: int, failures: int) -> FieldStats:
    values = [value for value in sampled if value is not None and value != []]
    counts = Counter(map(as_text, values))
    lengths = [len(value) for value in values if isinstance(value, str)]
    numbers = [number_in(value) for value in values if isinstance(value, int | Decimal)]
    return FieldStats(
        filled=rows - nulls - failures,
        nulls=nulls,
        failures=failures,
        distinct=len(counts),
        top=tuple(Frequent(text[:TOP_LENGTH], n) for text, n in counts.most_common(TOP_VALUES)),
        mean_length=round(sum(lengths) / len(lengths), 1) if lengths else None,
        numbers=_spread(sorted(number for number in numbers if number is not None)),
    )


def _spread(ordered: Sequence[float]) -> Spread | None:
    if not ordered:
        return None
    quartiles = quantiles(ordered, method="inclusive") if ordered[1:] else [ordered[0]] * 3
    lower, median, upper = (round(value, 9) for value in quartiles)
    return Spread(ordered[0], lower, median, upper, ordered[-1], _histogram(ordered))


def _histogram(ordered: Sequence[float]) -> tuple[Bin, ...]:
    low, high = ordered[0], ordered[-1]
    width = (high - low) / BINS
    if not width:
        return (Bin(low, high, len(ordered)),)
    counts = Counter(min(int((number - low) / width), BINS - 1) for number in ordered)
    edges = [round(low + width * step, 9) for step in range(BINS)] + [high]
    return tuple(Bin(edges[step], edges[step + 1], counts[step]) for step in range(BINS))
