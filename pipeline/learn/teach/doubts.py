"""What a person should look at before trusting a draft, and the example that would settle it."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from msgspec.structs import replace

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.likeness import EMPTY, PLAUSIBLE
from pipeline.learn.search.scopes import ParsedPage
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.tables import LearnedTable
from pipeline.model.record import Record
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Source
from pipeline.model.wording import count, printable
from pipeline.parse.markup.text import Element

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


def doubts_about(
    learned: LearnedTable, key: Sequence[str], pages: Sequence[ParsedPage]
) -> Iterator[Doubt]:
    table = learned.table
    if learned.rows is None and len(pages) == 1:
        yield Doubt(
            "one_page",
            "One page cannot show how the others differ. Give a second one, of another kind "
            "if there is one, such as a product on sale.",
        )
    for field, credits in zip(table.fields, table.credits, strict=True):
        yield from _of_field(table, field, credits, learned.rivals.get(field.name))
    if (others := table.left_out(pages)).rows:
        name = printable(_name(others, 0), MAX_NAME)
        said = f'It leaves out {count(len(others.rows), "row")} like the example, as "{name}".'
        yield Doubt("left_out", said, example=_example(others, 0))
    if learned.rows and _is_positional(learned.rows):
        yield Doubt(
            "position", "`rows` rests on a position, which a new box on the page may shift."
        )
    for one, other in combinations(table.fields, 2):
        if replace(one, name=other.name) == other:
            said = f"{one.name} and {other.name} read one place: give a row where they differ."
            yield Doubt("ambiguous", said, other.name)
    if not key:
        yield Doubt("spec", "No field tells the rows apart, so there is no `key`.")


def _of_field(
    table: DraftTable, field: Field, credits: Sequence[float], rival: Field | None
) -> Iterator[Doubt]:
    cells = read(field, table.rows)
    others = [n for n, row in enumerate(table.rows) if row not in table.models]

    def about(kind: Kind, said: str, rows: list[int]) -> Iterator[Doubt]:
        if rows:
            names = ", ".join(
                f'"{printable(_name(table, n, field), MAX_NAME)}"' for n in rows[:MAX_NAMED]
            )
            message = f"{field.name} {said.format(count(len(rows), 'row'))}: {names}"
            example = _example(table, rows[0]) | {field.name: None}
            yield Doubt(
                kind, message + ", ..." * (len(rows) > MAX_NAMED), field.name, tuple(rows), example
            )

    odd = [n for n in others if credits[n] <= PLAUSIBLE and (cells[n].filled or cells[n].failed)]
    yield from about("unlike", "looks unlike the example in {}", odd)
    if all(cell.filled for cell in read(field, table.models)):
        yield from about("empty", "is empty in {}", [n for n in others if credits[n] == EMPTY])
    theirs = read(rival, table.rows) if rival else cells
    differing = [n for n in others if theirs[n].value != cells[n].value]
    yield from about(
        "ambiguous", "could be read from another place, which differs in {}", differing
    )
    if _is_positional(field.source):
        said = f"{field.name} rests on a position, which one more element before it would shift."
        sizes = [len(list(r.node.iter())) if isinstance(r.node, Element) else 0 for r in table.rows]
        usual = sizes[table.rows.index(table.models[0])]
        unusual = [
            n for n in sorted(others, key=lambda n: -abs(sizes[n] - usual)) if sizes[n] != usual
        ]
        example = _example(table, unusual[0]) | {field.name: None} if unusual else {}
        yield Doubt("position", said, field.name, example=example)


def _example(table: DraftTable, row: int) -> dict[str, str | None]:
    pairs = zip(table.fields, table.columns, strict=True)
    return {field.name: as_text(cells[row].value) for field, cells in pairs if cells[row].filled}


def _name(table: DraftTable, row: int, doubted: Field | None = None) -> str:
    values = _example(table, row)
    texts = (values.get(f.name) for f in table.fields if f.type == "text" and f is not doubted)
    page = table.rows[row].document.url if table.rows[row].is_page else f"row {row + 1}"
    return next(filter(None, [*texts, *values.values()]), page)


def _is_positional(source: Source) -> bool:
    return any(
        map(_POSITIONAL.search, source.css + source.xpath + source.column + (source.table or "",))
    )
