"""The type `money`: the exact amount of a price."""

import re
from decimal import Decimal

from pipeline.model.record import Record
from pipeline.parse.values.currencies import Mention, find_currencies
from pipeline.parse.values.locales import conventions
from pipeline.parse.values.numerals import (
    NUMERAL,
    RAISED_DIGITS,
    canonical,
    check_unscaled,
    is_minus,
    normalise,
    read_numeral,
)
from pipeline.parse.values.price_labels import is_former_label, is_regular_label
from pipeline.parse.values.refusal import USE_RE, refusal
from pipeline.parse.values.symbols import FINELY_QUOTED, THOUSANDTHS

_PLAIN = re.compile(r"[$£€]? ?((?:[0-9]{1,15}|[1-9][0-9]{0,2},[0-9]{3})\.[0-9]{2})")
_PLAIN_COMMA = re.compile(r"([0-9]{1,15}|[1-9][0-9]{0,2}\.[0-9]{3}),([0-9]{2})(?: ?€)?")
_FREE = re.compile(
    r"\W*(?:free|gratis|grátis|gratuit[eo]?|kostenlos|zdarma|бесплатно|無料|免费|무료)\W*", re.I
)
# Cents that the markup set apart: "119. 95", "35€ 99", "12 ,50", "12⁹⁹".
_LOOSE_CENTS = re.compile(r"(?<=\d)(?: ?([.,]) | ([.,]))(?=\d\d(?![\d%]|[.,]\d))")
_EURO_CENTS = re.compile(r"^([^\d€]*\d[\d .]*?) ?€ ?(\d\d)(?![\d.,]| ?[€%])")
_RAISED_CENTS = re.compile(r"(?<=\d)([.,]?) ?([⁰¹²³⁴-⁹]{2})")
_RAISED = str.maketrans(RAISED_DIGITS, "0123456789")
_NO_CENTS = re.compile(r"[.,:] ?[-–=]{1,2}(?!\d)")
_PERCENT = re.compile(r" ?(?:[-–] ?[\d.,]+ ?)?(?:%|‰|percent|per cent)", re.I)
_RANGE = re.compile(r" ?(?:[-–~]|to|bis|à|a|до) ?")
_PENCE = re.compile(r"\d\d?[pc]")
_LARGE = re.compile(r" [MB]$|[eE][-+]?\d")
# Cents that have lost their mark, or else a second number: "19 99 €".
_SPLIT = re.compile(r"\D{0,4}\d+ \d\d\D{0,4}")
_GAPS = frozenset({"", ".", ":", "-", "–", "+"})


class Amount(Record, frozen=True):
    """A numeral with the currency beside it, and the text around the two."""

    numeral: str
    currency: Mention | None
    leads: bool  # the currency comes first
    minus: bool  # a sign stands between the currency and the digits
    before: str
    after: str
    unit: str  # what directly follows the digits
    text: str  # the numeral with its sign and currency, for `read_money`


def read_money(text: str, locale: str | None = None, machine: bool = False) -> Decimal:
    """The first amount in the text that has a currency beside it, or else the first of all."""
    mark = conventions(locale).decimal if locale and not machine else None
    if mark != "," and (plain := _PLAIN.fullmatch(text)):
        return Decimal(plain[1].replace(",", ""))
    if mark != "." and (plain := _PLAIN_COMMA.fullmatch(text)):
        return Decimal(f"{plain[1].replace('.', '')}.{plain[2]}")
    clean = _join_cents(normalise(text), mark)
    if _FREE.fullmatch(clean):
        return Decimal("0.00")
    amount = _choose(text, _amounts(clean))
    check_unscaled(text, amount.unit)
    if _SPLIT.fullmatch(clean) or _LARGE.match(amount.unit):
        raise refusal(text, f"is not one amount: {USE_RE}")
    number = read_numeral(amount.numeral, text, locale, machine, _groups(amount))
    if amount.unit.lstrip().startswith("¢") or _PENCE.fullmatch(clean):
        number = Decimal(f"{number:f}e-2")
    return as_money(number.copy_negate() if _is_negative(amount) else number)


