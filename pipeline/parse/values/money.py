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
    check_ending,
    is_minus,
    read_numeral,
)
from pipeline.parse.values.price_labels import is_former_label, is_regular_label, is_saving
from pipeline.parse.values.scales import read_scale, scale_in, scaled
from pipeline.parse.values.symbols import FINELY_QUOTED, THOUSANDTHS
from pipeline.parse.values.text import SET_LOCALE, USE_RE, normalise, refusal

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
_OF = re.compile(r" (?:de|di|d')(?= |(?<='))")
_SIGN_CHARS = 20  # the longest name of a currency, with room to see where it ends
_FRACTION = re.compile(r"[.,٫](?=\d\d?$)")
_AFTER_DIGITS = re.compile(r"(?<=\d) ?[^\W\d]+\.? ?$")
_ABBREVIATION = re.compile(r" ?[^\W\d]{2,8}\.(?=\D*$)")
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
    scalable: bool = True  # `unit` does not start with the currency, as the "L" of lek does


def read_money(
    text: str, locale: str | None = None, machine: bool = False, is_price: bool = False
) -> Decimal:
    """The first amount in the text that has a currency beside it, or else the first of all.

    With `is_price`, a saving or a threshold is refused even if the text has no other amount.
    """
    mark = conventions(locale).decimal if locale and not machine else None
    if mark != "," and (plain := _PLAIN.fullmatch(text)):
        return Decimal(plain[1].replace(",", ""))
    if mark != "." and (plain := _PLAIN_COMMA.fullmatch(text)):
        return Decimal(f"{plain[1].replace('.', '')}.{plain[2]}")
    clean = _join_cents(normalise(text), mark)
    if _FREE.fullmatch(clean):
        return Decimal("0.00")
    amount, high = _choose(text, _amounts(clean, locale), is_price)
    check_ending(text, amount.unit)
    power = _power(text, amount, high, locale)
    if not power and (_SPLIT.fullmatch(clean) or _LARGE.match(amount.unit)):
        raise refusal(text, f"is not one amount: {USE_RE}")
    groups = None if power else _groups(amount)
    number = scaled(read_numeral(amount.numeral, text, locale, machine, groups), power)
    if amount.unit.lstrip().startswith("¢") or _PENCE.fullmatch(clean):
        number = scaled(number, -2)
    return as_money(number.copy_negate() if _is_negative(amount) else number)


def find_amounts(text: str) -> list[Amount]:
    """Every number in the text but percentages, each with the currency beside it, if any."""
    return _amounts(_join_cents(normalise(text), None), None)


def as_money(number: Decimal) -> Decimal:
    return canonical(number, 2)


def _join_cents(text: str, mark: str | None) -> str:
    text = _LOOSE_CENTS.sub(r"\1\2", text)
    if text.isascii():
        return text
    text = _RAISED_CENTS.sub(lambda m: (m[1] or mark or "٫") + m[2].translate(_RAISED), text)
    return _EURO_CENTS.sub(r"\1٫\2 €", text)


def _amounts(text: str, locale: str | None) -> list[Amount]:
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
        if currency:
            mentions.remove(currency)
        scalable = not currency or currency.end <= start
        if scalable and (word := scale_in(unit, locale)):
            currency = currency or _after_scale(text, end + len(word), mentions)
            end += len(word) if len(word.strip()) > 1 or word[0] != " " else 0  # not "$12 M"
        leads, minus = False, False
        if currency:
            leads = currency.end <= start
            minus = text[currency.end : start].strip() in ("-", "–")
            start, end = min(start, currency.start), max(end, currency.end)
        before, after = text[:start], text[end:]
        written = ("-" if before.endswith("-") and is_minus(before) else "") + text[start:end]
        found.append(
            Amount(match[0], currency, leads, minus, before, after, unit, written, scalable)
        )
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


