"""The type `quantity`: the size in a product's name, such as `70cl` or `6 x 330 ml`."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from math import prod
from typing import Literal

from msgspec.structs import replace

from pipeline.model.record import Record
from pipeline.parse.values.locales import conventions
from pipeline.parse.values.numbers import as_number
from pipeline.parse.values.numerals import read_numeral
from pipeline.parse.values.text import USE_RE, normalise, refusal

Dimension = Literal["mass", "volume", "length", "count"]

# A label that gives a size twice rounds one of them: `1 fl oz (30 ml)`, `0.5 oz (15 g)`.
RESTATED_WITHIN = Decimal("0.06")
# Ounces in kilograms never come out even. A millionth is finer than any label.
PLACES = 6


class Quantity(Record, frozen=True):
    """`count` items, each of `size` grams, millilitres, millimetres or pieces."""

    count: int
    size: Decimal
    unit: str  # as the text gave it: a name in UNITS
    span: tuple[int, int]

    @property
    def dimension(self) -> Dimension:
        return UNITS[self.unit].dimension

    @property
    def total(self) -> Decimal:
        return self.count * self.size


class Unit(Record, frozen=True):
    dimension: Dimension
    factor: str  # in grams, millilitres, millimetres or pieces
    spellings: str
    imperial: str | None = None  # the factor in Britain, where it differs

    def size(self, locale: str | None) -> Decimal:
        british = locale and locale.endswith(("GB", "IE"))
        return Decimal(self.imperial if self.imperial and british else self.factor)


_GRAM, _LITRE, _METRE = r"gram\w{0,3}", r"lit[ea]?r\w{0,2}", r"met[ea]?r\w{0,2}"
UNITS = {
    "mg": Unit("mass", "0.001", rf"mg|milli{_GRAM}|мг"),
    "g": Unit("mass", "1", rf"gr?|gms?|{_GRAM}|гр?|克"),
    "kg": Unit("mass", "1000", rf"kgs?|kilos?|kilo{_GRAM}|кг|千克|公斤"),
    "oz": Unit("mass", "28.349523125", r"oz|ounces?"),
    "lb": Unit("mass", "453.59237", r"lbs?|pounds?"),
    "ml": Unit("volume", "1", rf"ml|mill?i{_LITRE}|мл|毫升"),
    "cl": Unit("volume", "10", rf"cl|centi{_LITRE}"),
    "dl": Unit("volume", "100", rf"dc?l|deci{_LITRE}"),
    "l": Unit("volume", "1000", rf"l|ltr?|ℓ|{_LITRE}|л|升"),
    "fl oz": Unit("volume", "29.5735295625", r"fl(?:uid)?\.? ?(?:oz|ounces?)", "28.4130625"),
    "pint": Unit("volume", "473.176473", r"pints?", "568.26125"),
    "quart": Unit("volume", "946.352946", r"qt|quarts?", "1136.5225"),
    "gal": Unit("volume", "3785.411784", r"gal|gallons?", "4546.09"),
    "mm": Unit("length", "1", r"mm|мм"),
    "cm": Unit("length", "10", r"cm|см"),
    "m": Unit("length", "1000", rf"m|{_METRE}|м"),
    "inch": Unit("length", "25.4", r"inch(?:es)?"),
    "ft": Unit("length", "304.8", r"ft|feet|foot"),
    "pieces": Unit("count", "1", r"pcs?|pieces?|ct|count|stk|stück|ks|szt|kom(?:ada)?|шт"),
}

_TIMES = r" ?[x×*] ?"
# A space groups thousands only where the digits cannot be two numbers, as in `No 5 100 ml`.
_GROUPED = r"^\d{1,3} \d{3}|\d{1,3} 0[05]0"
_FRACTION = r"(?:\d )?[13]/[248]|(?:\d ?)?[¼½¾]"
_NUMBER = rf"{_GROUPED}|{_FRACTION}|\d+(?:[.,]\d+)*|(?<![^ (])\.\d+"
_SPELLINGS = "|".join(f"(?P<u{n}>{unit.spellings})" for n, unit in enumerate(UNITS.values()))
_SIZE = re.compile(
    rf"(?<!\d)(?P<packs>(?:[1-9]\d{{0,3}}{_TIMES}){{0,2}})(?P<number>{_NUMBER})[ -]?"
    rf"(?:{_SPELLINGS})(?:\.?{_TIMES}(?P<times>[1-9]\d{{0,3}})(?![.,]?\d)|(?![^\W_]|['&]))",
    re.IGNORECASE,
)
_PACK = re.compile(
    r"\b(?:pack|case) of ([1-9]\d{0,3})\b|(?<![\d.,])([1-9]\d{0,3})(?:er)?[ -]?(?:pack|pk)\b",
    re.IGNORECASE,
)
# What stands before the end of a range, one of two figures, or the measure of a unit price.
_BEFORE = re.compile(
    r"(?:\d[-–+/]|\d [–+] |\bper |(?:[$€£] ?[\d.,]+|\d ?[$€£]) ?/ ?)$", re.IGNORECASE
)
# What follows a lower limit, as in `9 kg+`, or a strength, as in `10 mg/g`.
_AFTER = re.compile(r"\+(?![^ ,)])|/(?:g|ml|l|m[2²])\b", re.IGNORECASE)
_LOOK_BACK = 16


def find_quantities(text: str, locale: str | None = None) -> list[Quantity]:
    """Every size in the text, in the order written. Raises BadValueError if one has two readings.

    Spans count in `normalise(text)`.
    """
    clean = normalise(text)
    found: list[Quantity] = []
    for quantity in _sizes(clean, locale):
        if found and _adds_to(found[-1], quantity, clean):
            quantity = _sum(found.pop(), quantity)
        found.append(quantity)
    pack = _PACK.search(clean)
    if not pack or any(quantity.count > 1 for quantity in found):
        return found
    count = int(pack[1] or pack[2])
    found = [replace(quantity, count=count) for quantity in found]
    if not any(quantity.dimension == "count" for quantity in found):
        found.append(Quantity(1, Decimal(count), "pieces", pack.span()))
    return found


def read_quantity(text: str, unit: str, locale: str | None = None) -> int | Decimal:
    """The size of the whole pack, in one of UNITS."""
    wanted = UNITS[unit]
    sizes = [size for size in find_quantities(text, locale) if size.dimension == wanted.dimension]
    if not sizes:
        reason = f"holds no {wanted.dimension} to give in {unit}"
        raise refusal(text, f"{reason}: set `optional: true` if some rows have none")
    # A multipack may also give its total or one item's size, as in `20 x 2 g, 40 g`.
    best = max(sizes, key=lambda size: (size.count, size.unit == unit))
    if not all(_close(size.total, best.total) or _close(size.total, best.size) for size in sizes):
        raise refusal(text, f"holds more than one {wanted.dimension}: {USE_RE}")
    return as_number(Decimal(f"{best.total / wanted.size(locale):.{PLACES}f}"))


def _close(one: Decimal, other: Decimal) -> bool:
    return abs(one - other) <= RESTATED_WITHIN * max(one, other)


def _sizes(clean: str, locale: str | None) -> Iterator[Quantity]:
    for match in _SIZE.finditer(clean):
        start, end = match.span()
        if _BEFORE.search(clean, max(0, start - _LOOK_BACK), start) or _AFTER.match(clean, end):
            continue
        name = next(name for n, name in enumerate(UNITS) if match[f"u{n}"])
        unit = UNITS[name]
        count = prod(map(int, re.findall(r"\d+", match["packs"])), start=int(match["times"] or 1))
        if unit.dimension == "length" and count > 1:  # `33 x 33 cm` gives two sides
            continue
        if size := _number(match["number"], unit, clean, locale) * unit.size(locale):
            yield Quantity(count, size, name, (start, end))


def _adds_to(first: Quantity, second: Quantity, clean: str) -> bool:
    """`500 ml + 100 ml`, and `1 lb 4 oz` but not `1 lb 16 oz`, which says one thing twice."""
    between = clean[first.span[1] : second.span[0]].strip()
    if between == "+":
        return first.dimension == second.dimension
    parts = (first.unit, second.unit) in (("lb", "oz"), ("ft", "inch"))
    return parts and not between and second.total < UNITS[first.unit].size(None)


def _sum(first: Quantity, second: Quantity) -> Quantity:
    span = (first.span[0], second.span[1])
    if first.size == second.size:
        return Quantity(first.count + second.count, first.size, first.unit, span)
    return Quantity(1, first.total + second.total, first.unit, span)


def _number(numeral: str, unit: Unit, text: str, locale: str | None) -> Decimal:
    """Names use either decimal mark in any country, so a locale cannot make `1.408 l` a tank."""
    if numeral[-1] in "¼½¾":
        return int(numeral[:-1] or 0) + Decimal(unicodedata.numeric(numeral[-1]))
    if "/" in numeral:
        return int(numeral[:-3] or 0) + Decimal(numeral[-3]) / Decimal(numeral[-1])
    groups = True if Decimal(unit.factor) <= 1 else None  # no label has thousandths of a gram
    if locale and numeral[-4:-3] == conventions(locale).decimal:
        groups = False
    return read_numeral(numeral, text, None, False, groups)
