"""What identifies a row."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.names import words
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import RowScope
from pipeline.learn.teach.examples import IDENTIFIERS
from pipeline.learn.teach.fields import blank_field, learn_field
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Source

MAX_ATTEMPTS = 4
MAX_KEY_CHOICES = 8  # fields, of which up to three make a key

_ADDRESSES = ("url", "link", "href", "permalink")


def choose_key(
    fields: Sequence[Field], scopes: Sequence[RowScope]
) -> tuple[tuple[str, ...], tuple[Field, ...]]:
    """The key, and the field to add for it. A name is the last resort: two things may share one."""
    columns = {field.name: _column(field, scopes) for field in fields}
    rows = list(zip(*columns.values(), strict=True))

    def identifies(*parts: list[str]) -> bool:
        """Rows that are the same throughout may repeat."""
        keys = list(zip(*parts, strict=True))
        pairs = set(zip(keys, rows, strict=True))
        return all(map(any, keys)) and len(set(keys)) == len(pairs) >= len(set(rows))

    for field in sorted(fields, key=lambda field: field.type == "url"):
        said = words(field.name)
        if (IDENTIFIERS | set(_ADDRESSES)).intersection(said) and identifies(columns[field.name]):
            return (field.name,), ()
    taken = {name.casefold() for name in columns}
    for extra in _extras(scopes, taken):
        if identifies(_column(extra, scopes)):
            return (extra.name,), (extra,)
    steady = [
        f.name
        for f in sorted(fields, key=lambda f: f.type != "text")
        if f.type not in ("money", "boolean")
    ]
    for size in (1, 2, 3):
        for names in combinations(steady[:MAX_KEY_CHOICES], size):
            if identifies(*(columns[name] for name in names)):
                return names, ()
    return (), ()


def _column(field: Field, scopes: Sequence[RowScope]) -> list[str]:
    return [as_text(cell.value) for cell in read(field, scopes)]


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
