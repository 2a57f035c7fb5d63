"""From pages and examples to a draft of a spec: its table, its key and its doubts."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product

from pipeline.learn.search.field_candidates import read, values_of
from pipeline.learn.search.links import continues, next_link
from pipeline.learn.search.names import words
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import Pages, matches
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.doubts import Doubt, doubts_about
from pipeline.learn.teach.examples import IDENTIFIERS, as_on_page, groupings
from pipeline.learn.teach.fields import blank_field, learn_field, link_fields
from pipeline.learn.teach.suggestion import suggest
from pipeline.learn.teach.tables import Lesson
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.row import as_text
from pipeline.model.spec import Extract, Field, Paging, Source
from pipeline.model.wording import printable

Examples = Sequence[tuple[str, str]]  # a field's name and its text; a name again starts a new row

MAX_ATTEMPTS = 4
MAX_KEY_CHOICES = 8  # fields, of which up to three make a key

_ADDRESSES = ("url", "link", "href", "permalink")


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
    suggested = [] if pairs else suggest(pages[0])
    if not pairs and not any(suggested):
        raise WinnowError("the page has no list to propose: give --example FIELD=VALUE")
    for grouping in groupings(pairs) if pairs else [suggested]:
        examples = [{n: as_on_page(n, text, pages) for n, text in row.items()} for row in grouping]
        lesson = Lesson(examples, pages, lenient=not pairs)
        if table := lesson.table(None) if one_row else lesson.best_table():
            rows, (key, extra) = table.source, choose_key(table)
            extract = Extract(rows, (*table.fields, *extra), key=key)
            onward = filter(None, (next_link(page, matches(page, rows)) for page in pages if rows))
            doubts, on_json = doubts_about(table, key, pages), pages[0].document.kind == "json"
            return Draft(extract, tuple(doubts), table, next(onward, None), on_json=on_json)
    part = Lesson(examples, pages, lenient=True).best_table() if len(examples) > 1 else None
    if lost := part and {name for name, _ in pairs} - {field.name for field in part.fields}:
        names = printable(", ".join(sorted(lost)), 100)
        raise WinnowError(f"no selector gives all the examples of {names}: leave one of them out")
    shown = printable(
        ", ".join(f'{name}="{text}"' for name, text in pairs or suggested[0].items()), 300
    )
    raise WinnowError(
        f"the examples are on the page, but no row holds them together ({shown}). Take each "
        "row's values from one item, and repeat a field to start another row"
    )


def choose_key(table: DraftTable) -> tuple[tuple[str, ...], tuple[Field, ...]]:
    """The key, and any field to add for it. A name is the last resort: two things may share one."""
    rows = [table.texts[row] for row in table.rows]

    def identifies(*fields: Field) -> bool:
        """Rows that are the same throughout may repeat."""
        columns = ([as_text(cell.value) for cell in read(f, table.rows)] for f in fields)
        keys = list(zip(*columns, strict=True))
        pairs = set(zip(keys, rows, strict=True))
        return all(map(any, keys)) and len(set(keys)) == len(pairs) >= len(set(rows))

    names = IDENTIFIERS.union(_ADDRESSES) if len(rows) > 1 else set(_ADDRESSES)  # ids may repeat
    named = (field for field in table.fields if names.intersection(words(field.name)))
    extras = _extras(table)
    steady = [field for field in table.fields if field.type not in ("money", "boolean")]
    steady = sorted(steady, key=lambda field: field.type != "text")[:MAX_KEY_CHOICES]
    alone = zip(chain(sorted(named, key=lambda field: field.type == "url"), extras))
    first = zip(steady[:1]), product(steady[:1], _own_page(table))
    choices = chain(alone, *first, *(combinations(steady, size) for size in (1, 2, 3)))
    key = next((fields for fields in choices if identifies(*fields)), ())
    return tuple(f.name for f in key), tuple(f for f in key if f not in table.fields)


def _own_page(table: DraftTable) -> list[Field]:
    """For lists on pages about different things, as each product has its own "Weight"."""
    first, *others = dict.fromkeys(row.document for row in table.rows)
    apart = not all(continues(first, other) for other in others)
    is_free = all(field.name.casefold() != "page" for field in table.fields)
    return [Field("page", Source(page="url"))] * (apart and is_free)


def _extras(table: DraftTable) -> Iterator[Field]:
    """An id that the row carries, or else its link."""
    model, taken = table.models[0], {field.name.casefold() for field in table.fields}
    if model.is_page:
        yield from (Field(n, Source(page="url")) for n in ("url", "page") if n not in taken)
        return
    ids = []
    for place in places_in(model):
        near = place.leaf is not None and "." not in place.leaf.path and not place.holder.item
        said = words(place.leaf.key if place.leaf and near else place.attribute or "")
        bare = len(said) == 2 and (said[1] != "id" or place.element is model.node)
        is_own = said[:1] == ("data",) and (bare or "product" in said)  # not a widget's
        if said and said[-1] in IDENTIFIERS - taken - {"key"} and (near or is_own):
            ids.append((said[-1], place.text))
    for name, text in list(dict.fromkeys(ids))[:MAX_ATTEMPTS]:
        if one := learn_field(blank_field(name), {model: text}, table.rows):
            yield one.field
    for link in link_fields(table) if "url" not in taken else ():
        given = zip(table.fields, table.columns, strict=True)
        values = values_of(read(link, table.rows))
        yield next((field for field, cells in given if values_of(cells) == values), link)
