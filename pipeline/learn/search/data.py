"""The JSON on a page, and JMESPath to its values and its lists."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, product

from pipeline.model.errors import PageError
from pipeline.model.record import Record
from pipeline.model.spec import Source
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element
from pipeline.parse.structured.hydration import hydration_data, objects_in
from pipeline.parse.structured.items import page_items
from pipeline.parse.structured.json import Json, embedded_json

MAX_LEAVES = 50_000
MAX_PATH = 12
MAX_MEMBERS = 20  # of a list, in which further lists are sought

_NAMES = ("name", "label", "key", "propertyID", "type", "code", "rel")
_VALUES = ("value", "values", "href")
_VARIABLE = re.compile(r"([A-Za-z_$][\w$]{2,})['\"\]]*\s*=")


class Leaf(Record, frozen=True):
    value: Json
    path: str
    key: str  # what it is called
    positions: int  # list indexes on the way, which may shift


def leaves(value: Json, limit: int = MAX_LEAVES) -> Iterator[Leaf]:
    """The texts, numbers and truth values, nearest first."""
    level = [Leaf(value, "", "", 0)]
    for _ in range(MAX_PATH):
        nested = {id(leaf.value): leaf for leaf in level if _is_nested(leaf.value)}
        level = list(islice(chain.from_iterable(map(_members, nested.values())), limit))
        yield from (leaf for leaf in level if leaf.value is not None and not _is_nested(leaf.value))
        limit -= len(level)


def _members(leaf: Leaf) -> Iterator[Leaf]:
    """A pair such as `{"name": "Colour", "value": "Blue"}` is found by its name, not its index."""
    if isinstance(leaf.value, dict):
        yield from (
            Leaf(v, _joined(leaf.path, k), k, leaf.positions) for k, v in leaf.value.items()
        )
        return
    for index, member in enumerate(leaf.value):
        yield Leaf(member, f"{leaf.path}[{index}]", leaf.key, leaf.positions + 1)
        pair = member if isinstance(member, dict) else {}
        for label, key in product(_NAMES, sorted(pair.keys() & _VALUES)):
            if isinstance(name := pair.get(label), str) and re.fullmatch(r"[\w ()-]+", name):
                yield Leaf(pair[key], f"{leaf.path}[?{label}=='{name}'].{key}", name, 0)


def lists(value: Json) -> list[str]:
    """Paths to the collections of objects or rows in a value, the shortest first."""
    paths = sorted(dict.fromkeys(islice(_collections(value, "", MAX_PATH), MAX_LEAVES)), key=len)
    return [path.removesuffix("[]") or "@" if path.count("[]") == 1 else path for path in paths]


def _collections(value: Json, path: str, depth: int) -> Iterator[str]:
    if not _is_nested(value) or not depth:
        return
    is_list = isinstance(value, list)
    is_row = is_list and path.find("[]") == len(path) - 2 >= 0 and not any(map(_is_nested, value))
    if is_row or (not is_list and ("[]" in path or "*" in path)):
        yield path
    if is_list or _is_index(value):
        step = f"{path}[]" if is_list else f"{path}.*".lstrip(".")
        below = [(step, one) for one in islice(value if is_list else value.values(), MAX_MEMBERS)]
    else:
        below = [(_joined(path, key), member) for key, member in value.items()]
    for step, member in below:
        yield from _collections(member, step, depth - 1)


def _is_index(value: dict[str, Json]) -> bool:
    """Whether it is a collection filed by id, rather than one record."""
    members = list(value.values())
    if len(members) < 2 or not all(isinstance(member, dict) for member in members):
        return False
    return all(2 * len(member.keys() & members[0].keys()) > len(member) for member in members)


def embedded(element: Element, document: Document) -> Iterator[tuple[Source, Json]]:
    """The JSON in a script or in attributes, each with the source that selects its holder."""
    held = [(name, text) for name, text in element.items() if text.startswith(('{"', '[{"'))]
    if element.tag == "script" and element.text and "ld+json" not in element.get("type", ""):
        held.append(("", element.text))
    for name, text in held:
        with suppress(PageError):
            values = document.once(embedded_json, text)
            yield from ((_holder(element, str(name), text), value) for value in values)


def _holder(element: Element, attribute: str, text: str) -> Source:
    if attribute:
        return Source(css=(f"[{attribute}]::attr({attribute})",))
    if re.fullmatch(r"[A-Za-z_][A-Za-z_-]*", element.get("id", "")):
        return Source(css=(f"script#{element.get('id')}",))
    if "json" in element.get("type", ""):
        return Source(css=(f"script[type={json.dumps(element.get('type'))}]",))
    variable = _VARIABLE.search(text)
    return Source(css=(f'script:contains("{variable[1]}")' if variable else "script",))


def hydrated(document: Document) -> Iterator[Leaf]:
    """The plain values of a framework's data, each by its key and that of its holder."""
    with suppress(PageError):
        objects = objects_in(hydration_data(document) if document.kind == "html" else [])
        for key, value in islice((pair for one in objects for pair in one.items()), MAX_LEAVES):
            for name, member in value.items() if isinstance(value, dict) else [("", value)]:
                if member is not None and not _is_nested(member):
                    path = _joined(_joined("", key), name) if name else _joined("", key)
                    yield Leaf(member, path, name or key, positions=int(not name))


def item_types(document: Document) -> list[str]:
    """The schema.org types on a page."""
    try:
        names = (name for item in page_items(document) for name in item.types)
        return [name for name in dict.fromkeys(names) if name.isalnum()]
    except PageError:
        return []


def _joined(path: str, key: str) -> str:
    name = key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key)
    return f"{path}.{name}" if path else name


def _is_nested(value: Json) -> bool:
    return isinstance(value, dict | list)
