"""Digits, marks and signs: what numbers and amounts of money have in common."""

import re
from decimal import Decimal

from pipeline.parse.values.locales import conventions
from pipeline.parse.values.text import SET_LOCALE, USE_RE, refusal

MAX_DIGITS = 40
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

# A space joins digits only where it groups thousands, so that "2 12.50" is two numbers.
NUMERAL = re.compile(
    r"(?:\d{1,3}(?: \d{3}(?!\d))+|\d+|(?<![^\W\d])(?<![.,])[.,]\d+)(?:[.,'٫]\d+)*(?!\d)"
)
_PARTS = re.compile(r"([.,' ٫])")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r" ?[¼-¾⅐-⅞]")


def is_minus(before: str) -> bool:
    """Whether the text in front of a number ends in a sign, as opposed to a hyphen or a dash."""
    lead = before.rstrip()
    if not lead.endswith(("-", "–")):
        return False
    rest = lead[:-1]
    if lead != before:
        return not rest or rest.rstrip().endswith((":", "("))
    return not rest[-1:].isalnum() and not rest.rstrip()[-1:].isdigit()


def check_ending(text: str, after: str) -> None:
    """Refuse `1½` and `10³`, whose plain digits are not the value."""
    if after.lstrip().startswith(tuple(RAISED_DIGITS)):
        raise refusal(text, f"ends in a raised digit, which is a power or a footnote: {USE_RE}")
    if _FRACTION.match(after):
        raise refusal(text, f"is abbreviated, so its digits are not its value: {USE_RE}")


def read_numeral(
    numeral: str, text: str, locale: str | None, machine: bool, groups: bool | None = None
) -> Decimal:
    """The value of one match of NUMERAL in `text`.

    `groups` is what the caller knows about a lone mark before three digits, as in `1,234`.
    """
    if len(numeral) > 2 * MAX_DIGITS:
        raise _too_long(text)
    if machine:
        locale = None
    if _TWO_READINGS.fullmatch(numeral):
        mark = numeral[-4]
        if groups is None and machine:
            groups = mark == ","
        decimal = "" if _mark_groups(numeral, text, locale, groups) else mark
    else:
        decimal = _decimal_mark(numeral)
    whole, _, fraction = numeral.rpartition(decimal) if decimal else (numeral, "", "")
    marks = set(_PARTS.findall(whole))
    if marks and (len(marks) > 1 or not _GROUPED.fullmatch(_PARTS.sub("_", whole))):
        raise refusal(text, f"has digits that are not grouped as a number's are: {USE_RE}")
    if locale:
        _check_locale(text, locale, decimal, marks)
    return Decimal(f"{_PARTS.sub('', whole) or 0}.{fraction}")


def _decimal_mark(numeral: str) -> str:
    marks = _PARTS.findall(numeral)
    return marks[-1] if marks and marks[-1] in ".,٫" and marks.count(marks[-1]) == 1 else ""


def _mark_groups(numeral: str, text: str, locale: str | None, groups: bool | None) -> bool:
    mark = numeral[-4]
    if locale:
        local = conventions(locale)
        if mark in (local.decimal, local.group):
            return mark == local.group
        if not groups:
            raise _contradiction(text, locale)
    if groups is None:
        readings = f"{numeral.replace(mark, '')} or {numeral.replace(mark, '.')}"
        raise refusal(text, f"is ambiguous, {readings}: {SET_LOCALE}")
    return groups


def _check_locale(text: str, locale: str, decimal: str, grouping: set[str]) -> None:
    expected = conventions(locale).decimal
    if decimal not in ("", "٫", expected) or expected in grouping:
        raise _contradiction(text, locale)


def _contradiction(text: str, locale: str) -> Exception:
    mark = conventions(locale).decimal
    return refusal(
        text,
        f'is not written as in {locale}, where the decimal mark is "{mark}": '
        "correct `extract.locale`, or give this field its own `locale`",
    )


def _too_long(text: str) -> Exception:
    return refusal(text, f"has more than {MAX_DIGITS} digits")


def canonical(number: Decimal, places: int) -> Decimal:
    """The same number with at least `places` decimals and no further trailing zero.

    It works on the text, because Decimal's arithmetic rounds to 28 digits.
    """
    if not number.is_finite():
        raise refusal(str(number), "is not a finite number")
    if abs(number.adjusted()) > MAX_DIGITS:
        raise _too_long(str(number))
    whole, _, fraction = format(number if number else number.copy_abs(), "f").partition(".")
    fraction = fraction.rstrip("0")
    if len(whole.lstrip("-")) + len(fraction) > MAX_DIGITS:
        raise _too_long(str(number))
    return Decimal(f"{whole}.{fraction.ljust(places, '0')}")
