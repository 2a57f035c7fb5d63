"""Finding each row of a run in the accepted table."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from sys import intern

from pipeline.model.quality import Baseline, Candidate, Stats
from pipeline.model.record import Record
from pipeline.model.row import Row, as_text
from pipeline.model.spec import Spec
from pipeline.quality.roles import is_code, is_moving
from pipeline.quality.sample import Sample
from pipeline.quality.thresholds import NEARLY_ALL

_FINGERPRINT = 3  # fields that together tell a row from the others
_ALIKE = 0.75  # of its fields: one of four may have changed
Label = Callable[[Row], str | None]
_key: Label = attrgetter("key")
_page: Label = attrgetter("url")


class Pairing(Record, frozen=True):
    """Both samples, row against row. Only valid rows are in `kept`, `rekeyed` and `added`."""

    old: list[Row]
    kept: list[tuple[Row, Row]]
    rekeyed: list[tuple[Row, Row]]  # the same thing under another key
    added: list[Row]
    removed: list[Row]
    invalid: list[tuple[Row | None, Row]]
    identified: bool  # rows can be told apart, so `added` and `removed` mean something
    recognisable: bool  # a field beside the key tells them apart too
    old_pages: Counter[str]  # rows by URL, over the whole table
    new_pages: Counter[str]


def pair_rows(spec: Spec, candidate: Candidate, baseline: Baseline | None) -> Pairing:
    extract = spec.extract
    # Where a page is a row, its address is the key by default. Elsewhere it is a digest.
    keyed = bool(extract.key_fields or not extract.rows) and not (baseline and baseline.rekeyed)
    stand_ins = _stand_ins(spec, baseline.stats, baseline.edited) if baseline else []
    label = _key if keyed or not stand_ins else partial(_cell, stand_ins[0])
    old_sample, old_pages = _read(baseline.rows() if baseline else (), label)
    new_sample, new_pages = _read(candidate.rows(), label)
    cut = min(old_sample.cut, new_sample.cut)
    old, new = old_sample.rows(cut), new_sample.rows(cut)

    by_key = {row.key: row for row in old}
    present = {row.key for row in new}
    kept = [(by_key[row.key], row) for row in new if row.valid and row.key in by_key]
    added = [row for row in new if row.valid and row.key not in by_key]
    removed = [row for row in old if row.key not in present]
    labels: list[Label] = [partial(_cell, name) for name in stand_ins]
    if max(old_pages.values(), default=0) == 1:
        labels.append(_page)
    identified = keyed or bool(labels)
    lasting = _lasting(spec)
    beside_key = [c.name for c in extract.columns if c.name not in extract.key_fields]
    labels.append(partial(_cells, lasting))
    if not keyed and stand_ins and len(lasting) > _FINGERPRINT:
        # The field that stands in for the key may be the one that broke.
        labels.append(partial(_cells, [name for name in lasting if name != stand_ins[0]]))
    found: list[tuple[Row, Row]] = []
    for other in labels if removed and added else ():
        matches = _match(removed, added, other)
        if keyed:
            matches = [pair for pair in matches if _alike(*pair, beside_key, 0.5)]
        if other is not _page and 2 * len(matches) < min(len(added), len(removed)):
            # Among many new rows, a few share an author or a title with an old one by chance.
            matches = [pair for pair in matches if _alike(*pair, lasting, _ALIKE)]
        found += matches
        taken = {id(row) for pair in matches for row in pair}
        added = [row for row in added if id(row) not in taken]
        removed = [row for row in removed if id(row) not in taken]
    return Pairing(
        old=old,
        kept=kept if keyed else kept + found,
        rekeyed=found if keyed else [],
        added=added,
        removed=[row for row in removed if row.url not in candidate.unread],
        invalid=[(by_key.get(r.key), r) for r in new if not r.valid and not r.pending],
        identified=identified,
        recognisable=any(name not in extract.key_fields for name in stand_ins),
        old_pages=old_pages,
        new_pages=new_pages,
    )


def _read(rows: Iterable[Row], label: Label) -> tuple[Sample, Counter[str]]:
    sample = Sample()
    pages: Counter[str] = Counter()
    for row in rows:
        sample.offer(row, label(row))
        pages[intern(row.url)] += 1
    return sample, pages


def _cell(name: str, row: Row) -> str:
    return as_text(row.data.get(name))


def _cells(names: Sequence[str], row: Row) -> str | None:
    return as_text([row.data.get(name) for name in names]) if len(names) > 1 else None


def _lasting(spec: Spec) -> list[str]:
    """The fields beside the key that mostly last from one day to the next."""
    return [
        column.name
        for column in spec.extract.columns
        if column.type in ("text", "gtin", "money", "number") and not is_moving(column)
        if column.name not in spec.extract.key_fields
    ]


def _stand_ins(spec: Spec, stats: Stats, edited: frozenset[str]) -> list[str]:
    """Fields that tell the accepted rows apart, and so can do the work of a key."""
    return [
        column.name
        for column in sorted(spec.extract.columns, key=lambda column: not is_code(column))
        if (column.type in ("text", "url") or is_code(column))
        and not is_moving(column)
        and column.name not in edited
        and column.name in stats.fields
        and stats.fields[column.name].distinct >= NEARLY_ALL * stats.sampled
    ]


def _match(old: Sequence[Row], new: Sequence[Row], label: Label) -> list[tuple[Row, Row]]:
    before, after = _unique(old, label), _unique(new, label)
    return [(before[text], row) for text, row in after.items() if text in before]


def _unique(rows: Sequence[Row], label: Label) -> dict[str, Row]:
    texts = [label(row) for row in rows]
    counts = Counter(texts)
    return {t: row for t, row in zip(texts, rows, strict=True) if t and counts[t] == 1}


def _alike(old: Row, new: Row, names: Sequence[str], share: float) -> bool:
    return sum(old.data.get(name) == new.data.get(name) for name in names) >= share * len(names)
