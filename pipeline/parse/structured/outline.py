"""Where a page keeps data that its markup does not show, for a spec that found nothing."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from pipeline.model.errors import PageError
from pipeline.model.record import Record
from pipeline.model.wording import count, printable
from pipeline.parse.document import Document
from pipeline.parse.structured.hydration import hydration_data, objects_in
from pipeline.parse.structured.json import Json

_NAMED_LISTS = 3
_NAMED_KEYS = 6
_LISTING = re.compile(r"(?:</(?:li|tr|div|article)>.*?){2}", re.S)  # two rows, at the least


class DataList(Record, frozen=True):
    """A list of objects in a page's framework data."""

    path: str  # for `hydration`
    rows: list[dict[str, Json]]

    @property
    def keys(self) -> list[str]:
        """Those of its first row that hold a plain value."""
        return [key for key, value in self.rows[0].items() if not isinstance(value, dict | list)]


def listings(document: Document) -> list[DataList]:
    """The one with the most values first. Raises PageError."""
    objects = list(objects_in(hydration_data(document)))
    holders = {id(value): key for node in objects for key, value in node.items()}
    lists = [(node, key) for node in objects for key, value in node.items() if _are_rows(value)]
    names = Counter(key for _, key in lists)
    found: dict[str, list[Json]] = {}
    for node, key in lists:  # where several lists have one name, that of their holder tells
        outer = holders.get(id(node)) if names[key] > 1 else None
        path = ".".join(_quoted(name) for name in (outer, key) if name is not None)
        found.setdefault(path, []).extend(node[key])
    listed = [DataList(path, rows) for path, rows in found.items()]
    return sorted(
        (one for one in listed if one.keys), key=lambda one: -len(one.rows) * len(one.keys)
    )


def where_to_look(document: Document) -> str | None:
    """A sentence with the sources to try. None if the page has no such data."""
    with suppress(PageError):
        if places := list(_places(document)):
            return f"Its data may be in {'; or in '.join(places)}"
    return None


def _places(document: Document) -> Iterator[str]:
    if document.kind == "json":
        members = document.root.items() if isinstance(document.root, dict) else ()
        for key in [k for k, v in members if isinstance(v, str) and _LISTING.search(v)][:1]:
            yield f"the markup in a string: `rows: {{json: {_shown(_quoted(key))}, css: SELECTOR}}`"
    if document.kind != "html":
        return
    found = listings(document)
    for one in found[:_NAMED_LISTS]:
        keys = printable(", ".join(one.keys[:_NAMED_KEYS]), 80)
        yield f"`rows: {{hydration: {_shown(one.path)}}}` ({count(len(one.rows), 'row')}: {keys})"
    if not found and hydration_data(document):
        yield "what Next.js or Nuxt left in it, which `hydration: PATH` reads"
    if any(_LISTING.search(one.text or "") for one in document.root.iter(etree.Comment)):
        yield 'the markup in a comment: `rows: {xpath: "//comment()", css: SELECTOR}`'


def _are_rows(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _quoted(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else json.dumps(key)


def _shown(path: str) -> str:
    """As YAML."""
    return printable(f"'{path}'" if '"' in path else path, 120)
