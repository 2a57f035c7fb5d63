"""YAML as a bounded tree of untyped nodes that know their lines.

Only PyYAML's parser is used. Its loader would guess types, let a repeated key win and expand
aliases without limit.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from pipeline.model.record import Record
from pipeline.spec.hints import quoted
from pipeline.spec.problems import Problems
from pipeline.spec.yaml_slips import explain_syntax

MAX_DEPTH = 40
MAX_NODES = 100_000
MAX_CHARACTERS = 5_000_000
MAX_KEY_LENGTH = 1000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Node(Record, frozen=True):
    value: "str | list[Node] | dict[str, Node]"
    line: int  # of its key, if it has one
    bare: bool = False  # a scalar without quotes, or a list in brackets
    rest: str = ""  # what follows a bare scalar on its line


def read_tree(text: str, problems: Problems) -> Node:
    """The file's one document. SpecError if it cannot be read to its end."""
    lines = re.split("[\n\x85\u2028\u2029]", text)
    for number, line in enumerate(lines, start=1):
        if odd := re.match(r" *([\xa0\u2000-\u200b\u3000])\s*[^\s#]", line):
            problems.add("", f"this line is indented with {odd[1]!a}; use ordinary spaces", number)
    problems.check()
    try:
        return _TreeBuilder(yaml.parse(text, _LOADER), lines, problems).document()
    except (yaml.YAMLError, UnicodeError) as error:
        number, message = explain_syntax(error, lines)
        problems.stop(message, number)


class _TreeBuilder:
    def __init__(self, events: Iterator[Any], lines: list[str], problems: Problems) -> None:
        self.events = events
        self.lines = lines
        self.problems, self.stop = problems, problems.stop
        self.anchors: dict[str, Node] = {}
        self.nodes = self.characters = 0

    def document(self) -> Node:
        found: list[Node] = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self.node(next(self.events), 0)
                if node.value == "":
                    continue
                if found:
                    self.stop("a second document starts after ---; keep one a file", node.line)
                found.append(node)
        return found[0] if found else Node("", 1, bare=True)

    def node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                self.stop("* refers to an anchor that is not defined; quote it if it is text", line)
            self.count_again(self.anchors[event.anchor], depth, line)
            return self.anchors[event.anchor]
        self.count(getattr(event, "value", ""), depth, line)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self.stop("YAML tags (!) are not supported; put the value in quotes", line)
        if isinstance(event, yaml.ScalarEvent):
            bare = not event.style and not event.tag
            node = Node(event.value, line, bare, self.rest(event.end_mark) if bare else "")
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self.node(item, depth + 1) for item in self.until(yaml.SequenceEndEvent)]
            node = Node(items, line, bool(event.flow_style))
        else:
            node = Node(self.mapping(depth), line)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def mapping(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for event in self.until(yaml.MappingEndEvent):
            key, node = self.node(event, depth + 1), self.node(next(self.events), depth + 1)
            name = key.value
            if not isinstance(name, str) or len(name) > MAX_KEY_LENGTH:
                self.stop("a key must be a short text; quote a value that starts with {", key.line)
            if name == "<<" and key.bare:
                merged = self.merge(node) | merged
            elif name in own:
                first = own[name].line
                message = f"the key {quoted(name)} is repeated from line {first}; keep one"
                self.problems.add("", message, key.line)
            else:
                own[name] = Node(node.value, key.line, node.bare, node.rest)
        return merged | own

    def merge(self, node: Node) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        for part in node.value if isinstance(node.value, list) else [node]:
            if not isinstance(part.value, dict):
                self.stop("<< takes a mapping, or a list of mappings", node.line)
            merged = part.value | merged
        return merged

    def until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event

    def rest(self, mark: Any) -> str:
        line = self.lines[mark.line] if mark.line < len(self.lines) else ""
        return line[mark.column : mark.column + 200]

    def count(self, text: str, depth: int, line: int) -> None:
        self.nodes += 1
        self.characters += len(text)
        if depth > MAX_DEPTH:
            self.stop(f"this is nested over the limit of {MAX_DEPTH} levels; flatten it", line)
        if self.nodes > MAX_NODES or self.characters > MAX_CHARACTERS:
            self.stop(
                f"with its aliases expanded, the file is over the limit of {MAX_NODES:,} values "
                f"or {MAX_CHARACTERS:,} characters; make it smaller",
                line,
            )

    def count_again(self, node: Node, depth: int, line: int) -> None:
        """An alias costs what a copy would."""
        value = node.value
        self.count("".join(value) if isinstance(value, str | dict) else "", depth, line)
        if not isinstance(value, str):
            for child in value.values() if isinstance(value, dict) else value:
                self.count_again(child, depth + 1, line)
