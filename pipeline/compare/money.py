"""Exchange rates: fixed ones, and those of another spec's table."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from pipeline.model.row import Data, as_text
from pipeline.model.spec import Compare

TOO_OLD_DAYS = 7  # a central bank's longest break, at Easter, is five days
RATE_DIGITS = 8  # significant ones: more than any source gives, so a cross rate loses nothing
_WIDE = Context(prec=200, rounding=ROUND_HALF_UP)  # a site's price may have any number of digits


class Rate(NamedTuple):
    value: Decimal  # in the comparison's currency, for one unit of the shop's
    day: date | None = None  # None if it is fixed


class Rates:
    """`table` has `rate` units of each `currency` for one of the base, as central banks give it."""

    def __init__(self, compare: Compare, currency: str | None, table: Iterable[Data], today: date):
        self._compare, self._currency, self._today = compare, currency, today
        self._latest: dict[str, Rate] = {}
        for code, rate in sorted(_quotes(table), key=lambda quote: quote[1].day or today):
            if rate.day and (rate.day - today).days <= 1:  # tomorrow has begun in the east
                self._latest[code] = rate
        self._latest[compare.base] = Rate(Decimal(1))
        self.lacking: dict[str, str] = {}  # each currency that was asked for in vain, and why

    def of(self, currency: str | None) -> Rate | None:
        if currency == self._currency:
            return Rate(Decimal(1))
        if currency is None:
            return None
        if currency in self._compare.fixed:
            return Rate(self._compare.fixed[currency])
        if self._currency is None or self._compare.rates is None:
            needs = "rates" if self._currency else "currency"
            self.lacking[currency] = f"compare.{needs} gives none"
            return None
        theirs, ours = self._quoted(currency, currency), self._quoted(self._currency, currency)
        if theirs is None or ours is None:
            return None
        value = Context(prec=RATE_DIGITS).divide(ours.value, theirs.value)
        return Rate(Decimal(f"{value.normalize():f}"), min(filter(None, (ours.day, theirs.day))))

    def _quoted(self, code: str, wanted_for: str) -> Rate | None:
        rate, source = self._latest.get(code), self._compare.rates
        if rate is None:
            self.lacking[wanted_for] = f"{source} has no rate for {code}"
        elif rate.day and (self._today - rate.day).days >= TOO_OLD_DAYS:
            self.lacking[wanted_for] = f"the last rate of {source} for {code} is of {rate.day}"
        else:
            return rate
        return None


def converted(price: Decimal, rate: Rate) -> Decimal:
    """To the cent, but a price that needs no conversion keeps its digits."""
    return rounded(_WIDE.multiply(price, rate.value), 2 if rate.value != 1 else None)


def rounded(amount: Decimal, places: int | None) -> Decimal:
    """In the form that money has in a row: two decimals at least, and no further trailing zero."""
    whole, _, fraction = f"{amount:f}".partition(".")
    if places is not None and len(fraction) > places:
        return rounded(_WIDE.quantize(amount, Decimal(1).scaleb(-places)), None)
    return Decimal(f"{whole}.{fraction.rstrip('0'):0<2}")


def _quotes(table: Iterable[Data]) -> Iterable[tuple[str, Rate]]:
    for row in table:
        with suppress(ValueError, ArithmeticError):
            value = Decimal(as_text(row.get("rate")))
            if value.is_finite() and value > 0:
                day = date.fromisoformat(as_text(row.get("date"))[:10])
                yield as_text(row.get("currency")).upper(), Rate(value, day)
