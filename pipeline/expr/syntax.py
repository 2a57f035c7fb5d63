"""From an expression's text to a checked tree. Whatever is not named here is refused.

Every mistake raises ValueError, in words for the spec's author.
"""

import ast
import warnings
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, get_args

from pipeline.expr.functions import ARITHMETIC, FUNCTIONS, OPERATORS
from pipeline.model.delivery import Kind
from pipeline.model.record import Record
from pipeline.model.spec import Column
from pipeline.model.wording import printable

MAX_CHARS = 2000
MAX_DEPTH = 50
# The names of an event's values. No field's name has a tab, so none can be taken for one.
OLD, CHANGE = "\told.", "\tchange"

_WORDS = {"null": None, "true": True, "false": False}
_KINDS = {"integer": "number", "money": "number", "datetime": "date"}
_SAID = {"number": "a number", "date": "a date", "boolean": "true or false", "list": "a list"}


class Expression(Record, frozen=True):
    text: str
    tree: ast.expr
    type: str  # a value type, `list` or `null`
    operands: tuple[str, ...]


class Namespace(Record, frozen=True):
    """The names that an expression may use."""

    names: Sequence[str]
    column: Callable[[str], Column]
    event: bool = False  # `old.FIELD` and `change` too


def scope_of(columns: Iterable[Column], *, event: bool = False) -> Namespace:
    known = {column.name: column for column in columns}
    return Namespace(list(known), known.__getitem__, event)


def parse(text: str, scope: Namespace) -> Expression:
    if len(text) > MAX_CHARS:
        raise ValueError(f"an expression has at most {MAX_CHARS:,} characters")
    text = " ".join(line.strip() for line in text.strip().split("\n"))
    try:
        with warnings.catch_warnings(action="ignore"):  # about `'\d'`, which is taken as written
            tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        place = f" at character {error.offset}" if error.offset else ""
        advice = "; to compare, write ==" if " = " in text else ""
        raise ValueError(f"this is not an expression: {error.msg}{place}{advice}") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"it is nested over {MAX_DEPTH} deep") from None
    checker = _Checker(text, scope)
    checked = checker.check(tree)
    return Expression(text, checked.node, checked.type, tuple(checker.operands))


def conditions(expression: Expression) -> list[Expression]:
    """The parts of `a and b`, each of which must hold."""
    tree = expression.tree
    parts = tree.values if isinstance(tree, ast.BoolOp) and type(tree.op) is ast.And else [tree]
    found = []
    for part in parts:
        names = {node.id for node in ast.walk(part) if isinstance(node, ast.Name)}
        operands = tuple(name for name in expression.operands if name in names)
        found.append(Expression(expression.text, part, "boolean", operands))
    return found


class _Typed(Record, frozen=True):
    node: ast.expr
    type: str
    source: str = ""
    item: str = "null"  # the type of a list's items

    @property
    def kind(self) -> str:
        kind = _KINDS.get(self.type, self.type)
        return kind if kind in (*_SAID, "null") else "text"


class _Checker:
    """Gives each node its type, makes numbers exact, and turns `old.price` into one name."""

    def __init__(self, text: str, scope: Namespace) -> None:
        self._text = text
        self._scope = scope
        self._depth = 0
        self.operands: dict[str, None] = {}

    def check(self, node: ast.expr) -> _Typed:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(f"it is nested over {MAX_DEPTH} deep")
        source = ast.get_source_segment(self._text, node) or ""
        found = self._value(node, source) or self._operation(node)
        if found is None:
            raise ValueError(f"{_shown(source)} is not part of the language")
        self._depth -= 1
        return _Typed(found.node, found.type, source, found.item)

    def _value(self, node: ast.expr, source: str) -> _Typed | None:
        match node:
            case ast.Constant(None | bool() | str() as value):
                return _constant(value)
            case ast.Constant(int() as whole):
                return _constant(Decimal(whole))
            case ast.Constant(float()):
                return _constant(Decimal(source))
            case ast.Name("change") if self._scope.event:
                self.operands[CHANGE] = None
                return _Typed(ast.Name(CHANGE), "text")
            case ast.Name(word) if word in _WORDS and word not in self._scope.names:
                return _constant(_WORDS[word])
            case ast.Name():
                return self._field("row", source)  # as written: Python folds `µ` to Greek `μ`
            case ast.Attribute(ast.Name("row" | "old" as side), name):
                return self._field(side, name)
            case ast.Subscript(ast.Name("row" | "old" as side), ast.Constant(str() as name)):
                return self._field(side, name)
            case ast.List(elements) | ast.Tuple(elements):
                items = list(map(self.check, elements))
                return _Typed(ast.List([i.node for i in items]), "list", item=_common(items))
        return None

    def _operation(self, node: ast.expr) -> _Typed | None:
        match node:
            case ast.UnaryOp(ast.Not() as op, operand):
                return _Typed(ast.UnaryOp(op, self.check(operand).node), "boolean")
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                number = _expect(self.check(operand), "number")
                return _Typed(ast.UnaryOp(op, number.node), number.type)
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                one, other = self.check(left), self.check(right)
                joins = isinstance(op, ast.Add) and {one.kind, other.kind} <= {"text", "date"}
                if not joins:
                    one, other = _expect(one, "number"), _expect(other, "number")
                return _Typed(ast.BinOp(one.node, op, other.node), "text" if joins else "number")
            case ast.BoolOp(op, values):
                parts = list(map(self.check, values))
                return _Typed(ast.BoolOp(op, [part.node for part in parts]), _common(parts))
            case ast.IfExp(test, body, orelse):
                asked, yes, no = map(self.check, (test, body, orelse))
                return _Typed(ast.IfExp(asked.node, yes.node, no.node), _common([yes, no]))
            case ast.Compare(left, ops, others):
                sides = list(map(self.check, [left, *others]))
                tests = [_test(op, *pair) for op, pair in zip(ops, pairwise(sides), strict=True)]
                compared = ast.Compare(sides[0].node, tests, [side.node for side in sides[1:]])
                return _Typed(compared, "boolean")
            case ast.Call(ast.Name(name), arguments, []):
                return _call(name, list(map(self.check, arguments)))
            case ast.Call(ast.Attribute(value, name)) if name in FUNCTIONS:
                raise ValueError(f"there are no methods; write {name}({ast.unparse(value)}, ...)")
        return None

    def _field(self, side: str, name: str) -> _Typed:
        scope = self._scope
        if side == "old" and not scope.event:
            raise ValueError("only a sink's `when` and `message` know the old values")
        if name not in scope.names:
            raise ValueError(f"{_shown(name)} is not a field; {_advice(name, scope.names)}")
        column, operand = scope.column(name), OLD + name if side == "old" else name
        self.operands[operand] = None
        return _Typed(ast.Name(operand), "list" if column.many else column.type, item=column.type)


