"""What a locale says about numbers, dates and money."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal
from unicodedata import normalize

from pipeline.model.errors import BadValueError
from pipeline.model.record import Record
from pipeline.model.wording import printable

if TYPE_CHECKING:
    from babel import Locale

# Tried for month names, scale words and relative dates when no locale is set.
COMMON_LANGUAGES = tuple(
    "de fr es it pt nl sv da nb fi pl cs sk hr sl hu ro tr el ru uk bg id".split()  # noqa: SIM905
)


class Conventions(Record, frozen=True):
    language: str
    decimal: str
    group: str
    date_order: str  # such as "dmy"
    currency: str | None


@lru_cache(maxsize=256)
def _load(name: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError) as error:
        raise BadValueError(
            f'"{printable(name, 40)}" is not a known locale: write one such as en_US or de_DE'
        ) from error


@lru_cache(maxsize=256)
def conventions(name: str) -> Conventions:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = _load(name)
    pattern = locale.date_formats["short"].pattern.lower()
    return Conventions(
        language=locale.language,
        decimal=get_decimal_symbol(locale),
        group=get_group_symbol(locale),
        date_order="".join(sorted("dmy", key=pattern.find)),
        currency=_currency(locale),
    )


@lru_cache(maxsize=256)
def territory_locale(language: str | None, territory: str | None) -> str | None:
    """A known locale for a language in a country, or else for the country, or the language."""
    for name in (f"{language}_{territory}", f"und_{territory}") if territory else ():
        with suppress(BadValueError):
            if (locale := _load(name)).territory == str(territory).upper():
                return str(locale)
    with suppress(BadValueError):
        return str(_load(language)) if language else None
    return None


def _currency(locale: "Locale") -> str | None:
    """The territory's newest legal tender, found without asking what day it is."""
    from babel.core import get_global, parse_locale

    likely = get_global("likely_subtags").get(locale.language, "und")
    territory = locale.territory or parse_locale(likely)[1] or ""
    history = get_global("territory_currencies").get(territory, ())
    current = [(start or (), code) for code, start, end, tender in history if tender and not end]
    return str(max(current)[1]) if current else None


@lru_cache(maxsize=256)
def local_symbol(name: str) -> str | None:
    """How the locale writes its own currency."""
    return _load(name).currency_symbols.get(conventions(name).currency or "")


@cache
def currency_codes() -> frozenset[str]:
    """Every ISO 4217 code, past ones included."""
    from babel.core import get_global

    return frozenset(get_global("all_currencies")) - {"XXX", "XTS"}


@lru_cache(maxsize=256)
def month_names(name: str | None) -> dict[str, set[int]]:
    """The months that each name can mean, in one locale or else in the common languages."""
    found: dict[str, set[int]] = {}
    contexts: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")
    for language in (name,) if name else COMMON_LANGUAGES:
        for context in contexts:
            for width in ("wide", "abbreviated"):
                for month, word in _load(language).months[context][width].items():
                    bare = word.casefold().rstrip(".").removeprefix("de ").removeprefix("d’")
                    for spelling in (bare, _unaccented(bare)):
                        found.setdefault(spelling, set()).add(month)
    return found


def scale_words(name: str) -> Iterator[tuple[str, int]]:
    """Each word that the locale puts after a number to multiply it, with its power of ten."""
    for plural_forms in _load(name).compact_decimal_formats.values():
        for patterns in plural_forms.values():
            for magnitude, number in patterns.items():
                word = " ".join(number.suffix[0].replace("'", "").strip("\u200f").split())
                if word and (digits := number.pattern.count("0")):
                    yield word, len(magnitude) - digits


def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", word))
