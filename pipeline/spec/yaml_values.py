"""Gives YAML's bare words their types, guided by a JSON Schema: `no` is false only where a
boolean is expected, and `0123` is never a number."""

import re
from decimal import Decimal
from typing import Any

from pipeline.model.wording import size
from pipeline.spec.catalog import MAX_SPEC_BYTES
from pipeline.spec.hints import quoted
from pipeline.spec.problems import Problems, below
from pipeline.spec.yaml_slips import CURLY_QUOTES, is_attribute_selector, lost_to_comment
from pipeline.spec.yaml_tree import Node, read_tree

_LONGEST_PATH = 300
_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "false": False}
_SWITCHES = _BOOLEANS | {"yes": True, "no": False, "on": True, "off": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]{1,100})?")
_LOOSE_NUMBER = re.compile(
    r"[-+]?(?:(?:0|[1-9][0-9_]{0,99})(\.[0-9]{0,100})?|(\.[0-9]{1,100}))([eE][-+]?[0-9]{1,2})?"
)


def read_yaml(text: str, schema: dict[str, Any], problems: Problems) -> Any:
    """The document as plain data, with no floats. Fills in `problems.lines`."""
    if len(text) > MAX_SPEC_BYTES:
        problems.stop(f"the file is over the limit of {size(MAX_SPEC_BYTES)}; make it smaller")
    return _Typing(schema.get("$defs", {}), problems).value(read_tree(text, problems), schema, "")


def types_of(schema: dict[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


class _Typing:
    def __init__(self, definitions: dict[str, Any], problems: Problems) -> None:
        self.definitions = definitions
        self.problems = problems

    def value(self, node: Node, schema: Any, path: str, listed: bool = False) -> Any:
        schema = schema or {}
        while "$ref" in schema:
            own = dict(schema)
            schema = self.definitions[own.pop("$ref").rpartition("/")[2]] | own
        if path and len(path) <= _LONGEST_PATH:
            self.problems.lines[path] = node.line
        if slip := _slip(node, schema):
            self.problems.add(path, slip, node.line)
        if isinstance(node.value, dict):
            known, other = schema.get("properties", {}), schema.get("additionalProperties")
            return {
                key: self.value(child, known.get(key, other), below(path, key))
                for key, child in node.value.items()
            }
        if isinstance(node.value, list):
            return [
                self.value(child, schema.get("items"), below(path, index), listed=True)
                for index, child in enumerate(node.value)
            ]
        types = types_of(schema)
        is_text = not node.bare and (not types or "string" in types)
        return node.value if is_text else _scalar(node.value, types, listed)


def _scalar(text: str, types: list[str], listed: bool) -> Any:
    """With no types to go by, only what JSON would read as a null, boolean or number is one."""
    wants_text = "string" in types
    if text in _NULLS and not (text and listed and wants_text):
        return None
    if not types or "boolean" in types:
        words = _BOOLEANS if not types or "number" in types else _SWITCHES
        if text.lower() in words:
            return words[text.lower()]
    if not types or "number" in types or "integer" in types:
        match = (_NUMBER if wants_text else _LOOSE_NUMBER).fullmatch(text)
        if match:
            digits = text.replace("_", "")
            return Decimal(digits) if any(match.groups()) else int(digits)
    return text


def _slip(node: Node, schema: dict[str, Any]) -> str | None:
    """What YAML read without complaint, but not as it was meant."""
    value, is_selector = node.value, schema.get("x-selector")
    if not node.bare:
        return None
    if isinstance(value, list) and is_selector and len(value) == 1:
        item = value[0].value
        if value[0].bare and isinstance(item, str) and is_attribute_selector(item):
            return f"YAML reads {quoted(f'[{item}]')} as a list; put the selector in quotes"
    if not isinstance(value, str):
        return None
    if re.fullmatch("[“”„‘’].*[“”‘’]", value):
        return CURLY_QUOTES
    expects_text = not value and types_of(schema)[:1] == ["string"]
    if (is_selector or expects_text) and (lost := lost_to_comment(node.rest)):
        shown = quoted(lost) if is_selector else "what follows #"  # elsewhere it may be a secret
        return (
            f"YAML reads {shown} as a comment; put the whole value in quotes, "
            "or a space after the # if it is a comment"
        )
    return None
