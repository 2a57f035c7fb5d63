"""The type `currency`, and finding the currencies that a text names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from pipeline.model.record import Record
from pipeline.parse.values.locales import conventions, currency_codes, local_symbol
from pipeline.parse.values.symbols import COMMON_CODES, NAMES, SIGNS
from pipeline.parse.values.text import SET_LOCALE, USE_RE, normalise, refusal

# Scripts that put spaces between words: only there must a sign be a word of its own.
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿͰ-ӿ\u0620-\u064a\u0900-\u0963"
_DIGIT_NEXT = re.compile(r"[.:]? ?[-–]?\d")
_DIGIT_LAST = re.compile(r"\d(?:[.,:]?[-–]{1,2})? ?$")


class Mention(Record, frozen=True):
    """A sign, code or name in a text, and the ISO codes that it can stand for."""

    start: int
    end: int
    codes: tuple[str, ...]


def _any_of(signs: Iterable[str]) -> str:
    letter = re.compile(f"[{_LETTER}]")
    words = [sign for sign in signs if letter.match(sign)]
    others = [sign for sign in signs if sign not in words]

    def join(group: list[str]) -> str:
        return "|".join(map(re.escape, sorted(group, key=len, reverse=True))) or "(?!)"

    end = f"(?:(?![{_LETTER}])|(?<=[$€£¥円元원₫]))"
    return f"(?:(?<![{_LETTER}])(?:{join(words)})|{join(others)}){end}"


@cache
def _pattern() -> re.Pattern[str]:
    code = f"(?<![{_LETTER}])[A-Z]{{3}}(?![{_LETTER}])"
    spaced = r"\b(?:US|AU|CA|NZ|HK|SG|MX|NT) \$|\$ (?:US|CA|AU|NZ)\b"
    return re.compile(f"{spaced}|{_any_of(SIGNS)}|(?i:{_any_of(NAMES)})|{code}")


def find_currencies(text: str) -> Iterator[Mention]:
    """Each mention in order. Letters count only beside a number, or as the whole text."""
    for match in _pattern().finditer(text):
        sign, (start, end) = match[0].replace(" ", ""), match.span()
        if sign.isalpha() and not _stands_as_currency(text, start, end):
            continue
        codes = SIGNS.get(sign) or NAMES.get(sign.lower())
        if codes or sign in COMMON_CODES or sign in currency_codes():
            yield Mention(start, end, codes or (sign,))


def _stands_as_currency(text: str, start: int, end: int) -> bool:
    return bool(
        _DIGIT_NEXT.match(text, end)
        or _DIGIT_LAST.search(text, max(start - 6, 0), start)
        or (start == 0 and text[end:] in ("", "."))
        or text[start:end].lower() in NAMES
        or (text[start:end] in COMMON_CODES and not text[end:].lstrip()[:1].isupper())
    )


def read_currency(text: str, locale: str | None = None) -> str:
    """The ISO 4217 code of the first currency in the text, or of a code that spells it out."""
    if text in COMMON_CODES:
        return text
    clean = normalise(text)
    mentions = list(find_currencies(clean.upper() if _may_be_code(clean) else clean))
    if not mentions:
        symbol = local_symbol(locale) if locale else None
        if locale and symbol and symbol in re.split(r"[\d ,]+", clean):
            return str(conventions(locale).currency)
        raise refusal(text, "names no currency: translate it with `map`, or use `const`")
    codes = mentions[0].codes
    for later in mentions[1:]:  # "$5.00 CAD"
        if len(later.codes) == 1 and later.codes[0] in codes:
            return later.codes[0]
    if len(codes) > 1 and locale and (local := conventions(locale).currency) in codes:
        return str(local)
    if codes == ("?",):
        raise refusal(text, f"is in a unit that has no ISO code: use `const`, or {USE_RE}")
    if codes[0] == "?":
        raise refusal(text, f"is ambiguous, one of {', '.join(codes[1:])}: {SET_LOCALE}")
    return codes[0]


def _may_be_code(text: str) -> bool:
    return len(text) == 3 and text.isascii() and text not in SIGNS
