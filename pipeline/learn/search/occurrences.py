"""Finding a value on a page, however the page writes it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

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

NUMERIC = ("money", "number", "integer")
DATES = ("date", "datetime")
MAX_TYPED_TEXT = 200
MAX_SURROUNDINGS = 200

_VIEWS: dict[str, View] = {
    "html": html_of,
    "money": price_of,
    "number": figure_of,
    "integer": figure_of,
}
_NUMERAL = re.compile(r"\d(?:[\d.,'’]*\d)?")
_LAYOUT_ATTRIBUTES = ("width", "height", "colspan", "rowspan", "tabindex", "style", "class", "id")


@dataclass(frozen=True, eq=False)
class WantedValue:
    """A value to look for, and the field, still without a source, that would read it."""

    field: Field
    value: Value

    @cached_property
    def first(self) -> Value:
        return self.value[0] if self.field.all else self.value


@dataclass(frozen=True, eq=False)
class Occurrence:
    place: Place
    field: Field  # with the pattern and the locale that this place needs
    value: Value
    doubt: int  # 0: it is the place's value; 1: part of a text; 2: part of an attribute


def occurrences(
    targets: Iterable[WantedValue], places: Iterable[Place], page: ParsedPage
) -> list[Occurrence]:
    """Where the value is. An element that only holds it among other things does not count."""
    places = list(places)
    found = [one for target in targets for one in _ValueSearch(target, page).among(places)]
    shown = [one.place for one in found if one.place.is_shown and not one.place.own_text]
    shortest: dict[object, int] = {}
    for place in shown:
        assert place.element is not None
        for holder in place.element.iterancestors():
            shortest[holder] = min(shortest.get(holder, len(place.text)), len(place.text))
    return [
        one
        for one in found
        if not one.place.is_shown
        or one.place.own_text
        or len(one.place.text) <= shortest.get(one.place.element, len(one.place.text))
    ]


def surest(found: list[Occurrence]) -> list[Occurrence]:
    least = min((one.doubt for one in found), default=0)
    return [one for one in found if one.doubt == least]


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
        self._target = target
        self._page = page
        field = target.field
        patterns = dict.fromkeys([field.pattern, None])
        self._ways = [
            (way, converter(replace(way, default=None, all=False)))
            for pattern in patterns
            for locale in locales(field, page)
            for way in [replace(field, pattern=pattern, locale=locale)]
        ]
        self._text = as_text(target.first)
        whole = str(abs(int(target.first))) if type(target.first) in (int, Decimal) else ""
        self._digits = whole if not field.map else ""

    def among(self, places: list[Place]) -> Iterator[Occurrence]:
        for place in places:
            if not self._may_hold(place):
                continue
            doubt = 1 + bool(place.attribute)
            if way := self._way(place, self._raw(place)):
                doubt = self._doubt(place, way)
                yield Occurrence(place, way, self._target.value, doubt)
                if way.type not in NUMERIC or len(_NUMERAL.findall(place.text)) < 2:
                    continue
            for start, end, way in self._parts(place):
                for pattern in patterns_for(place.text, start, end, way.type in NUMERIC):
                    yield Occurrence(
                        place, replace(way, pattern=pattern), self._target.value, doubt
                    )

    def _raw(self, place: Place) -> Value:
        field = self._target.field
        if place.is_shown and not (place.own_text or field.pattern) and field.type in _VIEWS:
            return _VIEWS[field.type](place.element, self._page.document)
        return place.raw if not isinstance(place.raw, str) else place.text

    def _may_hold(self, place: Place) -> bool:
        field, text = self._target.field, place.text
        if field.map or field.type == "html":
            return True
        if field.type == "text":
            return self._text in text
        if field.type == "url":
            return " " not in text or place.attribute is not None
        if len(text) > MAX_TYPED_TEXT:
            return False
        if field.type in DATES:
            return place.attribute not in ("href", "src", "class") and bool(re.search(r"\d", text))
        return self._digits in ("", "0") or self._digits in re.sub(r"\D", "", text)

    def _way(self, place: Place, raw: Value) -> Field | None:
        context = self._page.context
        if place.holder.item or place.attribute == "content":
            context = replace(context, machine=True)
        for way, convert in self._ways:
            try:
                if convert([raw], context) == self._target.first:
                    return way
            except BadValueError:
                continue
        return None

    def _doubt(self, place: Place, way: Field) -> int:
        """A number turns up in any attribute by chance."""
        if way.type not in NUMERIC or way.pattern or place.is_shown:
            return 0
        if place.attribute is None:
            return int(len(place.text) > 30 or "/" in place.text)
        if place.attribute in _LAYOUT_ATTRIBUTES or "/" in place.text:
            return 2
        return int(not resembles(place.name, way.name) and way.type != "money")

    def _parts(self, place: Place) -> Iterator[tuple[int, int, Field]]:
        """Where the value stands within a longer text."""
        field, text = replace(self._target.field, pattern=None), place.text
        if len(text) > len(self._text) + MAX_SURROUNDINGS or field.map:
            return
        if field.type in NUMERIC:
            for number in _NUMERAL.finditer(text):
                if way := self._way(place, number[0]):
                    yield *number.span(), way
        elif field.type in ("text", "gtin"):
            whole_word = rf"(?<![^\W_])(?<!\d[.,]){re.escape(self._text)}(?![^\W_]|[.,]\d)"
            if found := re.search(whole_word, text):
                yield *found.span(), field
        elif field.type == "url":
            for address in re.finditer(r"[^\s,'\"()]*/[^\s,'\"()]+", text):
                if self._way(place, address[0]):
                    yield *address.span(), field
        elif (
            field.type in DATES
            and (found := _date_in(text))
            and (way := self._way(place, found[0]))
        ):
            yield *found.span(), way


def _date_in(text: str) -> re.Match[str] | None:
    return re.search(
        r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|(?:\d\d?\.? \w+|\w+ \d\d?\w{0,2},?) \d{4}", text
    )
