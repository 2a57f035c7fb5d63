"""The types `date` and `datetime`, as ISO 8601 text."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from pipeline.parse.values.days import find_day
from pipeline.parse.values.relative import read_relative
from pipeline.parse.values.text import SET_LOCALE, normalise, refusal
from pipeline.parse.values.times import find_time

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)|(?:19|20)\d{6}(?:$|T)")
_BUDDHIST = re.compile(r"2[4-6]")  # Thai sites write such years in ISO dates too
_UNIX = re.compile(r"(\d{9,10}(?:\.\d{1,6})?)|(\d{12,13})")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A year, or a day and a month, that dateparser would otherwise take for a span of time.
_PARTIAL = re.compile(r"\d{4}|\d[-/.]\d|^[\d\W]*$")


def read_date(text: str, locale: str | None = None, seen_at: str | None = None) -> str:
    """The day as the text gives it, in the text's own time zone."""
    if len(text) == 10 and text[4] == text[7] == "-" and not (locale and _BUDDHIST.match(text)):
        try:
            date.fromisoformat(text)
        except ValueError:
            pass  # the general reader says what is wrong
        else:
            return text
    moment = _machine_moment(text, locale) or _written(text, locale, seen_at)[0]
    return (moment.date() if isinstance(moment, datetime) else moment).isoformat()


def read_datetime(text: str, locale: str | None = None, seen_at: str | None = None) -> str:
    """The moment, with an offset only where the text has one."""
    if moment := _machine_moment(text, locale):
        return moment.isoformat()
    day, rest = _written(text, locale, seen_at)
    if isinstance(day, datetime):
        return day.isoformat()
    return datetime.combine(day, find_time(rest, text)).isoformat()


def _machine_moment(text: str, locale: str | None) -> datetime | None:
    if _ISO.match(text) and not (locale and _BUDDHIST.match(text)):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if match := _UNIX.fullmatch(text.removeprefix("/Date(").removesuffix(")/")):  # ASP.NET
        return _EPOCH + timedelta(seconds=float(match[1] or 0), milliseconds=int(match[2] or 0))
    return None


def _written(text: str, locale: str | None, seen_at: str | None) -> tuple[date, str]:
    clean = normalise(text)
    if found := find_day(clean, locale):
        return found
    if not _PARTIAL.search(clean) and (moment := read_relative(clean, locale, seen_at)):
        return moment, ""
    advice = "list it under `null_if`" + ("" if locale else f", or {SET_LOCALE}")
    raise refusal(text, f"is not a date with a day, a month and a year: {advice}")
