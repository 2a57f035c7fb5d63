"""Finding a calendar day, written in full, in a text."""

import re
from datetime import date
from unicodedata import normalize

from pipeline.parse.values.locales import conventions, month_names
from pipeline.parse.values.text import SET_LOCALE, USE_RE, refusal

_ENGLISH_MONTHS = (
    "january february march april may june july august september october november december"
)
_ENGLISH = {
    name[:length]: {number}
    for number, name in enumerate(_ENGLISH_MONTHS.split(), 1)
    for length in (3, 4, 9)
}
_YEAR_FIRST = re.compile(
    r"(?<![\d.])(\d{4}) ?(?:[-/.]|[年년]) ?(\d\d?) ?(?:[-/.]|[月월]) ?(\d\d?)(?!\d)[日일]?"
)
_NUMERIC = re.compile(r"(?<![\d:])(?<!\d\.)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°])?"
_MONTH = r"(?<![^\W\d])(?P<month>[^\s\d.,/'-]{2,20})"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_NAMED = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_DAY}[-/., ]*(?:of |de |d')?{_MONTH}[-/., ]*(?:del? )?{_YEAR}",
        rf"{_MONTH}[-/. ]*{_DAY}[-/, ]+{_YEAR}",
        rf"{_YEAR}[-/. ]+{_MONTH}[-/. ]+{_DAY}(?![\d:])",
        rf"{_DAY}-{_MONTH}-(?P<year>\d\d)(?!\d)",
        rf"{_DAY}[. ]+{_MONTH}[., ]+'(?P<year>\d\d)(?!\d)",
        rf"{_MONTH}[. ]+{_DAY}[, ]+'(?P<year>\d\d)(?!\d)",
    )
)
# C's and Twitter's order, with the year last: "Tue Mar 5 14:30:00 UTC 2024".
_CTIME = re.compile(r"\b([A-Z][a-z]{2} \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$")
_BUDDHIST_LEAD = 543  # years
_BUDDHIST_YEAR = re.compile(r"(พ\.? ?ศ\.? ?|B\.?E\.? ?)?(?<!\d)(2[4-6]\d\d)(?!\d)")
# Each era with the year before its first. Japanese forms also write an era's initial.
_ERAS = {
    "令和": 2018,
    "平成": 1988,
    "昭和": 1925,
    "大正": 1911,
    "明治": 1867,
    "民國": 1911,
    "民国": 1911,
}
_INITIALS = {"R": "令和", "H": "平成", "S": "昭和", "T": "大正", "M": "明治"}
_ERA_YEAR = re.compile(
    rf"({'|'.join(_ERAS)}|(?<![A-Za-z.])(?<![:\d])[A-ZＡ-Ｚ]|[㍻-㍾㋿]|[令平昭])\.? ?(\d{{1,3}}|元)"
    r"(?= ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?!\d))"
)
_OTHER_ERA = re.compile(r"\d ?(?:B\.?C\.?(?:E\.?)?|A\.?H\.?|هـ|v\. ?Chr\.?)(?!\w)|\bA\.?H\.? ?\d")
_SET_JAPANESE = "set `extract.locale` to ja_JP, or take the date alone with `re`"
_HIJRI = ("ar", "fa", "ps")  # languages whose sites may count years from 622
_HIJRI_BEFORE = 1600  # there, an earlier year is a Hijri one


def find_day(text: str, locale: str | None) -> tuple[date, str] | None:
    """The one day that the text names with its month and year, and the rest of the text."""
    text = _gregorian(_CTIME.sub(r"\1 \3 \2", text), locale)
    found = _first_day(text, locale)
    if (
        found
        and locale
        and found[0].year < _HIJRI_BEFORE
        and conventions(locale).language in _HIJRI
    ):
        raise refusal(text, "is in a Hijri calendar, which is not converted: read it `as: text`")
    if found and (other := _first_day(found[1], locale)) and other[0] != found[0]:
        raise refusal(text, f"holds more than one date: {USE_RE}")
    return found


def _gregorian(text: str, locale: str | None) -> str:
    """The text with each year of another era converted. One that cannot be is refused."""
    language = conventions(locale).language if locale else None

    def buddhist(year: re.Match[str]) -> str:
        return str(int(year[2]) - _BUDDHIST_LEAD) if year[1] or language == "th" else year[0]

    def regnal(year: re.Match[str]) -> str:
        sign = normalize("NFKC", year[1])
        if sign.isascii() and " " in year[0] and language != "ja":  # a weekday's initial
            return year[0]
        if sign in _INITIALS and language != "ja":
            raise refusal(text, f'may count its year from the era "{sign}": {_SET_JAPANESE}')
        era = next((era for era in _ERAS if era.startswith(_INITIALS.get(sign, sign))), None)
        if era is None:
            raise refusal(text, f'has "{sign}" before its year, which may be an era: {USE_RE}')
        return f" {_ERAS[era] + int(year[2].replace('元', '1'))}"

    if _OTHER_ERA.search(text):
        raise refusal(text, "is in an era that is not converted: read it `as: text`")
    return _ERA_YEAR.sub(regnal, _BUDDHIST_YEAR.sub(buddhist, text))


def _first_day(text: str, locale: str | None) -> tuple[date, str] | None:
    if match := _YEAR_FIRST.search(text):
        return _only(text, {_day(*match.groups())}), _without(match)
    if match := _NUMERIC.search(text):
        return _numeric(text, (match[1], match[3], match[4]), locale), _without(match)
    for pattern in _NAMED:
        for match in pattern.finditer(text):
            if months := _months(match["month"].casefold(), locale):
                days = {_day(match["year"], month, match["day"]) for month in months}
                return _only(text, days), _without(match)
    return None


def _without(match: re.Match[str]) -> str:
    return f"{match.string[: match.start()]} {match.string[match.end() :]}"


def _months(word: str, locale: str | None) -> set[int] | None:
    if locale:
        return month_names(locale).get(word) or _ENGLISH.get(word)
    return _ENGLISH.get(word) or month_names(None).get(word)


def _numeric(text: str, parts: tuple[str, str, str], locale: str | None) -> date:
    orders = [order for order in ("dmy", "mdy", "ymd") if _fits(order, parts)]
    readings = {order: _day(*(parts[order.index(letter)] for letter in "ymd")) for order in orders}
    order = conventions(locale).date_order if locale else None
    if order not in readings:
        return _only(text, set(readings.values()))
    if readings[order] is None and any(readings.values()):
        raise refusal(
            text,
            f"is not a date in {locale}, where the order is {'/'.join(order)}: "
            "correct `extract.locale`, or give this field its own `locale`",
        )
    return _only(text, {readings[order]})


def _fits(order: str, parts: tuple[str, str, str]) -> bool:
    return len(parts[order.index("y")]) > 1 and len(parts[order.index("d")]) <= 2


def _day(year: str, month: str | int, day: str) -> date | None:
    # POSIX's rule for two-digit years, which does not move with today's date.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _only(text: str, readings: set[date | None]) -> date:
    days = sorted(day for day in readings if day)
    if not days:
        raise refusal(text, "is not a day of the calendar")
    if len(days) > 1:
        raise refusal(text, f"is ambiguous, {' or '.join(map(str, days))}: {SET_LOCALE}")
    return days[0]