def _after_scale(text: str, end: int, mentions: list[Mention]) -> Mention | None:
    """The currency of "450 tys. zł" or "2 millions d'euros", which stands beside no digit."""
    end += len(link[0]) if (link := _OF.match(text, end)) else 0
    probe = f"0{text[end : end + _SIGN_CHARS]}"
    if not (found := _beside(probe, 0, 1, list(find_currencies(probe)))):
        return None
    mention = Mention(found.start + end - 1, found.end + end - 1, found.codes)
    if mention in mentions:
        mentions.remove(mention)
    return mention


def _choose(text: str, amounts: list[Amount], is_price: bool) -> tuple[Amount, Amount | None]:
    """The amount, and the high end of the range that it opens, if it does."""
    if not amounts:
        raise refusal(text, "holds no amount: list it under `null_if`, or translate it with `map`")
    prices = [one for one in amounts if not is_saving(one.before, one.after)]
    if is_price and not any(one.currency or not amounts[0].currency for one in prices):
        raise refusal(text, "is a saving or a threshold, not a price: narrow the selector")
    if is_price and len(prices) > 1:  # a badge that says "-$5"
        prices = [one for one in prices if not is_minus(one.before) or not one.currency] or prices
    current = [one for one in prices if not _is_superseded(one, prices)] or prices or amounts
    for amount, following in zip(current, [*current[1:], None], strict=True):
        high = following if following and _opens_range(amount, following) else None
        if amount.currency or (high and high.currency and not high.leads):  # "26 to 50 €"
            return amount, high
    first, *others = current
    # A whole number with no currency, before another number, is as likely a quantity as a price.
    if first.numeral.isdigit() and re.search(r"\d", first.after) and others:
        raise refusal(text, f"is not one amount: {USE_RE}")
    return first, others[0] if others and _opens_range(first, others[0]) else None


def _is_superseded(amount: Amount, amounts: list[Amount]) -> bool:
    if len(amounts) == 1:
        return False
    if is_former_label(amount.before, adjacent=True):
        return True
    others = (other for other in amounts if other.currency or not amount.currency)
    return is_regular_label(amount.before) and any(_size(one) < _size(amount) for one in others)


def _size(amount: Amount) -> Decimal:
    """Enough to tell the larger of two amounts in one text, whatever the locale."""
    whole, *fraction = _FRACTION.split(amount.numeral)
    return Decimal(f"0{re.sub('[^0-9]', '', whole)}.{''.join(fraction)}")


def _opens_range(low: Amount, high: Amount) -> bool:
    return bool(_RANGE.fullmatch(low.after[: len(high.before) - len(low.before) - len(low.text)]))


def _power(text: str, amount: Amount, high: Amount | None, locale: str | None) -> int:
    """The power of ten of its scale word. The ends of a range may share one: "$1-2 million"."""
    currency = amount.currency or (high and high.currency)
    code = next((code for code in currency.codes if code != "?"), "XXX") if currency else None

    def own(one: Amount) -> int:
        inside = bool(one.currency and not one.leads)
        return read_scale(text, one.unit, locale, code, inside) if one.scalable else 0

    for side in (amount.before.strip(), amount.after.strip()):  # "Mio. € 12", "12 € million"
        if len(side) > 2 and scale_in(side, locale) == side and not own(amount):
            raise refusal(text, f"has a scale word apart from its digits: {USE_RE}")
    word = not amount.currency and _ABBREVIATION.match(amount.after)
    if word and _after_scale(amount.after, word.end(), []):  # "450 tūkst. €"
        raise refusal(text, f"has a word between its digits and its currency: {SET_LOCALE}")
    lead = not amount.leads and _AFTER_DIGITS.search(amount.before)
    if lead and scale_in(lead[0], locale) == lead[0].rstrip():  # "1万5000円"
        raise refusal(text, f"is a sum of abbreviated parts: {USE_RE}")
    if (power := own(amount)) or not high or not (power := own(high)):
        return power
    if _size(amount) > _size(high):  # "$900-1.2k", or "$900-1.2 million"
        raise refusal(text, f"is a range whose low end may be abbreviated too: {USE_RE}")
    return power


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
