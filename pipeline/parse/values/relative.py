"""Dates such as "3 days ago". The only module that uses dateparser."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from pipeline.parse.values.locales import COMMON_LANGUAGES, conventions
from pipeline.parse.values.text import SET_LOCALE, refusal

_MAX_PHRASE_CHARS = 60
_NAMED_DAYS = {"now": 0, "just now": 0, "today": 0, "yesterday": -1, "tomorrow": 1}
_AGO = re.compile(
    r"(?:[a-z:]+ )*?(\d{1,4}|an?) (second|minute|hour|day|week)s? ago\.?", re.IGNORECASE
)
_LABEL = re.compile(r"^(?:[^\d:]+: |(?:posted|updated|published|added|listed) )", re.IGNORECASE)


def read_relative(text: str, locale: str | None, seen_at: str | None) -> datetime | None:
    """The moment that the text names, counted from `seen_at`. None if it is no such phrase."""
    if len(text) > _MAX_PHRASE_CHARS:
        return None
    base = datetime.fromisoformat(seen_at or "2000-01-01").replace(microsecond=0)
    base = base.astimezone(UTC) if base.tzinfo else base.replace(tzinfo=UTC)
    phrase = _LABEL.sub("", text)
    moment = _common_phrase(phrase, base) or _any_phrase(phrase, locale, base)
    if moment and not seen_at:
        raise refusal(text, "is a relative date, and when the page was fetched is not known")
    return moment


def _common_phrase(text: str, base: datetime) -> datetime | None:
    if (days := _NAMED_DAYS.get(text.lower())) is not None:
        return base + timedelta(days)
    if match := _AGO.fullmatch(text):
        count = int(match[1]) if match[1].isdigit() else 1
        return base - timedelta(**{f"{match[2].lower()}s": count})
    return None


@lru_cache(maxsize=1024)
def _any_phrase(text: str, locale: str | None, base: datetime) -> datetime | None:
    if locale:
        return _parse(text, conventions(locale).language, base) or _parse(text, "en", base)
    if moment := _parse(text, "en", base):
        return moment
    readings = {_parse(text, language, base) for language in COMMON_LANGUAGES} - {None}
    if len(readings) > 1:
        raise refusal(text, f"is ambiguous between languages: {SET_LOCALE}")
    return next(iter(readings), None)


def _parse(text: str, language: str, base: datetime) -> datetime | None:
    import dateparser

    try:
        moment = dateparser.parse(
            text,
            languages=[language],
            settings={
                "PARSERS": ["relative-time"],
                "RELATIVE_BASE": base.replace(tzinfo=None),
                "TIMEZONE": "UTC",
                "RETURN_AS_TIMEZONE_AWARE": True,
            },
        )
    except (ValueError, OverflowError):  # a language that it lacks, or a year out of range
        return None
    return moment.astimezone(UTC) if moment else None
