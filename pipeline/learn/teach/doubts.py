"""What a person should look at before trusting a draft, and the example that would settle it."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from msgspec.structs import replace

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.likeness import PLAUSIBLE
from pipeline.learn.search.row_candidates import resembling
from pipeline.learn.search.scopes import Pages
from pipeline.learn.search.tables import DraftTable
from pipeline.model.record import Record
from pipeline.model.spec import Field, Source
from pipeline.model.wording import count, printable

MAX_NAMED = 3  # rows in one message
MAX_NAME = 40  # characters

Kind = Literal["unlike", "empty", "ambiguous", "left_out", "position", "one_page", "paging", "spec"]

_POSITIONAL = re.compile(r":(?:nth|first|last)-|(?<![)*])\[\d+\](?!'?,?\)?$)|\w\[\d+\]/|^#\d+$")


class Doubt(Record, frozen=True):
    kind: Kind
    message: str
    field: str | None = None
    rows: tuple[int, ...] = ()  # among the matches of `rows` on the pages, from 0
    example: dict[str, str | None] = {}  # noqa: RUF012 - the row to give next; None is to be filled in


def doubts_about(table: DraftTable, key: object, pages: Pages) -> Iterator[Doubt]:
    if table.source is None and len(pages) == 1:
        said = "One page cannot show how the others differ. Give another, such as one on sale."
        yield Doubt("one_page", said)
    for column in range(len(table.fields)):
        yield from _of_column(table, column)
    if (others := table.left_out(pages)).rows:
        said = f"Like the example, but left out: {_named(others, range(len(others.rows)))}"
        yield Doubt("left_out", said, example=_example(others, 0))
    if table.source and _is_positional(table.source):
        yield Doubt("position", "`rows` rests on a position, which a new box may shift.")
    for one, other in combinations(table.fields, 2):
        if replace(one, name=other.name) == other:
            said = f"{one.name} and {other.name} read one place: give a row where they differ."
            yield Doubt("ambiguous", said, other.name)
    if not key:
        yield Doubt("spec", "No field tells the rows apart, so there is no `key`.")


def _of_column(table: DraftTable, column: int) -> Iterator[Doubt]:
    field, cells, credits = table.fields[column], table.columns[column], table.credits[column]
    theirs = read((table.rivals and table.rivals[column]) or field, table.rows)
    others = [n for n, row in enumerate(table.rows) if row not in table.models]
    required = all(cell.filled for cell in read(field, table.models))
    empty = [n for n in others if not (cells[n].filled or cells[n].failed)]
    odd = sorted({n for n in others if credits[n] < PLAUSIBLE}.difference(empty))
    differing = [n for n in others if theirs[n].filled and theirs[n].value != cells[n].value]
    findings: list[tuple[Kind, str, list[int]]] = [
        ("unlike", "looks unlike the example", odd),
        ("empty", "is empty", empty if required else []),
        ("ambiguous", "could be read from another place, which differs", differing),
    ]
    for kind, said, rows in findings:
        if rows:
            message = f"{field.name} {said} in {_named(table, rows, field)}"
            yield Doubt(kind, message, field.name, tuple(rows), _example(table, rows[0], field))
    if _is_positional(field.source):
        said = f"{field.name} rests on a position, which one more element before it would shift."
        likeness = {n: resembling(table.models[0], table.rows[n]) for n in others}
        unusual = min((n for n in others if likeness[n] < 1), key=likeness.__getitem__, default=-1)
        example = _example(table, unusual, field) if unusual >= 0 else {}
        yield Doubt("position", said, field.name, example=example)


def _example(table: DraftTable, row: int, doubted: Field | None = None) -> dict[str, str | None]:
    pairs = zip(table.fields, table.texts[table.rows[row]], strict=True)
    return {f.name: None if f is doubted else text for f, text in pairs if text or f is doubted}


def _named(table: DraftTable, rows: Sequence[int], doubted: Field | None = None) -> str:
    values = (filter(None, _example(table, n, doubted).values()) for n in rows[:MAX_NAMED])
    texts = (next(each, f"row {n + 1}") for each, n in zip(values, rows, strict=False))
    names = ", ".join(f'"{printable(text, MAX_NAME)}"' for text in texts)
    return f"{count(len(rows), 'row')} ({names}{', ...' * (len(rows) > MAX_NAMED)})."


def _is_positional(source: Source) -> bool:
    written = (*source.css, *source.xpath, *source.column, source.table or "")
    return any(map(_POSITIONAL.search, written))
