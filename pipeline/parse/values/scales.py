"""Words that multiply the number before them: `million`, `tys.`, `rb`, `万`.

Such a word is read or refused. It is never dropped.
"""

import re
from decimal import Decimal
from functools import lru_cache

from pipeline.parse.values.locales import COMMON_LANGUAGES, scale_words, territory_locale
from pipeline.parse.values.text import SET_LOCALE, USE_RE, refusal

_ENGLISH = ("en", "en_GB")
_ANY = (*_ENGLISH, *COMMON_LANGUAGES, *"en_IN hi ar he fa th vi ja ko zh zh_Hant".split())  # noqa: SIM905
_NOT_IN_CLDR = {"千": {3}, "tsd": {3}, "lac": {5}, "mm": {6}}
_UNITS = ("mm", "mi")
_SURE_LETTERS = 5  # a shorter word in Latin letters often means something else in another language
_STEM_LETTERS = 6  # what begins with so long a scale word is a form of it that CLDR lacks

_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0970])*+\.?"
_PHRASES = re.compile(rf"(?! \w{{1,3}}-[^\W\d]) ?({_WORD})(?: {_WORD})?")  # not " T-shirt"
# How the words of _ANY start. It spares "22 available" the 0.3 s that they take to load.
_MAY_START = re.compile(
    r" ?(?:[bmt]|cr|de [mt]|dui|ez|j[tu]|la|ngh|rb|rib|(?:\w|nt|kcr|lcr)\b|[^ -ÿ])", re.I
)
_CLIPPED = re.compile(r"\.$|^[^aeiou]+$", re.I)  # "Mio." and "mln" are no words, as "bin" is
_UNSPACED = re.compile(r" ?[\u0e00-\u0e7f\u4e00-\u9fff\uac00-\ud7af]{1,8}")  # Thai, Han, Hangul


def scale_in(after: str, locale: str | None = None) -> str:
    """The start of the text after a number, if that can be a scale word. Else nothing."""
    if run := _UNSPACED.match(after):
        starts = [after[:end] for end in range(run.end(), 0, -1)]
    elif words := _PHRASES.match(after):
        starts = [words[0], after[: words.end(1)]]
    else:
        return ""
    tables = [_table((locale,))] if locale else []
    tables += [_table(_ANY)] if _MAY_START.match(after) else []
    return next((start for start in starts if any(_powers(start, t) for t in tables)), "")


def read_scale(
    text: str, after: str, locale: str | None, currency: str | None = None, inside: bool = False
) -> int:
    """The power of ten that `after` puts on the number before it in `text`.

    `currency` is the code of the number's currency, and `inside` says that it follows the word.
    """
    written = scale_in(after, locale)
    if not written:
        if _is_inflected(after):
            raise _abbreviated(text)
        return 0
    word, rest = _key(written), after[len(written) :]
    likely = [*([(locale,)] if locale else []), *_spoken_with(currency), _ENGLISH]
    known = next(filter(None, (_powers(written, _table(names)) for names in likely)), set())
    if _is_something_else(written, rest, locale, bool(currency), bool(known)):
        return 0
    # A letter is also a size or a grade, as in "4K" and "$12 M".
    if len(word) == 1 and word.isascii() and not (currency and (inside or written[0] != " ")):
        raise _abbreviated(text)
    if re.match(r" ?\d", rest) or scale_in(rest, locale) or (rest[:1].isalpha() and not inside):
        raise _abbreviated(text)  # a sum such as "1万5千", or the start of a longer word
    powers = known or _powers(written, _table(_ANY))
    is_short_for_one = currency and len(word) > 2 and (inside or _CLIPPED.search(written))
    is_sure = len(word) >= _SURE_LETTERS or not word.isascii() or is_short_for_one
    if len(powers) > 1 or not (known or is_sure):
        advice = USE_RE if locale else SET_LOCALE
        raise refusal(text, f'is abbreviated, and "{word}" depends on the language: {advice}')
    return min(powers)


def _is_something_else(
    written: str, rest: str, locale: str | None, is_money: bool, is_known: bool
) -> bool:
    """Whether it is a unit, as in "5 m", a part of a sign, as in "5 T$", or just a letter."""
    word = written.strip(" .")
    if len(word) == 1 and word.isascii() and not is_known:
        return True
    if is_money:
        return rest[:1] == "$" and written[0] == " " and len(word) == 1 and word not in "kKM"
    is_local = locale and locale[:2] != "en" and _powers(written, _table((locale,)))
    if is_local and word not in ("m", "t"):
        return False
    if len(word) == 1 and word.isascii():
        return not (word == "k" or written in ("K", "M", "B"))
    return word.lower() in _UNITS


def scaled(number: Decimal, power: int) -> Decimal:
    """Through the text, because Decimal's arithmetic rounds to 28 digits."""
    return Decimal(f"{number:f}e{power}") if power else number


def _abbreviated(text: str) -> Exception:
    advice = "translate it with `map`, or take the digits with `re` if they are the value"
    return refusal(text, f"seems abbreviated, in a way that is not certain: {advice}")


def _key(written: str) -> str:
    return written.strip(" .").casefold()


def _powers(written: str, table: dict[str, set[int]]) -> set[int]:
    word = _key(written)
    plural = word.removesuffix("s") if len(word) > 3 else word
    return table.get(written.strip().casefold()) or table.get(word) or table.get(plural) or set()


@lru_cache(maxsize=256)
def _table(locales: tuple[str, ...]) -> dict[str, set[int]]:
    table = {word: set(powers) for word, powers in _NOT_IN_CLDR.items() if locales == _ANY}
    for locale in locales:
        for word, power in scale_words(locale):
            # Without its point, "Bio." or "bill." is far more often a word than a trillion.
            table.setdefault(word.casefold() if power >= 12 else _key(word), set()).add(power)
    return table


def _spoken_with(currency: str | None) -> list[tuple[str]]:
    """The locales of the country whose code a currency's begins with."""
    country = currency[:2] if currency and not currency.startswith(("EU", "X")) else None
    found = (territory_locale(language, country) for language in ("und", "en")) if country else ()
    return [(name,) for name in found if name]


def _is_inflected(after: str) -> bool:
    words = _MAY_START.match(after) and _PHRASES.match(after)
    word = _key(words[1]) if words else ""
    return any(word[:end] in _table(_ANY) for end in range(_STEM_LETTERS, len(word)))
