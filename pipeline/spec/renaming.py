"""What a rename changes in the text of specs. Every other character stays as it is.

Each edit finds nothing to do in its own result, so that a rename can be finished after a kill.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from pipeline.model.delivery import sink_kind
from pipeline.model.errors import SpecError
from pipeline.spec.text import encoding_of

_Edit = tuple[int, int, str]  # from, to, and what takes that place

_NAMES_A_SPEC = ("fetch.urls.spec", "compare.rates.spec")
# Each with the folders in which a relative path is looked for.
_NAMES_A_FILE = {"fetch.urls": ("",), "extract.schema": ("", "specs")}


def mended(root: Path, file: Path, old: str, new: str) -> bytes:
    """The spec's file with `new` for `old`. The renamed one has its default sinks written out."""

    def edits(top: Node, text: str) -> Iterator[_Edit]:
        for path in _NAMES_A_SPEC:
            yield from (_swap(node, text, old, new) for node in _at(top, path) if node.value == old)
        for shops in _at(top, "compare.shops"):
            yield from _point_shop(shops, text, old, new)
        for path, folders in _NAMES_A_FILE.items():
            for node in _at(top, path):
                if name := _own_file(root, folders, node, old):
                    yield _swap(node, text, name, new + name.removeprefix(old))
        if file.stem == old:
            yield from _pin_sinks(top, text, old)

    body = file.read_bytes()
    try:
        encoding = encoding_of(body)
        text = body.decode(encoding).removesuffix("\x1a")
        if file.stem != old and old not in text:
            return body
        edited = _apply(text, edits)
        return body if edited == text else edited.encode(encoding)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        reason = " ".join(str(getattr(error, "problem", None) or error).split())
        raise SpecError(f"specs/{file.name} cannot be edited: {reason}. Mend it first") from None


def is_own_file(name: str, spec: str) -> bool:
    """Whether a file in specs/ is the spec's, as `mugs.yaml` and `mugs.schema.json` are of mugs."""
    return name.startswith(f"{spec}.") and name != "spec.schema.json"


def _apply(text: str, edits: Callable[[Node, str], Iterator[_Edit]]) -> str:
    documents = yaml.compose_all(text, yaml.SafeLoader)
    found = {edit for top in documents if isinstance(top, MappingNode) for edit in edits(top, text)}
    for start, end, written in sorted(found, reverse=True):
        text = text[:start] + written + text[end:]
    return text


def _at(node: Node, path: str) -> list[Node]:
    """The node at a dotted path, if there is one. It may have been merged in with `<<`."""
    if not path:
        return [node]
    key, _, rest = path.partition(".")
    pairs = node.value if isinstance(node, MappingNode) else []
    own = [found for name, value in pairs if name.value == key for found in _at(value, rest)]
    merged = (part for name, value in pairs if name.value == "<<" for part in _items(value))
    return own or [found for part in merged for found in _at(part, path)][:1]


def _items(node: Node) -> list[Node]:
    return list(node.value) if isinstance(node, SequenceNode) else [node]


def _own_file(root: Path, folders: tuple[str, ...], node: Node, spec: str) -> str | None:
    """The name of the spec's own file that the node gives, if it gives one."""
    if not isinstance(node, ScalarNode) or not is_own_file(PurePath(node.value).name, spec):
        return None
    paths = [root / folder / Path(node.value).expanduser() for folder in folders]
    path = next((path for path in paths if path.exists()), paths[-1])
    return path.name if path.parent.resolve() == (root / "specs").resolve() else None


def _swap(node: Node, text: str, old: str, new: str) -> _Edit:
    written = _written(node, text)
    if old not in written:
        raise ValueError(f"line {node.start_mark.line + 1} spells {old} with escapes")
    start = node.start_mark.index + written.rindex(old)
    return start, start + len(old), new


def _written(node: Node, text: str) -> str:
    written = text[node.start_mark.index : node.end_mark.index]
    if written.startswith("&"):  # an edit would also reach wherever it is used
        raise ValueError(f"line {node.start_mark.line + 1} has an anchor")
    return written


def _point_shop(shops: Node, text: str, old: str, new: str) -> Iterator[_Edit]:
    """A shop keeps its name, which is in delivered keys and in decisions, and names its spec."""
    pointer = f"spec: {new}"
    if isinstance(shops, SequenceNode) and any(item.value == old for item in shops.value):
        yield from _as_mapping(shops, text, {old: pointer})
    for name, shop in shops.value if isinstance(shops, MappingNode) else ():
        if named := _at(shop, "spec"):
            yield from (_swap(node, text, old, new) for node in named if node.value == old)
        elif name.value == old and _is_null(shop):
            yield name.end_mark.index, shop.end_mark.index, f": {{{pointer}}}"
        elif name.value == old:
            yield _add(shop, text, pointer)


def _as_mapping(names: SequenceNode, text: str, values: dict[str, str]) -> Iterator[_Edit]:
    """A list of names, with each made the key of a mapping."""
    _written(names, text)
    if names.flow_style:
        start, end = names.start_mark.index, names.end_mark.index
        yield from ((start, start + 1, "{"), (end - 1, end, "}"))
    for item in names.value:
        if not names.flow_style:
            dash = text.rindex("-", 0, item.start_mark.index)
            yield dash, dash + 1, " "
        yield item.end_mark.index, item.end_mark.index, f": {{{values.get(item.value, '')}}}"


def _pin_sinks(top: Node, text: str, name: str) -> Iterator[_Edit]:
    """`deliver.to` and `deliver.table` default to the name, and a sink must not move."""
    default, table = f"out/{name}.csv", f'table: "{name}"'
    if not _at(top, "deliver"):
        yield _add(top, text, f"deliver: {default}")
    for sink in (sink for section in _at(top, "deliver") for sink in _items(section)):
        to = next(iter(_at(sink, "to")), sink)
        lacks_table = _may_have_tables(to) and all(map(_is_null, _at(sink, "table")))
        span = sink.start_mark.index, sink.end_mark.index
        if _is_null(to):
            yield _fill(to, text, default)
        elif isinstance(to, MappingNode):
            yield _add(sink, text, f"to: {default}")
        elif lacks_table and _at(sink, "table"):
            yield _fill(_at(sink, "table")[0], text, f'"{name}"')
        elif lacks_table and to is not sink:
            yield _add(sink, text, table)
        elif lacks_table:
            written = _written(sink, text)
            address = json.dumps(to.value.strip(), ensure_ascii=False)
            yield *span, f"{{to: {address}, {table}}}{written[len(written.rstrip()) :]}"


def _may_have_tables(to: Node) -> bool:
    address = str(to.value).strip()
    kind = sink_kind(address)
    return kind.tables if kind else "${" in address


def _is_null(node: Node) -> bool:
    return bool(node.tag == "tag:yaml.org,2002:null")


def _fill(null: Node, text: str, value: str) -> _Edit:
    return (
        null.start_mark.index,
        null.end_mark.index,
        value if _written(null, text) else f" {value}",
    )


def _add(mapping: Node, text: str, pair: str) -> _Edit:
    """A further key: the last if the mapping ends the file, or else the first."""
    _written(mapping, text)
    start, end = mapping.start_mark, mapping.end_mark
    if text[start.index] == "{":
        return start.index + 1, start.index + 1, f"{pair}, " if mapping.value else pair
    newline = next(iter(re.findall(r"\r\n|\n|\r", text)), "\n")
    margin = " " * start.column
    if end.index < len(text):
        return start.index, start.index, pair + newline + margin
    return end.index, end.index, ("" if end.column == 0 else newline) + margin + pair + newline
