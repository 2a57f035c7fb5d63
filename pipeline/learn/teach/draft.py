"""From pages and examples to a draft of a spec, with what is doubtful about it."""

from collections.abc import Sequence

from pipeline.learn.search.links import next_link
from pipeline.learn.search.scopes import ParsedPage, matches
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.doubts import Doubt, doubts_about
from pipeline.learn.teach.examples import as_on_page, groupings
from pipeline.learn.teach.keys import choose_key
from pipeline.learn.teach.suggestion import is_product_page, suggest
from pipeline.learn.teach.tables import LearnedTable, best_table, page_table
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.spec import Extract, Paging, Source
from pipeline.model.wording import printable

Examples = Sequence[tuple[str, str]]  # a field's name and its text; a name again starts a new row


class Draft(Record, frozen=True):
    extract: Extract
    doubts: tuple[Doubt, ...] = ()
    table: DraftTable | None = None  # each cell, with the element that it was read from
    next: Source | None = None
    paging: Paging | None = None
    follow: Source | None = None
    on_json: bool = False  # the pages are JSON, so a bare selector is JMESPath


def draft(pages: Sequence[ParsedPage], pairs: Examples, *, one_row: bool = False) -> Draft:
    """Raises WinnowError if the examples are not on the pages, or not in one row.

    With `one_row`, each page is a row, whatever lists it has.
    """
    if not pairs and is_product_page(pages[0]):
        return Draft(Extract(auto="product", key=("url",)))
    suggested = [] if pairs else list(suggest(pages[0]).items())
    if not pairs and not suggested:
        raise WinnowError("the page has no list to propose: give --example FIELD=VALUE")
    for grouping in groupings(pairs or suggested):
        examples = [{n: as_on_page(n, text, pages) for n, text in row.items()} for row in grouping]
        if learned := (page_table if one_row else best_table)(examples, pages, lenient=not pairs):
            return _drafted(learned, pages)
    shown = printable(", ".join(f'{name}="{text}"' for name, text in pairs or suggested), 300)
    raise WinnowError(
        f"the examples are on the page, but no row holds them together ({shown}). Take each "
        "row's values from one item, and repeat a field to start another row"
    )


def _drafted(learned: LearnedTable, pages: Sequence[ParsedPage]) -> Draft:
    rows, table = learned.rows, learned.table
    key, extra = choose_key(table.fields, table.rows)
    onward = (next_link(page, matches(page, rows)) for page in pages if rows)
    return Draft(
        Extract(rows, (*table.fields, *extra), key=key),
        tuple(doubts_about(learned, key, pages)),
        table,
        next(filter(None, onward), None),
        on_json=pages[0].document.kind == "json",
    )
