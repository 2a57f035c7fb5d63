"""What Nuxt puts in a page: a table of values since version 3, and a function's call before."""

import re
from collections.abc import Iterator
from decimal import Decimal

from pipeline.model.errors import PageError
from pipeline.parse.structured.json import Json, embedded_json, parse_json
from pipeline.parse.structured.references import resolved

_CALL = re.compile(r"\s*\(?function\s*\(([\w$,\s]*)\)\s*\{")
_TOKEN = re.compile(
    r'\s*("(?:[^"\\]|\\.)*+"|-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|void 0|(?:new )?-?[\w$]+|\S)',
    re.S,
)
_WORDS = {"true": True, "false": False}


def table_data(table: Json) -> Json:
    """The format of the devalue library: each member of a container is an index into the table."""
    if not isinstance(table, list):
        return table

    def follow(index: Json) -> Json:
        for _ in table:  # from wrapper to wrapper, such as ["Reactive", 5]
            entry = _entry(index, table)
            if not (isinstance(entry, list) and entry and isinstance(entry[0], str)):
                return entry
            kind, *members = entry
            if kind in ("Set", "Map", "null"):
                table[index] = _container(kind, members, table)
                return table[index]
            index = next(iter(members), None)
            if kind.startswith("Empty"):  # its value is false, and is written as JSON
                return {"0": 0, "false": False}.get(str(_entry(index, table)))
            if type(index) is not int or kind == "Object":  # a Date, a BigInt or a URL
                return index
        return None

    return resolved(0, follow)


def _container(kind: str, members: list[Json], table: list[Json]) -> Json:
    if kind == "Set":
        return [member for member in members if type(member) is int]
    names = [_entry(name, table) if kind == "Map" else name for name in members[::2]]
    return dict(zip(map(str, names), members[1::2], strict=False))


def _entry(index: Json, table: list[Json]) -> Json:
    return table[index] if type(index) is int and 0 <= index < len(table) else None


def script_data(code: str) -> Json:
    """What follows `__NUXT__=`: an object, or `(function(a){return {price:a}}(5))`.

    The values that recur are the arguments of that call. Nothing is run. Raises PageError.
    """
    call = _CALL.match(code)
    if not call:
        return next(iter(embedded_json(code)), None)
    try:
        return _Call(re.findall(r"[\w$]+", call[1]), code[call.end() :]).result()
    except (LookupError, TypeError, ValueError, StopIteration, RecursionError, ArithmeticError):
        raise PageError("its Nuxt data cannot be read: it is cut off, or is other code") from None


class _Variable(str):
    pass


class _Call:
    def __init__(self, parameters: list[str], code: str) -> None:
        self._parameters = dict.fromkeys(parameters)
        self._tokens: Iterator[str] = (token[1] for token in _TOKEN.finditer(code))
        self._token = next(self._tokens)

    def result(self) -> Json:
        assignments = []  # such as `a.price=b;`, which fill the objects that recur
        while (name := self._take()) != "return":
            if self._take() == ".":
                member = self._take()
            else:
                (member,) = self._members("]")
            self._take("=")
            assignments.append((name, member, self._value()))
            self._take(";")
        returned = self._value()
        while self._take() != "(":
            pass
        arguments = dict(zip(self._parameters, self._members(")"), strict=False))
        for name, member, value in assignments:
            holder = arguments[name]
            if isinstance(holder, list):
                holder.append(value)  # they come in order
            else:
                holder[str(member)] = value
        return resolved(returned, lambda v: arguments.get(v) if type(v) is _Variable else v)

    def _take(self, expected: str | None = None) -> str:
        token, self._token = self._token, next(self._tokens, "")
        if not token or token != (expected or token):
            raise ValueError(token)
        return token

    def _value(self) -> Json:
        token = self._take()
        if token == "[":
            return self._members("]")
        if token == "{":
            return self._object()
        if token[0] == '"':
            return parse_json(token)
        if re.match(r"-?[\d.]", token):
            return int(token) if token.lstrip("-").isdecimal() else Decimal(token)
        if token == "Object" and self._token == ".":
            token += self._take() + self._take()
        if self._token == "(":
            self._take()
            return _made(token, self._members(")"))
        return _Variable(token) if token in self._parameters else _WORDS.get(token)

    def _members(self, closing: str) -> list[Json]:
        members = []
        while self._token != closing:
            members.append(None if self._token == "," else self._value())
            if self._token != closing:
                self._take(",")
        self._take()
        return members

    def _object(self) -> dict[str, Json]:
        members = {}
        while self._token != "}":
            name = self._take()
            self._take(":")
            members[parse_json(name) if name[0] == '"' else name] = self._value()
            if self._token != "}":
                self._take(",")
        self._take()
        return members


def _made(function: str, arguments: list[Json]) -> Json:
    """What `Array(3)`, `Object.create(null)`, `new Set([...])` or `new Date(...)` stands for."""
    if function == "new Map":
        return {str(name): value for name, value in arguments[0]}
    if function in ("Array", "Object.create"):
        return [] if function == "Array" else {}
    return arguments[-1] if arguments else None
