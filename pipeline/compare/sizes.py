"""An offer's size: read from its name and its size field, compared, and shown."""

from decimal import Context, Decimal
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from pipeline.model.errors import BadValueError
from pipeline.parse.values import find_quantities
from pipeline.parse.values.text import normalise

SAME_WITHIN = Decimal("0.011")  # `0.33 l` is `333 ml`
CONVERTED_WITHIN = Decimal("0.06")  # labels round ounces freely: `0.5 oz (15 g)`
CLOSE_WITHIN = Decimal("0.05")  # a pack shrinks from 131 g to 128 g, but 70 cl is not 75 cl
ROUNDED_BELOW = Decimal(100)  # a field in kilograms to two decimals says little of so few grams
_METRIC = {"mg", "g", "kg", "ml", "cl", "dl", "l", "mm", "cm", "m", "pieces"}
# The small unit, and the large one of a thousand times as much, that prices are given in.
_UNITS = {"volume": ("ml", "l"), "mass": ("g", "kg"), "length": ("mm", "m")}


class Size(NamedTuple):
    items: int
    each: Decimal  # millilitres, grams, millimetres or pieces
    dimension: str
    metric: bool = True

    @property
    def total(self) -> Decimal:
        return self.items * self.each

    @property
    def kind(self) -> str:
        """Shops write `200 g` and `200 ml` for one tube, so mass and volume are compared."""
        return "content" if self.dimension in ("mass", "volume") else self.dimension

    @property
    def in_units(self) -> tuple[Decimal, str]:
        """The whole pack in litres, kilograms, metres or pieces."""
        if self.dimension == "count":
            return self.total, "piece"
        return self.total / 1000, _UNITS[self.dimension][1]

    def __str__(self) -> str:
        if self.dimension == "count":
            return f"{_plain(self.total)} pcs"
        small, large = _UNITS[self.dimension]
        each = self.each if self.metric else Context(prec=3).plus(self.each)
        text = f"{_plain(each / 1000)} {large}" if each >= 1000 else f"{_plain(each)} {small}"
        return f"{self.items} x {text}" if self.items > 1 else text


class Sizes(NamedTuple):
    named: tuple[Size, ...]
    stated: tuple[Size, ...]  # by the size field, which shops round or fill with a drained weight

    def of_kind(self, kind: str) -> tuple[list[Size], list[Size]]:
        return (
            [size for size in self.named if size.kind == kind],
            [size for size in self.stated if size.kind == kind],
        )

    @property
    def main(self) -> Size | None:
        """The size to show and to price by."""
        for kind in ("content", "count", "length"):
            named, stated = self.of_kind(kind)
            if len(named) > 1 and stated:  # `20 g protein bar, 60 g`
                return min(named, key=lambda size: abs(size.total - stated[0].total))
            if named or stated:
                return max(named or stated, key=lambda size: (size.items, size.metric, size.each))
        return None


class Fit(IntEnum):
    """How two offers' sizes compare, from best to worst."""

    UNKNOWN = 0
    SAME = 1
    CLOSE = 2  # a few percent apart, or the same in all but packed otherwise
    DIFFERENT = 3


def cut_sizes(text: str, locale: str | None) -> tuple[tuple[Size, ...], str]:
    """The sizes in a text, and the text without them."""
    rest = normalise(text)
    try:
        found = find_quantities(rest, locale)
    except BadValueError:
        return (), rest
    for start, end in sorted((quantity.span for quantity in found), reverse=True):
        rest = f"{rest[:start]} {rest[end:]}"
    return tuple(Size(q.count, q.size, q.dimension, q.unit in _METRIC) for q in found), rest


def combine(named: tuple[Size, ...], stated: tuple[Size, ...]) -> Sizes:
    """A name's sizes and a size field's, where `1 pc` says nothing."""
    stated = tuple(size for size in stated if size.dimension != "count" or size.total > 1)
    if len(stated) == 1:
        alone = [size for size in named if size.kind == stated[0].kind]
        if len(alone) == 1:
            named = tuple(_packed(s, stated[0]) if s is alone[0] else s for s in named)
    return Sizes(named, stated)


def _packed(named: Size, whole: Size) -> Size:
    """The name may give one can of a pack whose whole is in the field, or the whole of `4 pack`."""
    times = whole.total / named.each
    if named.items > 1 and whole.items == 1 and abs(times - 1) <= SAME_WITHIN:
        return named._replace(each=Context(prec=6).divide(named.each, named.items))
    if whole.items > 1 and times == 1 and named.items == 1:
        return whole
    slipped = times.normalize().as_tuple().digits == (1,)  # `0,75 l` for 75 ml is no ten-pack
    exact = whole.items > 1 or (whole.total >= ROUNDED_BELOW and not slipped)
    if named.items == 1 and exact and times == int(times):
        return named._replace(items=int(times))
    return named


def fit(one: Sizes, other: Sizes) -> Fit:
    """The worst fit among the kinds of size that both offers give."""
    worst = Fit.UNKNOWN
    for kind in {size.kind for size in one.named + one.stated}:
        (ours, our_field), (theirs, their_field) = one.of_kind(kind), other.of_kind(kind)
        found = _best(ours or our_field, theirs or their_field)
        if found is Fit.DIFFERENT:  # one name may give the drained weight, and the other the net
            crossed = _best(ours or our_field, their_field), _best(our_field, theirs)
            found = Fit.CLOSE if Fit.SAME in crossed else found
        elif ours and theirs and _contradicts(ours, our_field) != _contradicts(theirs, their_field):
            found = Fit.CLOSE
        worst = max(worst, found)
    return worst


def _contradicts(named: list[Size], stated: list[Size]) -> bool:
    """Whether the field holds so much more than the name that it may be a pack of them."""
    most = max(size.total for size in named)
    return any(size.total >= max(2 * most, ROUNDED_BELOW) for size in stated)


def _best(ours: list[Size], theirs: list[Size]) -> Fit:
    return min((_fit(a, b) for a in _packs(ours) for b in _packs(theirs)), default=Fit.UNKNOWN)


def _packs(sizes: list[Size]) -> list[Size]:
    """`6 x 330 ml` speaks for an offer that also says `330 ml`."""
    return [size for size in sizes if size.items > 1] or sizes


@lru_cache(maxsize=2**16)
def _fit(one: Size, other: Size) -> Fit:
    gap = abs(one.total - other.total) / max(one.total, other.total)
    if one.dimension == "count":
        return Fit.DIFFERENT if gap else Fit.SAME
    same = gap <= (SAME_WITHIN if one.metric and other.metric else CONVERTED_WITHIN)
    if one.items == other.items and same:
        return Fit.SAME
    repacked = one.items != other.items and min(one.items, other.items) > 1
    return Fit.CLOSE if (same or gap <= CLOSE_WITHIN) and not repacked else Fit.DIFFERENT


def _plain(number: Decimal) -> str:
    return f"{number.normalize():f}"
