"""The JSON on a page, and JMESPath to its values and its lists."""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from lxml import etree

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
MAX_PAIR_KEYS = 4  # a name and a value, with perhaps a unit and a type

_NAMES = ("name", "label", "key", "propertyID", "type", "code", "rel")
_VARIABLE = re.compile(r"([A-Za-z_$][\w$]{2,})['\"\]]*\s*=")


class Leaf(Record, frozen=True):
    value: Json
    path: str
    key: str  # what it is called
    positions: int  # list indexes on the way, which may shift


def leaves(value: Json, limit: int = MAX_LEAVES) -> Iterator[Leaf]:
    """The texts, numbers and truth values, nearest first."""
    walked = islice(_walk(value), limit)
    return (leaf for leaf in walked if leaf.path and not _is_nested(leaf.value))


def _walk(value: Json) -> Iterator[Leaf]:
    waiting = deque([(Leaf(value, "", "", 0), 0)])
    seen = set()
    while waiting:
        leaf, depth = waiting.popleft()
        if leaf.value is not None:
            yield leaf
        if _is_nested(leaf.value) and id(leaf.value) not in seen and depth < MAX_PATH:
            seen.add(id(leaf.value))
            waiting += ((member, depth + 1) for member in _members(leaf))


def _members(leaf: Leaf) -> Iterator[Leaf]:
    if isinstance(leaf.value, dict):
        for key, member in leaf.value.items():
            yield Leaf(member, _joined(leaf.path, key), key, leaf.positions)
        return
    label = _label_key(leaf.value)
    for index, member in enumerate(leaf.value):
        if not label:
            yield Leaf(member, f"{leaf.path}[{index}]", leaf.key, leaf.positions + 1)
            continue
        path = f"{leaf.path}[?{label}=='{member[label]}']"
        rest = (key for key in member if key != label)
        yield from (Leaf(member[key], _joined(path, key), member[label], 0) for key in rest)
        yield Leaf(member[label], f"{leaf.path}[{index}].{label}", label, leaf.positions + 1)


def _label_key(members: list[Json]) -> str | None:
    """For a list of pairs such as `{"name": "Colour", "value": "Blue"}`, the key that names one."""
    if not all(isinstance(member, dict) and len(member) <= MAX_PAIR_KEYS for member in members):
        return None
    for key in _NAMES:
        names = [member.get(key) for member in members]
        plain = all(isinstance(name, str) and re.fullmatch(r"[\w ()-]+", name) for name in names)
        if plain and all({"value", "values", "href"} & member.keys() for member in members):
            return key
    return None


def lists(value: Json) -> Iterator[str]:
    """Paths to the collections of objects or rows in a value."""
    level: dict[str, list[Json]] = {"": [value]}
    for _ in range(MAX_PATH):
        below: dict[str, list[Json]] = {}
        for path, found in islice(level.items(), MAX_LEAVES):
            for one in found:
                for step, members in _descents(one, path):
                    below.setdefault(step, []).extend(filter(_is_nested, members))
        level = {path: found for path, found in below.items() if found}
        for path, found in level.items():
            if ("[]" in path or "*" in path) and (
                isinstance(found[0], dict) or _is_row(found[0], path)
            ):
                yield path.removesuffix("[]") or "@" if path.count("[]") == 1 else path


def _is_row(member: list[Json], path: str) -> bool:
    """An array of plain values, as a row of a database is."""
    return path.count("[]") == 1 and path.endswith("[]") and not any(map(_is_nested, member))


def _descents(value: Json, path: str) -> Iterator[tuple[str, list[Json]]]:
    if isinstance(value, list):
        yield f"{path}[]", value
    elif _is_index(value):
        yield f"{path}.*".lstrip("."), list(value.values())
    else:
        yield from ((_joined(path, key), [member]) for key, member in value.items())


def _is_index(value: dict[str, Json]) -> bool:
    """Whether it is a collection filed by id, rather than one record."""
    members = list(value.values())
    if len(members) < 2 or not all(isinstance(member, dict) for member in members):
        return False
    return all(2 * len(member.keys() & members[0].keys()) > len(member) for member in members)


def embedded(scope: Element, document: Document) -> Iterator[tuple[Source, Json]]:
    """The JSON that scripts and attributes hold, each with the source that selects its holder."""
    for element in scope.iter(etree.Element):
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