def find_amounts(text: str) -> list[Amount]:
    """Every number in the text but percentages, each with the currency beside it, if any."""
    return _amounts(_join_cents(normalise(text), None))


def as_money(number: Decimal) -> Decimal:
    return canonical(number, 2)


def _join_cents(text: str, mark: str | None) -> str:
    text = _LOOSE_CENTS.sub(r"\1\2", text)
    if text.isascii():
        return text
    text = _RAISED_CENTS.sub(lambda m: (m[1] or mark or "٫") + m[2].translate(_RAISED), text)
    return _EURO_CENTS.sub(r"\1٫\2 €", text)


def _amounts(text: str) -> list[Amount]:
    mentions = list(find_currencies(text))
    found = []
    for match in NUMERAL.finditer(text):
        start, end = match.span()
        unit = text[end:]
        if _PERCENT.match(unit) or text[start - 1 : start] == "%":
            continue
        if dash := _NO_CENTS.match(unit):
            end += dash.end()
        currency = _beside(text, start, end, mentions)
        leads, minus = False, False
        if currency:
            mentions.remove(currency)
            leads = currency.end <= start
            minus = text[currency.end : start].strip() in ("-", "–")
            start, end = min(start, currency.start), max(end, currency.end)
        before, after = text[:start], text[end:]
        written = ("-" if before.endswith("-") and is_minus(before) else "") + text[start:end]
        found.append(Amount(match[0], currency, leads, minus, before, after, unit, written))
    return found


def _beside(text: str, start: int, end: int, mentions: list[Mention]) -> Mention | None:
    for mention in mentions:
        if mention.end <= start:
            if start - mention.end <= 3 and text[mention.end : start].strip(" (") in _GAPS:
                return mention
        elif mention.start >= end:
            follows = text[end : mention.start]
            opens_next = follows == " " and text[mention.end : mention.end + 1].isdigit()
            return mention if follows in ("", " ") and not opens_next else None
    return None


def _choose(text: str, amounts: list[Amount]) -> Amount:
    if not amounts:
        raise refusal(text, "holds no amount: list it under `null_if`, or translate it with `map`")
    current = [amount for amount in amounts if not _is_superseded(amount)] or amounts
    for amount, following in zip(current, [*current[1:], None], strict=True):
        if amount.currency or (following and _opens_range(amount, following)):
            return amount
    first = current[0]
    # A whole number with no currency, before another number, is as likely a quantity as a price.
    if first.numeral.isdigit() and re.search(r"\d", first.after) and len(current) > 1:
        raise refusal(text, f"is not one amount: {USE_RE}")
    return first


def _is_superseded(amount: Amount) -> bool:
    label = amount.before
    return is_former_label(label) or is_regular_label(label) or label.lower().endswith("save ")


def _opens_range(low: Amount, high: Amount) -> bool:
    """Whether the two share the sign that follows them, as in "26 to 50 €"."""
    between = low.after[: len(high.before) - len(low.before) - len(low.numeral)]
    return bool(high.currency and not high.leads and _RANGE.fullmatch(between))


def _groups(amount: Amount) -> bool | None:
    """Whether a lone mark before three digits groups thousands. None if the text does not say."""
    if _NO_CENTS.match(amount.unit):
        return True
    if amount.currency is None:
        return None
    code, mark = amount.currency.codes[0], amount.numeral[-4:-3]
    if code in THOUSANDTHS:
        return False if mark == "." else None
    if code == "EUR" and amount.leads:  # "€1,299" is English, and "€ 1.299" is Dutch
        return True
    return None if FINELY_QUOTED.get(code) == mark else True


def _is_negative(amount: Amount) -> bool:
    before, after = amount.before.strip(), amount.after.strip()
    bracketed = before == "(" and after.startswith(")") and not re.search(r"\d", after)
    bracketed |= not before and after == ")"
    trailing = amount.after == "-" and not amount.numeral.isdigit()
    return amount.minus or is_minus(amount.before) or bracketed or trailing
