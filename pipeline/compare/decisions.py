"""The text of a decisions file, and which of its decisions stand.

An offer is one cell, `shop:key`, and a date has its time, since a spreadsheet would turn a bare key
into a number and respell a bare date.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pipeline.model.comparison import Decision, Ref, ref_in, ref_text
from pipeline.model.errors import SpecError
from pipeline.model.wording import printable, shown

COLUMNS = ("decision", "offer", "other", "date", "reason")
_NEEDED = set(COLUMNS[:3])
_DELIMITERS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@")


class Standing(NamedTuple):
    merges: list[Decision]  # oldest first
    split_from: dict[Ref, set[Ref]]
    alone: set[Ref]

    def parts(self, ours: Sequence[Ref], theirs: Sequence[Ref]) -> bool:
        """Whether a person keeps any of these offers from any of those."""
        return not self.alone.isdisjoint([*ours, *theirs]) or any(
            not self.split_from[ref].isdisjoint(theirs) for ref in ours if ref in self.split_from
        )


def standing(decisions: Iterable[Decision]) -> Standing:
    """The last word on each pair."""
    last: dict[frozenset[Ref], Decision] = {}
    for decision in decisions:
        pair = frozenset(filter(None, (decision.a, decision.b)))
        last.pop(pair, None)
        if decision.action == "merge":
            for ref in pair:
                last.pop(frozenset([ref]), None)
        last[pair] = decision
    found = Standing([], defaultdict(set), set())
    for decision in last.values():
        if decision.b is None:
            found.alone.add(decision.a)
        elif decision.action == "merge":
            found.merges.append(decision)
        else:
            found.split_from[decision.a].add(decision.b)
            found.split_from[decision.b].add(decision.a)
    return found


class _Sheet(NamedTuple):
    delimiter: str
    headings: list[str]
    rows: list[tuple[int, list[str]]]  # below the headings, each with its line


def read_decisions(text: str, file: str) -> list[Decision]:
    """Oldest first, even if the rows were sorted. One without a time follows those above it."""
    sheet = _sheet(text, file)
    names = [heading.strip().lower() for heading in sheet.headings]
    timed, latest = [], datetime.min.replace(tzinfo=UTC)
    for line, row in sheet.rows:
        cells = {name: cell.strip() for name, cell in zip(names, row, strict=False)}
        if not any(cells.get(name) for name in _NEEDED) or row[0].startswith("#"):
            continue
        try:
            decision = _decision(cells)
        except ValueError as error:
            raise SpecError(f"{file}:{line}: {error}") from None
        time = _time(decision.date) or latest
        latest = max(latest, time)
        timed.append((time, decision))
    return [decision for _, decision in sorted(timed, key=lambda found: found[0])]


def with_decisions(text: str, file: str, decisions: Iterable[Decision]) -> str:
    """The text with further rows. Its delimiter, its rows and any columns of its own are kept."""
    sheet = _sheet(text, file)
    names = [heading.strip().lower() for heading in sheet.headings]
    lacking = [name for name in COLUMNS if name not in names]
    written = io.StringIO()
    writer = csv.writer(written, delimiter=sheet.delimiter, lineterminator="\n")
    writer.writerows([sheet.headings + lacking, *(row for _, row in sheet.rows)])
    for one in decisions:
        reason = printable(" ".join(one.reason.split()))
        reason = f"'{reason}" if reason.startswith(_FORMULA_STARTS) else reason
        values = one.action, ref_text(one.a), ref_text(one.b) if one.b else "", one.date, reason
        cells = dict(zip(COLUMNS, values, strict=True))
        writer.writerow([cells.get(name, "") for name in names + lacking])
    return written.getvalue()


def _sheet(text: str, file: str) -> _Sheet:
    if not text.strip():
        return _Sheet(",", list(COLUMNS), [])
    lines = text.split("\n")
    for number, line in enumerate(lines):
        for mark in _DELIMITERS:
            if {cell.strip().strip('"').lower() for cell in line.split(mark)} >= _NEEDED:
                below = io.StringIO("\n".join(lines[number:]))
                reader = csv.reader(below, delimiter=mark, skipinitialspace=True, strict=True)
                try:
                    rows = [(number + reader.line_num, row) for row in reader if row]
                except csv.Error:
                    where = f"{file}:{number + reader.line_num}"
                    raise SpecError(f"{where}: a quote is out of place or not closed") from None
                return _Sheet(mark, rows[0][1], rows[1:])
    raise SpecError(f"{file}:1: no row names the columns; put back `{','.join(COLUMNS)}`")


def _time(date: str) -> datetime | None:
    """A bare day is none, since it cannot be ordered among the times of that day."""
    try:
        time = datetime.fromisoformat(date)
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC) if ":" in date else None


def _decision(cells: dict[str, str]) -> Decision:
    action, other = cells.get("decision", "").lower(), cells.get("other", "")
    if action not in ("merge", "split"):
        raise ValueError(f"decision: found {shown(action)}; write merge or split")
    a = ref_in(cells.get("offer", ""))
    b = ref_in(other) if other or action == "merge" else None
    if a == b:
        raise ValueError("offer and other are the same; name two offers")
    kind: Literal["merge", "split"] = "merge" if action == "merge" else "split"
    return Decision(kind, a, b, cells.get("date", ""), cells.get("reason", ""))
