"""`{today-7:%Y-%m-%d}` in a start URL or a body. It stays there until a crawl fills it in."""

import re
from datetime import date, timedelta
from urllib.parse import quote

from pipeline.spec.hints import quoted

DATE = re.compile(r"\{today([-+][0-9]{1,5})?:([^{}#]+)\}")

_ATTEMPT = re.compile(r"\{ *today\b[^{}]*\}")
_DIRECTIVE = re.compile(r"%-?(.?)")
_OF_A_DAY = "aAbBdeFGjmuUVwWyY%"


def with_dates(address: str, today: date) -> str:
    def fill(found: re.Match[str]) -> str:
        day = today + timedelta(days=int(found[1] or 0))
        return quote(day.strftime(found[2]), safe="/:")

    return DATE.sub(fill, address)


def escaped(text: str, safe: str) -> str:
    """Percent-encoded but for its dates, which are encoded as they are filled in."""
    pieces: list[str] = []
    end = 0
    for found in DATE.finditer(text):
        pieces += quote(text[end : found.start()], safe=safe), found[0]
        end = found.end()
    return "".join(pieces) + quote(text[end:], safe=safe)


def date_problem(text: str) -> str | None:
    for attempt in _ATTEMPT.findall(text):
        found = DATE.fullmatch(attempt)
        letters = _DIRECTIVE.findall(found[2]) if found else []
        if not letters or not all(letter and letter in _OF_A_DAY for letter in letters):
            example = "{today:%Y-%m-%d} or {today-7:%d.%m.%Y}"
            return f"found {quoted(attempt)}; write a day and its format, as in {example}"
    return None
