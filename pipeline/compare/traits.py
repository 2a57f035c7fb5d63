"""An offer's description, folded so that two shops' wordings can be compared."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from anyascii import anyascii

from pipeline.compare.sizes import Size, Sizes, combine, cut_sizes
from pipeline.model.comparison import Offer, Ref
from pipeline.model.errors import BadValueError
from pipeline.parse.values import read_gtin

MAX_CHARS = 300  # of a name. What follows is a description, and would only cost time
MAX_NAMES_A_GTIN = 5  # a shop that gives one GTIN to more is filling in a required field
MIN_CODE = 4  # shorter mixes of letters and digits, such as `3in1`, are not model numbers

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
_SILENT = re.compile(r"['’`´®™©]")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_WORD = re.compile(r"[a-z]+|\d+(?:\.\d+)?")
_MARKS = re.compile(r"[^a-z0-9]+")
_STRENGTH = re.compile(r"(\d+(?:\.\d+)?) ?%(?: ?(?:vol|abv)\b)?")
_TOKEN = re.compile(r"[a-z0-9]+(?:[-/#.][a-z0-9]+)*")
_SHADE = re.compile(r"\d[a-z]\d")
_NO_CODE = re.compile(r"[a-z]+|\d+[a-z]{2,}|[a-z]{5,}\d{1,2}")  # `cable`, `500gb`, `class10`
# The perfume trade's terms, which shops of every country leave in French.
_CONCENTRATIONS = {
    "edt": "eau de toilette",
    "edp": "eau de parfum",
    "edc": "eau de cologne",
    "extrait": "extrait de parfum",
}
# GS1's ranges for use within one company, and for coupons, as they begin in 14 digits.
_IN_STORE = re.compile(r"0{6}[02]|.(?:2|0[245]|9[89])")


class Traits(NamedTuple):
    words: tuple[str, ...]  # of the name, without its sizes. Numbers are words too
    brand: tuple[str, ...]
    letters: str  # name, model and brand, run together
    codes: tuple[str, ...]  # the model field, and what looks like a model number in the name
    model: str
    shades: tuple[str, ...]  # such as `2N1`, which has the same words as `1N2`
    sizes: Sizes
    label: frozenset[str]  # a size field that is no quantity, such as `XL` or `42`
    strengths: frozenset[str]
    concentrations: frozenset[str]
    gtin: str | None

    @property
    def counts(self) -> set[str]:
        """How many its pack holds, which another shop may write as a bare number."""
        sizes = self.sizes.named + self.sizes.stated
        numbers = (size.total if size.dimension == "count" else size.items for size in sizes)
        return {f"{number:.0f}" for number in numbers if number > 1} | self.label


class Catalogue:
    """All shops' offers. Each gets its traits when they are first needed."""

    def __init__(self, offers: Iterable[Offer], aliases: Mapping[str, str]) -> None:
        self.offers = {offer.ref: offer for offer in offers}
        self.gtins = _gtins(self.offers.values())
        self._traits: dict[Ref, Traits] = {}
        self._brand = cache(self._renamed)
        spelt_out = {long: short for short, long in _CONCENTRATIONS.items()}
        self._aliases = {
            " ".join(_words(old)): " ".join(_words(new))
            for old, new in {**spelt_out, **aliases}.items()
            if _words(old)
        }
        # An alias's own wording is left alone, or `Boss: Hugo Boss` would double the `hugo`.
        known = sorted({*self._aliases, *self._aliases.values()} - {""}, key=len, reverse=True)
        self._known = re.compile(rf"\b(?:{'|'.join(map(re.escape, known))})\b")
        self._spellings = {self._brand(new): new for new in aliases.values()}

    def traits(self, ref: Ref) -> Traits:
        if ref not in self._traits:
            self._traits[ref] = self._describe(self.offers[ref])
        return self._traits[ref]

    def brand_name(self, brand: str) -> str:
        """As the spec's aliases spell it, or else as the shop does."""
        return self._spellings.get(self._brand(brand), brand)

    def _describe(self, offer: Offer) -> Traits:
        named, rest = cut_sizes(offer.name[:MAX_CHARS], offer.locale)
        stated, label = _size_field((offer.size or "")[:MAX_CHARS], offer.locale)
        name = _fold(rest)
        words = self._renamed(_STRENGTH.sub(r"\1 ", name))
        brand = self._brand(offer.brand or "")
        model = _squash(_fold((offer.model or "")[:MAX_CHARS]))
        tokens = [_squash(token) for token in _TOKEN.findall(name) if not token.isalpha()]
        codes = [code for code in tokens if len(code) >= MIN_CODE and not _NO_CODE.fullmatch(code)]
        return Traits(
            words,
            brand,
            _squash(name) + model + "".join(brand),
            tuple(dict.fromkeys([*codes, model] if len(model) >= MIN_CODE - 1 else codes)),
            model,
            tuple(token for token in tokens if _SHADE.fullmatch(token)),
            combine(named, stated),
            label,
            frozenset(map(_number, _STRENGTH.findall(name))),
            frozenset(_CONCENTRATIONS.keys() & words),
            self.gtins.get(offer.ref),
        )

    def _renamed(self, text: str) -> tuple[str, ...]:
        spaced = " ".join(_words(text[:MAX_CHARS]))
        renamed = self._known.sub(lambda found: self._aliases.get(found[0], found[0]), spaced)
        return tuple(dict.fromkeys(renamed.split()))


def _gtins(offers: Iterable[Offer]) -> dict[Ref, str]:
    found = {offer: gtin for offer in offers if (gtin := global_gtin(offer.gtin))}
    named = {(offer.shop, gtin, offer.name) for offer, gtin in found.items()}
    names = Counter((shop, gtin) for shop, gtin, _ in named)
    return {o.ref: gtin for o, gtin in found.items() if names[o.shop, gtin] <= MAX_NAMES_A_GTIN}


def global_gtin(text: str | None) -> str | None:
    """The GTIN in 14 digits, if it is sound and means the same in every shop."""
    if not text:
        return None
    try:
        # A field of numbers has lost the zeros that a UPC starts with.
        digits = read_gtin(text.zfill(14) if text.isdigit() and len(text) > 8 else text).zfill(14)
    except BadValueError:
        return None
    return None if _IN_STORE.match(digits) else digits


def is_number(word: str) -> bool:
    return word[0].isdigit()


@lru_cache(maxsize=4096)
def _size_field(text: str, locale: str | None) -> tuple[tuple[Size, ...], frozenset[str]]:
    sizes, rest = cut_sizes(text, locale)
    words = () if sizes else _words(rest)
    return sizes, frozenset(list(filter(is_number, words)) or words)


def _fold(text: str) -> str:
    text = _SILENT.sub("", text)
    if not text.isascii():
        text = anyascii(_UNSPACED.sub(r" \g<0> ", text))
    return _DECIMAL_COMMA.sub(".", text.lower())


def _words(text: str) -> list[str]:
    return [_number(word) if is_number(word) else word for word in _WORD.findall(_fold(text))]


def _number(digits: str) -> str:
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".")


def _squash(text: str) -> str:
    return _MARKS.sub("", text)
