"""Finding a value on a page, however the page writes it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache

from msgspec.structs import replace

from pipeline.learn.search.names import resembles
from pipeline.learn.search.patterns import patterns_for
from pipeline.learn.search.places import Place
from pipeline.learn.search.scopes import ParsedPage
from pipeline.model.errors import BadValueError
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Field
from pipeline.parse.markup.number_text import figure_of, price_of
from pipeline.parse.selectors.matches import View, html_of
from pipeline.parse.values import converter, territory_locale
from pipeline.parse.values.fields import Converter

NUMERIC = ("money", "number", "integer")
DATES = ("date", "datetime")
MAX_TYPED_TEXT = 200  # a longer text is prose, and no number or date
MAX_SURROUNDINGS = 200  # characters around a value that a pattern may skip
MAX_BARE_NUMBER = 30  # characters of a value in data that is only a number

WHOLE, IN_TEXT, IN_ATTRIBUTE = range(3)  # how much of a place a value is, from sure to doubtful

_VIEWS: dict[str, View] = {
    "html": html_of,
    "money": price_of,
    "number": figure_of,
    "integer": figure_of,
}
_NUMERAL = re.compile(r"\d(?:[\d.,'’]*\d)?")
_ADDRESS = re.compile(r"[^\s,'\"()]*/[^\s,'\"()]+")
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|(?:\d\d?\.? \w+|\w+ \d\d?\w{0,2},?) \d{4}")
_PUNCTUATION = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?![\W_]*\d)")
_STYLE_ATTRIBUTES = ("height", "colspan", "rowspan", "tabindex")


@dataclass(frozen=True, eq=False)
class WantedValue:
    """A value to look for, and the field, still without a source, that would read it."""

    field: Field
    value: Value
    loosely: bool = False  # a shown text may differ in spacing, case and punctuation


@dataclass(frozen=True, eq=False)
class Occurrence:
    place: Place
    field: Field  # with the pattern and the locale that this place needs
    value: Value
    doubt: int


def occurrences(
    targets: Iterable[WantedValue], places: Sequence[Place], page: ParsedPage
) -> list[Occurrence]:
    """Where the value is. An element that only holds it among other things does not count."""
    found = [one for target in targets for one in _ValueSearch(target, page).among(places)]
    shortest: dict[object, int] = {}
    for place in (one.place for one in found if one.place.is_element):
        assert place.element is not None
        for holder in place.element.iterancestors():
            shortest[holder] = min(shortest.get(holder, len(place.text)), len(place.text))
    whole = any(one.place.is_element and not one.doubt for one in found)
    return [
        one
        for one in found
        if not (one.place.second_half is not None and (whole or one.doubt))
        if not one.place.is_element
        or len(one.place.text) <= shortest.get(one.place.element, len(one.place.text))
    ]


def surest(found: list[Occurrence]) -> list[Occurrence]:
    least = min((one.doubt for one in found), default=WHOLE)
    return [one for one in found if one.doubt == least]


@lru_cache(maxsize=1 << 16)
def loose(text: str) -> str:
    """Without spacing, case and punctuation, except what keeps two digits apart."""
    return _PUNCTUATION.sub("", text.casefold()) or text


def locales(field: Field, page: ParsedPage) -> list[str | None]:
    """The field's own, then the page's, then one for each way of writing."""
    if field.type not in NUMERIC + DATES:
        return [field.locale]
    declared = page.document.root.get("lang", "") if page.document.kind == "html" else ""
    language, _, territory = declared.replace("_", "-").partition("-")
    own = territory_locale(language, territory or None) if language.isalpha() else None
    others = ("en_US", "de_DE") if field.type in NUMERIC else ("en_US", "en_GB")
    return list(dict.fromkeys([field.locale, *filter(None, [own]), *others]))


class _ValueSearch:
    def __init__(self, target: WantedValue, page: ParsedPage) -> None:
        self._target, self._field, self._page = target, target.field, page
        self._first = target.value[0] if target.field.all else target.value
        self._text = as_text(self._first)
        self._loosely = target.loosely and self._field.type == "text" and not self._field.all

    @cached_property
    def _ways(self) -> list[tuple[Field, Converter]]:
        return [
            (way, converter(replace(way, default=None, all=False)))
            for pattern in dict.fromkeys([self._field.pattern, None])
            for locale in locales(self._field, self._page)
            for way in [replace(self._field, pattern=pattern, locale=locale)]
        ]

    def among(self, places: Sequence[Place]) -> Iterator[Occurrence]:
        value = self._target.value
        for place in self._likely(places):
            doubt = IN_ATTRIBUTE if place.attribute else IN_TEXT
            if way := self._way(place, self._raw(place)):
                yield Occurrence(place, way, value, doubt := self._doubt(place, way))
                if way.type not in NUMERIC or len(_NUMERAL.findall(place.text)) < 2:
                    continue
            elif self._is_respelt(place):
                yield Occurrence(place, replace(self._field, pattern=None), place.text, WHOLE)
                continue
            for start, end, way in self._parts(place):
                for pattern in patterns_for(place.text, start, end, way.type in NUMERIC):
                    yield Occurrence(place, replace(way, pattern=pattern), value, doubt)

    def _likely(self, places: Sequence[Place]) -> Sequence[Place]:
        """A quick test, since reading every place as the type would take seconds."""
        field = self._field
        if field.type == "text" and not field.map:
            return [p for p in places if self._text in p.text or self._is_respelt(p)]
        places = [place for place in places if place.second_half is None]
        if field.map or field.type == "html":
            return places
        if field.type == "url":
            ending = re.findall(r"/[^/]*?([A-Za-z0-9]*)[^A-Za-z0-9]*$", self._text.split("%")[0])
            return [p for p in places if ending[-1:] == [] or ending[-1] in p.text]
        needed = r"\d" if field.type in ("quantity", "gtin") else ""
        if field.type in DATES:  # its day, or one beside it in another time zone
            day, zones = date.fromisoformat(self._text[:10]), int(field.type == "datetime")
            days = "|".join(str((day + timedelta(n)).day) for n in range(-zones, zones + 1))
            year = "" if self._target.loosely else f"(?=.*{day:%y})"
            needed = rf"^{year}.*(?:(?<!\d)0?(?:{days})(?!\d)|\d{{8}})"
        digits = re.sub(r"\D", "", self._text).strip("0")
        if field.type == "money":  # a rating may be a width, and a price never is
            places = [place for place in places if place.attribute not in ("style", "width")]
        if field.type in NUMERIC:
            needed = r"(?<![1-9])" + r"\D{0,3}".join(digits) + "(?![1-9])" if digits else ""
        holds = re.compile(needed).search
        skipped = ("href", "src", "class") if field.type in DATES else _STYLE_ATTRIBUTES
        short = (p for p in places if len(p.text) <= MAX_TYPED_TEXT and p.attribute not in skipped)
        # Two prices in one element run together in its text, and not in what the type reads.
        parted = field.type in NUMERIC and re.compile(r"\D*".join(digits)).search
        return [
            p
            for p in short
            if holds(p.text) or (parted and parted(p.text) and holds(str(self._raw(p))))
        ]

    def _is_respelt(self, place: Place) -> bool:
        if not self._loosely or place.attribute or len(place.text) > 2 * len(self._text) + 2:
            return False
        return loose(place.text) == loose(self._text)

    def _raw(self, place: Place) -> Value:
        if place.is_element and not self._field.pattern and self._field.type in _VIEWS:
            return _VIEWS[self._field.type](place.element, self._page.document)
        return place.raw

    def _way(self, place: Place, raw: Value) -> Field | None:
        context = self._page.context
        if place.holder.item or place.attribute == "content":
            context = replace(context, machine=True)
        for way, convert in self._ways:
            try:
                if convert([raw], context) == self._first:
                    return way
            except BadValueError:
                continue
        return None

    def _doubt(self, place: Place, way: Field) -> int:
        """A number turns up in any attribute by chance."""
        if way.type not in NUMERIC or way.pattern or place.is_shown:
            return WHOLE
        in_prose = len(place.text) > MAX_BARE_NUMBER or "/" in place.text
        if place.attribute is None:
            return IN_TEXT if in_prose else WHOLE
        if place.attribute in ("class", "id", "style", "width") or in_prose:
            return IN_ATTRIBUTE
        return WHOLE if resembles(place.name, way.name) or way.type == "money" else IN_TEXT

    def _parts(self, place: Place) -> Iterator[tuple[int, int, Field]]:
        """Where the value stands within a longer text."""
        field, text = self._field, place.text
        if len(text) > len(self._text) + MAX_SURROUNDINGS or field.map:
            return
        if field.type in ("text", "gtin"):
            whole_word = rf"(?<![^\W_])(?<!\d[.,]){re.escape(self._text)}(?![^\W_]|[.,]\d)"
            if found := re.search(whole_word, text):
                yield *found.span(), field
        elif field.type in (*NUMERIC, *DATES, "url"):
            form = _NUMERAL if field.type in NUMERIC else _DATE if field.type in DATES else _ADDRESS
            for part in form.finditer(text):
                if way := self._way(place, part[0]):
                    yield *part.span(), way
