"""Adding, removing, renaming and moving keys in a spec's text. Its comments stay."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from pipeline.learn.repair.editing import (
    YamlNode,
    edited,
    find_node,
    line_end,
    remove_key,
    replace_value,
)
from pipeline.learn.repair.proposal import SpecEdit
from pipeline.learn.writing import Written, field_form, inline, scalar, source_form
from pipeline.model.errors import SpecError
from pipeline.model.spec import Field, Source

Path = tuple[str, ...]

_INDENT = 2
_KEY = ("extract", "key")
_REMARKS_ABOVE = re.compile(r"(?m)^(?: *#.*\n)* *\Z")


@lru_cache(maxsize=256)  # a step asks it often, and each answer parses the text
def has(text: str, path: Path) -> bool:
    try:
        find_node(text, path)
    except (SpecError, StopIteration):  # the latter if the text is no mapping
        return False
    return True


def put(text: str, path: Path, value: Written) -> str:
    """A new key goes last in its mapping, which is made if there is none."""
    if has(text, path):
        key, node = find_node(text, path)
        if node.start == node.end:  # as in `permission:`, with nothing after it
            return f"{text[: node.end]} {inline(value, in_flow=node.in_flow)}{text[node.end :]}"
        return replace_value(text, key, node, value)
    depth = max(n for n in range(len(path)) if has(text, path[:n]))
    _, mapping = find_node(text, path[:depth])
    if not mapping.pairs or mapping.flow:
        for name in reversed(path[depth + 1 :]):
            value = {name: value}
        if not mapping.pairs:
            return put(text, path[:depth], {path[depth]: value})
        end, pair = mapping.pairs[-1][1].end, inline({path[depth]: value})[1:-1]
        return f"{text[:end]}, {pair}{text[end:]}"
    end, column = line_end(text, mapping.end), mapping.pairs[0][0].column
    keys = (f"\n{' ' * (column + n * _INDENT)}{scalar(k)}:" for n, k in enumerate(path[depth:]))
    return f"{text[:end]}{''.join(keys)} {inline(value)}{text[end:]}"


def put_field(text: str, path: Path, old: Field | None, new: Field, on_json: bool) -> str:
    if old is None:
        return put(text, path, field_form(new, on_json=on_json))
    return edited(text, [SpecEdit(path, old, replace(new, type=old.type), "", on_json)])


def put_key(text: str, key: tuple[str, ...]) -> str:
    written: Written = key[0] if len(key) == 1 else list(key)
    return put(text, _KEY, written) if key else drop(text, _KEY)


def plainest(source: Source, on_json: bool) -> Written:
    if source.plain:
        return source.plain[0] if len(source.plain) == 1 else list(source.plain)
    return source_form(source, on_json=on_json)


def drop(text: str, path: Path) -> str:
    """A mapping goes with its last key."""
    if not has(text, path):
        return text
    if len(find_node(text, path[:-1])[1].pairs or ()) == 1 and len(path) > 1:
        return drop(text, path[:-1])
    return remove_key(text, path[:-1], path[-1])


def rename(text: str, path: Path, new: str) -> str:
    """A field, and the lists that name it. An expression that uses it is left to fail."""
    key, _ = find_node(text, path)
    assert key
    named = [key, *(node for node in _field_names(text) if node.text == path[-1])]
    for node in sorted(named, key=lambda node: -node.start):
        text = text[: node.start] + scalar(new, in_flow=node.in_flow) + text[node.end :]
    return text


def _field_names(text: str) -> Iterator[YamlNode]:
    if has(text, _KEY):
        yield from find_node(text, _KEY)[1].scalars()
    if has(text, ("drift",)):
        for _, value in find_node(text, ("drift",))[1].pairs or ():
            yield from value.scalars()
    if has(text, ("deliver",)):
        deliver = find_node(text, ("deliver",))[1]
        for sink in deliver.items or [deliver]:
            for pair in filter(None, map(sink.pair, ("watch", "ignore"))):
                yield from pair[1].scalars()


def move(text: str, path: Path, by: int) -> str:
    """It changes places with the key before or after it, each with its comments."""
    _, mapping = find_node(text, path[:-1])
    pairs = mapping.pairs or []
    at = next(n for n, (key, _) in enumerate(pairs) if key.text == path[-1]) + min(by, 0)
    if not 0 <= at < len(pairs) - 1:
        return text

    def span(key: YamlNode, value: YamlNode) -> tuple[int, int]:
        above = None if mapping.flow else _REMARKS_ABOVE.search(text[: key.start])
        return (above.start(), line_end(text, value.end)) if above else (key.start, value.end)

    (a, b), (c, d) = span(*pairs[at]), span(*pairs[at + 1])
    return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]
