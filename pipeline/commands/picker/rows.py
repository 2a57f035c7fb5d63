"""Finding the rows that a click is in, where the spec has none or others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pipeline.commands.picker import editing
from pipeline.commands.picker.picking import Picked, learnt, picked
from pipeline.commands.picker.state import Click, Sample
from pipeline.commands.picker.view import Datum, view_of
from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.likeness import ALIKE
from pipeline.learn.search.names import lineage
from pipeline.learn.search.scopes import RowScope
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.draft import Draft, choose_key, draft
from pipeline.learn.teach.fields import blank_field, learn_field
from pipeline.learn.writing import source_form
from pipeline.model.errors import WinnowError
from pipeline.model.row import as_text
from pipeline.model.spec import Extract, Field
from pipeline.parse.markup.text import Element

MIN_ALIKE = 0.8  # of the proposed rows have one value like the click, if those rows were meant
MAX_BESIDE = 2  # columns that, with a click, say which rows are meant. Each more is a search

_ROWS = ("extract", "rows")


class OutsideRowsError(WinnowError):
    def __init__(self) -> None:
        super().__init__("That is outside the rows. To take another list, press Clear first.")


def is_outside(sample: Sample, one: Picked) -> bool:
    """Whether the click is not even in the smallest element that has all of its page's rows."""
    nodes = [r.node for r in sample.rows if r.page is one.page and isinstance(r.node, Element)]
    if len(nodes) < 2 or isinstance(one.target, Datum):
        return False
    around_last = set(lineage(nodes[-1]))
    box = next(holder for holder in lineage(nodes[0]) if holder in around_last)
    return box not in lineage(one.target)


def on_proposed_rows(sample: Sample, name: str, click: Click) -> Draft | None:
    """They were found from a whole row, so they are likelier than any that one value suggests."""
    proposal = sample.with_(text=sample.state.proposal or sample.state.text)
    rows = proposal.extract.rows
    one = picked(proposal, click) if rows else None
    if (
        not (rows and one and one.row)
        or (field := learnt(blank_field(name), [one], proposal.rows)) is None
    ):
        return None
    table = DraftTable([field], proposal.rows, [one.row])
    alike = (
        c for c, credit in zip(table.columns[0], table.credits[0], strict=True) if credit >= ALIKE
    )
    if sum(not cell.several for cell in alike) < MIN_ALIKE * len(table.rows):
        return None
    key, extra = choose_key(table)
    on_json = one.page.document.kind == "json"
    return Draft(Extract(rows, (field, *extra), key=key), on_json=on_json)


def redrafted(sample: Sample, name: str, one: Picked, found: Draft | None) -> Sample:
    """With other rows: those that hold the click, and the columns that there are."""
    extract, old, known = sample.extract, sample.field(name), _beside(sample, one)
    examples = [pair for n, pair in enumerate(known) if n < MAX_BESIDE or pair[0] == name]
    examples.append((name, one.text(old.type if old else "text")))
    with suppress(WinnowError):
        found = found or draft(sample.lists, examples)
    if found is None or (extract.rows and known and not found.extract.rows):
        raise OutsideRowsError
    rows, text, on_json = found.extract.rows, sample.state.text, found.on_json
    if rows:
        text = editing.put(text, _ROWS, editing.plainest(rows, on_json))
    else:
        text = editing.drop(text, _ROWS)
    in_data = on_json or bool(rows and (rows.json or rows.hydration))
    fields = [f for f in found.extract.fields if f.name in dict(examples) or not extract.columns]
    if found.table:
        rest = [pair for pair in known if pair not in examples]
        fields += _relearnt(sample, rest, found.table.models[0], found.table.rows)
    for field in fields:
        text = editing.put_field(
            text, sample.path(field.name), sample.field(field.name), field, in_data
        )
    if not extract.columns:
        text = editing.put_key(text, found.extract.key)
        if found.next and not sample.spec.fetch.paging:
            text = editing.put(text, ("fetch", "next"), source_form(found.next, on_json=on_json))
    return sample.with_(text=text)


def _relearnt(
    sample: Sample, values: list[tuple[str, str]], home: RowScope, new: Sequence[RowScope]
) -> Iterator[Field]:
    """The columns that give other values on the `new` rows. `values` are those of `home`."""
    for name, text in values:
        field = sample.field(name)
        assert field
        before, after = (
            {as_text(cell.value) for cell in read(field, rows) if cell.filled}
            for rows in (sample.rows, new)
        )
        if not before <= after and (found := learn_field(field, {home: text}, new)):
            yield found.field


def _beside(sample: Sample, one: Picked) -> list[tuple[str, str]]:
    """The values of the row that is nearest to a click or, failing that, of the earlier clicks."""
    if row := nearest_row(sample, one):
        cells = ((field.name, read(field, [row])[0]) for field in sample.extract.fields)
        return [(name, as_text(cell.value)) for name, cell in cells if cell.filled]
    return clicked_values(sample)


def clicked_values(sample: Sample) -> list[tuple[str, str]]:
    """For each column that was made or corrected by a click, the text of the first."""
    earlier = ((name, clicks[0]) for name, clicks in sample.state.examples.items() if clicks)
    texts = [(name, picked(sample, click).text()) for name, click in earlier]
    return [pair for pair in texts if pair[1] and sample.field(pair[0]) in sample.extract.fields]


def nearest_row(sample: Sample, one: Picked) -> RowScope | None:
    """Of those that share the most ancestors with the click, the last one before it."""
    if isinstance(one.target, Datum):
        return None
    around, numbers = set(lineage(one.target)), view_of(one.page).numbers
    clicked = numbers[one.target]

    def nearness(row: RowScope) -> tuple[int, bool, int]:
        after = clicked - numbers[row.node]
        return len(around.intersection(lineage(row.node))), after >= 0, -abs(after)

    shown = (row for row in sample.rows if isinstance(row.node, Element) and row.node in numbers)
    return max(shown, key=nearness, default=None)
