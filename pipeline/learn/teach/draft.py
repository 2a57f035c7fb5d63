"""From pages and examples to a draft of a spec, with what is doubtful about it."""

from collections.abc import Sequence

from pipeline.learn.search.links import next_link
from pipeline.learn.search.scopes import Pages, matches
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.doubts import Doubt, doubts_about
from pipeline.learn.teach.examples import as_on_page, groupings
from pipeline.learn.teach.keys import choose_key
from pipeline.learn.teach.suggestion import is_product_page, suggest
from pipeline.learn.teach.tables import Lesson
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


def draft(pages: Pages, pairs: Examples, *, one_row: bool = False) -> Draft:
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
        lesson = Lesson(examples, pages, lenient=not pairs)
        if table := lesson.table(None) if one_row else lesson.best_table():
            rows, (key, extra) = table.source, choose_key(table)
            extract = Extract(rows, (*table.fields, *extra), key=key)
            onward = filter(None, (next_link(page, matches(page, rows)) for page in pages if rows))
            doubts, on_json = doubts_about(table, key, pages), pages[0].document.kind == "json"
            return Draft(extract, tuple(doubts), table, next(onward, None), on_json=on_json)
    shown = printable(", ".join(f'{name}="{text}"' for name, text in pairs or suggested), 300)
    raise WinnowError(
        f"the examples are on the page, but no row holds them together ({shown}). Take each "
        "row's values from one item, and repeat a field to start another row"
    )