def _constant(value: Any) -> _Typed:
    if isinstance(value, Decimal) and abs(value.adjusted()) > ARITHMETIC.Emax:
        raise ValueError(f"a number has at most {ARITHMETIC.Emax} digits")
    if isinstance(value, str):
        value.encode()  # half of a surrogate pair is no text
    kinds = {type(None): "null", bool: "boolean", str: "text", Decimal: "number"}
    return _Typed(ast.Constant(value), kinds[type(value)])


def _test(op: ast.cmpop, one: _Typed, other: _Typed) -> ast.cmpop:
    """`x == null` asks whether x is null, as `x is null` does."""
    equal, unequal = isinstance(op, ast.Eq | ast.Is), isinstance(op, ast.NotEq | ast.IsNot)
    if "null" in (one.type, other.type) and (equal or unequal):
        return ast.Is() if equal else ast.IsNot()
    if type(op) not in OPERATORS:
        raise ValueError("`is` goes with null only; write == or !=")
    if isinstance(one.node, ast.Name) and one.node.id == CHANGE:
        for word in (n.value for n in ast.walk(other.node) if isinstance(n, ast.Constant)):
            if word not in get_args(Kind):
                raise ValueError(f"change is 'added', 'changed' or 'removed', never {word!r}")
    if other.kind == "list" and isinstance(op, ast.In | ast.NotIn):
        other = _Typed(other.node, other.item, f"an item of {other.source}")
    elif isinstance(op, ast.In | ast.NotIn):
        _expect(other, "text")
    text_first = sorted((one, other), key=lambda side: side.kind != "text")
    _expect(text_first[0], text_first[1].kind)
    return op


def _call(name: str, arguments: list[_Typed]) -> _Typed:
    function = FUNCTIONS.get(name)
    if function is None:
        raise ValueError(f"{_shown(name)} is not a function; {_advice(name, list(FUNCTIONS))}")
    takes = function.takes.split()
    fewest = len(takes) - takes[-1].endswith(("?", "*"))
    if len(arguments) < fewest or (len(arguments) > len(takes) and "*" not in takes[-1]):
        raise ValueError(f"write it as {name}({', '.join(takes)})")
    for argument, kind in zip(arguments, takes, strict=False):
        _expect(argument, kind.rstrip("?*"))
    gives = function.gives
    if gives == "same":
        gives = _common([_Typed(a.node, a.item) if a.kind == "list" else a for a in arguments])
    return _Typed(ast.Call(ast.Name(name), [argument.node for argument in arguments], []), gives)


def _expect(value: _Typed, kind: str) -> _Typed:
    """Dates are ISO 8601 texts, so either may stand for the other."""
    kinds = {value.kind, kind}
    if len(kinds) == 1 or kinds & {"null", "any"} or kinds == {"text", "date"}:
        return value
    found, wanted = _SAID.get(value.kind, "text"), _SAID.get(kind, "text")
    advice = ""
    if value.kind == "text" and kind != "list":
        named = isinstance(value.node, ast.Name)
        advice = "; give that field its type with `as`" if named else "; to join texts, use text()"
    raise ValueError(f"{_shown(value.source)} is {found}, where {wanted} is needed{advice}")


def _common(values: Sequence[_Typed]) -> str:
    """The type that holds any of them."""
    known = [value for value in values if value.type != "null"]
    types = {value.type for value in known}
    if len(types) <= 1:
        return types.pop() if types else "null"
    if all(value.kind == "number" for value in known):
        return "money" if "money" in types else "number"
    return "text"


def _advice(word: str, choices: Sequence[str]) -> str:
    if near := get_close_matches(word, choices, n=1):
        written = near[0] if near[0].isidentifier() else f"row[{near[0]!r}]"
        return f"did you mean {_shown(written)}?"
    return f"use one of {printable(', '.join(choices), 300)}, or put a text in quotes"


def _shown(text: str) -> str:
    return f"`{printable(text, 80)}`"
