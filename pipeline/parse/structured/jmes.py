"""JMESPath over exact numbers."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import jmespath
from jmespath import exceptions, functions, visitor

from pipeline.model.errors import PageError, SpecError
from pipeline.model.record import to_json
from pipeline.parse.structured.json import Json, parse_json


class _ExactFunctions(functions.Functions):
    """The standard functions, taught that a Decimal is a number."""

    def _get_allowed_pytypes(self, types: list[str]) -> tuple[list[str], list[list[str]]]:
        allowed, inner = super()._get_allowed_pytypes(types)  # type: ignore[misc]
        return _with_decimal(allowed), [_with_decimal(names) for names in inner]

    def _convert_to_jmespath_type(self, name: str) -> str:
        return "number" if name == "Decimal" else functions.TYPES_MAP.get(name, "unknown")

    @functions.signature({"types": []})
    def _func_type(self, value: Json) -> str:
        return self._convert_to_jmespath_type(type(value).__name__)

    @functions.signature({"types": []})
    def _func_to_number(self, value: Json) -> Json:
        try:
            number = parse_json(value) if isinstance(value, str) else value
        except PageError:
            return None
        return number if type(number) in (int, Decimal) else None

    @functions.signature({"types": []})
    def _func_to_string(self, value: Json) -> str:
        return value if isinstance(value, str) else to_json(value).decode()

    @functions.signature({"types": ["array-number"]})
    def _func_avg(self, values: list[Json]) -> Decimal | None:
        return Decimal(sum(values)) / len(values) if values else None


def _with_decimal(names: list[str]) -> list[str]:
    return [*names, "Decimal"] if "int" in names else names


class _Linked(visitor.TreeInterpreter):
    """For schema.org data, where any property may hold one value or a list of them."""

    def visit_field(self, node: Any, value: Json) -> Json:
        if not isinstance(value, list):
            return super().visit_field(node, value)
        return [found for one in value for found in listed(self.visit_field(node, one))] or None

    def visit_index(self, node: Any, value: Json) -> Json:
        return super().visit_index(node, listed(value))

    def _over_list(self, node: Any, value: Json) -> Json:
        first, *rest = node["children"]
        base = {"type": "literal", "value": listed(self.visit(first, value))}
        standard = getattr(visitor.TreeInterpreter, f"visit_{node['type']}")
        return standard(self, {**node, "children": [base, *rest]}, value)

    visit_projection = visit_filter_projection = visit_flatten = _over_list


_OPTIONS = jmespath.Options(custom_functions=_ExactFunctions())
_STANDARD = visitor.TreeInterpreter(_OPTIONS)
_LINKED = _Linked(_OPTIONS)


def listed(value: Json) -> list[Json]:
    """None, one value or a list, as a list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


class JsonPath:
    """A compiled expression. Raises SpecError."""

    def __init__(self, expression: str) -> None:
        try:
            self._tree = jmespath.compile(expression).parsed
            for node in _nodes(self._tree):
                _prepare(node)
        except (exceptions.JMESPathError, RecursionError) as error:
            reason = str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
            raise SpecError(
                f"{expression!r} is not JMESPath ({reason}); write paths as offers[0].price, "
                'and put a name such as "@id" or "unit-price" in double quotes'
            ) from None

    def search(self, value: Json, *, linked: bool = False) -> list[Json]:
        """The matches: a list's members, or the one value."""
        return listed(self.value(value, linked=linked))

    def value(self, value: Json, *, linked: bool = False) -> Json:
        try:
            return (_LINKED if linked else _STANDARD).visit(self._tree, value)
        except (exceptions.JMESPathError, TypeError, ValueError, ArithmeticError):
            return None  # such as `length(tags)` in a row without tags


def _nodes(node: Any) -> Iterator[Any]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def _prepare(node: Any) -> None:
    """Make literals exact, and find now the faults that JMESPath finds only when it runs."""
    if node["type"] == "literal" and isinstance(node["value"], float):
        node["value"] = Decimal(repr(node["value"]))
    if node["type"] == "function_expression":
        name, given = node["value"], len(node["children"])
        if name not in _ExactFunctions.FUNCTION_TABLE:
            raise exceptions.UnknownFunctionError(f"there is no function {name}()")
        signature = _ExactFunctions.FUNCTION_TABLE[name]["signature"]
        if given < len(signature) or (given > len(signature) and "variadic" not in signature[-1]):
            raise exceptions.ArityError(len(signature), given, name)
