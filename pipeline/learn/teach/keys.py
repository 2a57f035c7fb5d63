"""What identifies a row."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.names import words
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import RowScope
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.examples import IDENTIFIERS
from pipeline.learn.teach.fields import blank_field, learn_field
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Source

MAX_ATTEMPTS = 4
MAX_KEY_CHOICES = 8  # fields, of which up to three make a key

_ADDRESSES = ("url", "link", "href", "permalink")


def choose_key(table: DraftTable) -> tuple[tuple[str, ...], tuple[Field, ...]]:
    """The key, and any field to add for it. A name is the last resort: two things may share one."""
    rows = list(table.texts.values())

    def identifies(*fields: Field) -> bool:
        """Rows that are the same throughout may repeat."""
        columns = ([as_text(cell.value) for cell in read(f, table.rows)] for f in fields)
        keys = list(zip(*columns, strict=True))
        pairs = set(zip(keys, rows, strict=True))
        return all(map(any, keys)) and len(set(keys)) == len(pairs) >= len(set(rows))

    named = (f for f in table.fields if IDENTIFIERS.union(_ADDRESSES).intersection(words(f.name)))
    extras = _extras(table.rows, {field.name.casefold() for field in table.fields})
    steady = [field for field in table.fields if field.type not in ("money", "boolean")]
    steady = sorted(steady, key=lambda field: field.type != "text")[:MAX_KEY_CHOICES]
    alone = zip(chain(sorted(named, key=lambda field: field.type == "url"), extras))
    choices = chain(alone, *(combinations(steady, size) for size in (1, 2, 3)))
    key = next((fields for fields in choices if identifies(*fields)), ())
    return tuple(f.name for f in key), tuple(f for f in key if f not in table.fields)


def _extras(scopes: Sequence[RowScope], taken: set[str]) -> Iterator[Field]:
    """An id that the row carries, or else its link."""
    scope = scopes[0]
    if scope.is_page:
        if name := next((name for name in ("url", "page") if name not in taken), None):
            yield Field(name, Source(page="url"))
        return
    ids, links = [], []
    for place in places_in(scope):
        near = place.leaf is not None and "." not in place.leaf.path and not place.holder.item
        said = words(place.leaf.key if place.leaf and near else place.attribute or "")
        is_own = said[:1] == ("data",) and (len(said) == 2 or "product" in said)  # not a tracker's
        if said and said[-1] in IDENTIFIERS - {"key"} and (near or is_own):
            ids.append((said[-1], place.text))
        elif said and said[-1] in _ADDRESSES and not place.text.startswith(("javascript:", "?")):
            links.append(("url", scope.document.resolve(place.text) or ""))
    for name, text in list(dict.fromkeys(ids + links))[:MAX_ATTEMPTS]:
        if (
            text
            and name not in taken
            and (one := learn_field(blank_field(name), {scope: text}, scopes))
        ):
            yield one.field
