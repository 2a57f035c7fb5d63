"""Changing single values in a spec's text, and leaving every other character as it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from pipeline.learn.repair.proposal import Path, SpecEdit
from pipeline.learn.writing import (
    SOURCE_KEYS,
    Written,
    field_form,
    inline,
    source_form,
    source_keys,
)
from pipeline.model.errors import SpecError
from pipeline.model.spec import Field


@dataclass
class YamlNode:
    start: int
    end: int
    column: int
    in_flow: bool
    flow: bool = False
    text: str | None = None  # of a scalar
    pairs: "list[tuple[YamlNode, YamlNode]] | None" = None
    items: "list[YamlNode]" = field(default_factory=list)

    def pair(self, key: object) -> "tuple[YamlNode, YamlNode] | None":
        return next((pair for pair in self.pairs or () if pair[0].text == key), None)

    def scalars(self) -> "Iterator[YamlNode]":
        members = [node for pair in self.pairs or () for node in pair] + self.items
        yield from (
            (scalar for member in members for scalar in member.scalars()) if members else [self]
        )


def edited(text: str, changes: Sequence[SpecEdit]) -> str:
    """Raises SpecError where a value has no place of its own, as when it comes from an alias."""
    for change in changes:
        text = _apply(text, change)
    return text


def _apply(text: str, change: SpecEdit) -> str:
    old, new = change.old, change.new
    key, node = find_node(text, change.path)
    if node.pairs is None:
        if isinstance(new, Field):
            return replace_value(text, key, node, field_form(new, on_json=change.on_json))
        return replace_value(text, key, node, source_form(new, on_json=change.on_json))
    wanted = source_keys(new.source if isinstance(new, Field) else new)
    unwanted = [name for name in SOURCE_KEYS if name not in wanted]
    if isinstance(new, Field) and isinstance(old, Field):
        for name, before, after in (
            ("re", old.pattern, new.pattern),
            ("locale", old.locale, new.locale),
        ):
            wanted |= {name: after} if after and after != before else {}
            unwanted += [name] if before and not after else []
        wanted |= {"null_if": list(new.null_if)} if new.null_if != old.null_if else {}
    for name, value in wanted.items():
        text = _set(text, change.path, name, value, unwanted)
    for name in unwanted:
        text = remove_key(text, change.path, name)
    return text


def _set(text: str, path: Path, name: str, value: Written, unwanted: Sequence[str]) -> str:
    _, mapping = find_node(text, path)
    assert mapping.pairs
    replaced = (mapping.pair(other) for other in unwanted if name in SOURCE_KEYS)
    if pair := mapping.pair(name) or next(filter(None, replaced), None):
        key, node = pair
        return text[: key.start] + name + replace_value(text, key, node, value)[key.end :]
    written = f"{name}: {inline(value, in_flow=mapping.flow)}"
    if mapping.flow:
        end = mapping.pairs[0][1].end
        return f"{text[:end]}, {written}{text[end:]}"
    end = line_end(text, mapping.pairs[0][1].end)
    return text[:end] + _newline(text) + " " * mapping.pairs[0][0].column + written + text[end:]


def remove_key(text: str, path: Path, name: str) -> str:
    _, mapping = find_node(text, path)
    if not mapping.pairs or not (pair := mapping.pair(name)):
        return text
    key, node = pair
    index = mapping.pairs.index(pair)
    if not mapping.flow:
        end = line_end(text, node.end)
        remark = text[node.end : end].strip()
        line_before = len(text[: key.start].rstrip(" ").removesuffix(_newline(text)))
        return (
            text[: key.start] + remark + text[end:] if remark else text[:line_before] + text[end:]
        )
    if index:
        return text[: mapping.pairs[index - 1][1].end] + text[node.end :]
    return text[: key.start] + text[mapping.pairs[1][0].start :]


def replace_value(text: str, key: YamlNode | None, node: YamlNode, value: Written) -> str:
    """A value of several lines becomes one line, and the comments among them follow it."""
    written = inline(value, in_flow=node.in_flow)
    anchor = re.match(r"&\S+\s+", text[node.start : node.end])
    start = node.start + (anchor.end() if anchor else 0)
    if (
        key is None
        or not re.search("[\r\n]", text[key.end : node.end])
        or (node.text is not None and "#" not in text[start : node.end])
    ):
        return text[:start] + written + text[node.end :]
    end = node.end if node.in_flow else line_end(text, node.end)
    edges = [key.end, *(edge for one in node.scalars() for edge in (one.start, one.end)), end]
    gaps = (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    margin = _newline(text) + " " * (key.column + 2)
    remarks = "".join(margin + remark for gap in gaps for remark in re.findall(r"#[^\r\n]*", gap))
    remarks += margin if remarks and node.in_flow else ""
    return f"{text[: key.end]}: {written}{remarks}{text[end:]}"


def find_node(text: str, path: Path) -> tuple[YamlNode | None, YamlNode]:
    key, node = None, _tree(text)
    for step in path:
        if isinstance(step, int):
            key, node = (None, node.items[step]) if node.items else (key, node)
        elif pair := node.pair(step):
            key, node = pair
        else:
            raise SpecError(f"{'.'.join(map(str, path))} comes from an alias, so edit it by hand")
    return key, node


def _tree(text: str) -> YamlNode:
    try:
        events = iter(list(yaml.parse(text, yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise SpecError(f"the spec cannot be edited in place: {error}") from None
    first = next(event for event in events if isinstance(event, yaml.MappingStartEvent))
    return _node(first, events, text, in_flow=False)


def _node(event: Any, events: Iterator[Any], text: str, *, in_flow: bool) -> YamlNode:
    start, end = event.start_mark.index, event.end_mark.index
    node = YamlNode(start, start + len(text[start:end].rstrip()), event.start_mark.column, in_flow)
    if not isinstance(event, yaml.CollectionStartEvent):
        node.text = getattr(event, "value", "")
        return node
    node.flow = bool(event.flow_style)
    members = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        members.append(_node(inner, events, text, in_flow=in_flow or node.flow))
    last: Any = inner
    node.end = last.end_mark.index if node.flow else members[-1].end
    if isinstance(event, yaml.MappingStartEvent):
        node.pairs = list(zip(members[::2], members[1::2], strict=True))
    else:
        node.items = members
    return node


def line_end(text: str, position: int) -> int:
    found = re.search(r"[\r\n]|\Z", text[position:])
    return position + (found.start() if found else 0)


def _newline(text: str) -> str:
    found = re.search(r"\r*\n|\r", text)
    return found[0] if found else "\n"
