"""The types `integer` and `number`."""

import re
from decimal import Decimal

from pipeline.parse.values.numerals import (
    MAX_DIGITS,
    NUMERAL,
    canonical,
    check_ending,
    is_minus,
    read_numeral,
)
from pipeline.parse.values.scales import read_scale, scale_in, scaled
from pipeline.parse.values.text import USE_RE, normalise, refusal

_PLAIN = re.compile(r"[0-9]{1,15}\.[0-9]?[1-9]")
_EXPONENT = re.compile(r"[eE]([-+]?\d{1,3})")
_SYMBOL = re.compile(r"[$€£¥₹] ?$")


def read_number(text: str, locale: str | None = None, machine: bool = False) -> int | Decimal:
    """The one number in the text: an int where it is whole."""
    if text.isdecimal() and len(text) <= MAX_DIGITS:
        return int(text)
    if (machine or not locale) and _PLAIN.fullmatch(text):
        return Decimal(text)
    return as_number(_only_number(text, locale, machine, whole=False))


def read_integer(text: str, locale: str | None = None, machine: bool = False) -> int:
    """The one number in the text, which must be whole."""
    if text.isdecimal() and len(text) <= MAX_DIGITS:
        return int(text)
    return as_integer(_only_number(text, locale, machine, whole=True))


def as_number(number: Decimal) -> int | Decimal:
    number = canonical(number, 0)
    return int(number) if number == int(number) else number


def as_integer(number: Decimal) -> int:
    value = as_number(number)
    if not isinstance(value, int):
        raise refusal(str(value), "is not a whole number: use `as: number`")
    return value


def _only_number(text: str, locale: str | None, machine: bool, whole: bool) -> Decimal:
    clean = normalise(text)
    match = NUMERAL.search(clean)
    if not match:
        raise refusal(text, "holds no number: list it under `null_if`, or translate it with `map`")
    before, signed = _SYMBOL.subn("", clean[: match.start()])
    after = clean[match.end() :]
    if exponent := _EXPONENT.match(after):
        after = after[exponent.end() :]
    if NUMERAL.search(after):
        raise refusal(text, f"holds more than one number: {USE_RE}")
    check_ending(text, after)
    power = read_scale(text, after, locale, currency="XXX" if signed else None)
    after = after[len(scale_in(after, locale)) :] if power else after
    # Only one reading of `1,234` is a count, and only one of `1.234e5` is scientific notation.
    groups = False if exponent else True if whole and not (machine or power) else None
    number = read_numeral(match[0], text, locale, machine, groups)
    number = scaled(number, power + int(exponent[1] if exponent else 0))
    # Around a count, as in "Reviews (12)", brackets are only brackets.
    bracketed = not whole and before.strip() == "(" and after.strip() in (")", "%)")
    trailing = after == "-"
    return number.copy_negate() if is_minus(before) or bracketed or trailing else number
