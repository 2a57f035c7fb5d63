"""What an expression can compute with. A new function is a line in FUNCTIONS."""

import ast
import operator
from collections.abc import Callable
from datetime import date, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from typing import Any

from pipeline.model.record import Record
from pipeline.model.row import Value, as_text

MAX_TEXT_CHARS = 100_000
# More digits than a value may have, so that sums and products are exact. Emax bounds a power.
ARITHMETIC = Context(prec=50, Emax=100, Emin=-100, rounding=ROUND_HALF_UP)
# A quotient that does not come out even keeps fewer digits than a spreadsheet's double does.
ROUNDED_DIGITS = 12
MAX_EXACT_DIGITS = 40


class Function(Record, frozen=True):
    """Its signature is in kinds: number, text, date, boolean, list or any."""

    call: Callable[..., Value]
    takes: str  # the last may end in `?` (optional) or `*` (any number of them)
    gives: str  # a value type; `same` is that of the arguments
    takes_null: bool = False


def shortened(number: Decimal, places: int | None = None) -> Decimal:
    """The number as it is if it came out even, and otherwise rounded to `places` or by digits."""
    leading, digits = number.adjusted(), len(ARITHMETIC.normalize(number).as_tuple().digits)
    if digits <= MAX_EXACT_DIGITS or abs(leading) > MAX_EXACT_DIGITS:  # too long to be a value
        return number
    # Cents would make nothing of a price per gram, so two digits always remain.
    kept = max(ROUNDED_DIGITS - 1 - leading, 0) if places is None else max(places, 1 - leading)
    return ARITHMETIC.normalize(_round(number, kept))


def text_of(value: Value) -> str:
    return f"{shortened(value):f}" if isinstance(value, Decimal) else as_text(value)


def _round(number: Decimal, places: Decimal | int = 0, rounding: str = ROUND_HALF_UP) -> Decimal:
    return Decimal(number).quantize(ARITHMETIC.scaleb(1, -int(places)), rounding, ARITHMETIC)


def _floor_divide(one: Decimal, other: Decimal) -> Decimal:
    return _round(ARITHMETIC.divide(one, other), 0, ROUND_FLOOR)


def _remainder(one: Decimal, other: Decimal) -> Decimal:
    return ARITHMETIC.subtract(one, ARITHMETIC.multiply(other, _floor_divide(one, other)))


def _check_size(characters: int) -> None:
    if characters > MAX_TEXT_CHARS:
        raise ValueError(f"its text would be over {MAX_TEXT_CHARS:,} characters")


def _add(one: Value, other: Value) -> Value:
    if isinstance(one, str):
        _check_size(len(one) + len(other))
        return one + other
    return ARITHMETIC.add(one, other)


def _replace(text: str, old: str, new: str) -> str:
    _check_size(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _join(values: list[Value], separator: str = ", ") -> str:
    texts = list(map(text_of, values))
    _check_size(sum(map(len, texts)) + len(texts) * len(separator))
    return separator.join(texts)


def _part(text: str, separator: str, number: Decimal) -> str | None:
    parts, place = text.split(separator), int(number)
    return parts[place - (place > 0)].strip() if 0 < abs(place) <= len(parts) else None


def flattened(values: tuple[Value, ...]) -> list[Value]:
    return [each for value in values for each in (value if isinstance(value, list) else [value])]


def _sum(*values: Value) -> Decimal:
    total = Decimal(0)
    for number in flattened(values):
        total = ARITHMETIC.add(total, number)
    return total


def _day(text: str) -> date:
    return date.fromisoformat(text[:10])


FUNCTIONS = {
    "coalesce": Function(
        lambda *values: next((value for value in values if value is not None), None),
        "any any*",
        "same",
        takes_null=True,
    ),
    "round": Function(_round, "number number?", "number"),
    "floor": Function(lambda number: _round(number, 0, ROUND_FLOOR), "number", "integer"),
    "ceil": Function(lambda number: _round(number, 0, ROUND_CEILING), "number", "integer"),
    "abs": Function(ARITHMETIC.abs, "number", "same"),
    "min": Function(lambda *values: min(flattened(values), default=None), "any any*", "same"),
    "max": Function(lambda *values: max(flattened(values), default=None), "any any*", "same"),
    "sum": Function(_sum, "any any*", "number"),
    "len": Function(len, "any", "integer"),
    "text": Function(text_of, "any", "text"),
    "lower": Function(str.lower, "text", "text"),
    "upper": Function(str.upper, "text", "text"),
    "trim": Function(str.strip, "text", "text"),
    "replace": Function(_replace, "text text text", "text"),
    "part": Function(_part, "text text number", "text"),
    "startswith": Function(str.startswith, "text text", "boolean"),
    "endswith": Function(str.endswith, "text text", "boolean"),
    "join": Function(_join, "list text?", "text"),
    "year": Function(lambda text: _day(text).year, "date", "integer"),
    "month": Function(lambda text: _day(text).month, "date", "integer"),
    "day": Function(lambda text: _day(text).day, "date", "integer"),
    "days_between": Function(lambda a, b: (_day(b) - _day(a)).days, "date date", "integer"),
    "add_days": Function(
        lambda text, days: (_day(text) + timedelta(int(days))).isoformat(), "date number", "date"
    ),
}

OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _add,
    ast.Sub: ARITHMETIC.subtract,
    ast.Mult: ARITHMETIC.multiply,
    ast.Div: ARITHMETIC.divide,
    ast.FloorDiv: _floor_divide,
    ast.Mod: _remainder,
    ast.Pow: ARITHMETIC.power,
    ast.USub: ARITHMETIC.minus,
    ast.UAdd: ARITHMETIC.plus,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}
