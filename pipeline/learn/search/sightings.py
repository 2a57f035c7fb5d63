"""Finding a value on a page, however the page writes it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from pipeline.learn.search.names import resembles
from pipeline.learn.search.patterns import patterns_for
from pipeline.learn.search.scopes import Sheet
from pipeline.learn.search.spots import Spot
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
class Target:
    """A value to look for, and the field, still without a source, that would read it."""

    field: Field
    value: Value

    @cached_property
    def first(self) -> Value:
        return self.value[0] if self.field.all else self.value


@dataclass(frozen=True, eq=False)
class Sighting:
    spot: Spot
    field: Field  # with the pattern and the locale that this spot needs
    value: Value
    doubt: int  # 0: it is the spot's value; 1: part of a text; 2: part of an attribute


def sightings(targets: Iterable[Target], spots: Iterable[Spot], sheet: Sheet) -> list[Sighting]:
    """Where the value is. An element that only holds it among other things does not count."""
    spots = list(spots)
    found = [one for target in targets for one in _Seeker(target, sheet).among(spots)]
    shown = [one.spot for one in found if one.spot.is_shown and not one.spot.own_text]
    shortest: dict[object, int] = {}
    for spot in shown:
        assert spot.element is not None
        for holder in spot.element.iterancestors():
            shortest[holder] = min(shortest.get(holder, len(spot.text)), len(spot.text))
    return [
        one
        for one in found
        if not one.spot.is_shown
        or one.spot.own_text
        or len(one.spot.text) <= shortest.get(one.spot.element, len(one.spot.text))
    ]


def surest(found: list[Sighting]) -> list[Sighting]:
    least = min((one.doubt for one in found), default=0)
    return [one for one in found if one.doubt == least]


def locales(field: Field, sheet: Sheet) -> list[str | None]:
    """The field's own, then the page's, then one for each way of writing."""
    if field.type not in NUMERIC + DATES:
        return [field.locale]
    declared = sheet.document.root.get("lang", "") if sheet.document.kind == "html" else ""
    language, _, territory = declared.replace("_", "-").partition("-")
    own = territory_locale(language, territory or None) if language.isalpha() else None
    others = ("en_US", "de_DE") if field.type in NUMERIC else ("en_US", "en_GB")
    return list(dict.fromkeys([field.locale, *filter(None, [own]), *others]))


class _Seeker:
    def __init__(self, target: Target, sheet: Sheet) -> None:
        self._target = target
        self._sheet = sheet
        field = target.field
        patterns = dict.fromkeys([field.pattern, None])
        self._ways = [
            (way, converter(replace(way, default=None, all=False)))
            for pattern in patterns
            for locale in locales(field, sheet)
            for way in [replace(field, pattern=pattern, locale=locale)]
        ]
        self._text = as_text(target.first)
        whole = str(abs(int(target.first))) if type(target.first) in (int, Decimal) else ""
        self._digits = whole if not field.map else ""

    def among(self, spots: list[Spot]) -> Iterator[Sighting]:
        for spot in spots:
            if not self._may_hold(spot):
                continue
            doubt = 1 + bool(spot.attribute)
            if way := self._way(spot, self._raw(spot)):
                doubt = self._doubt(spot, way)
                yield Sighting(spot, way, self._target.value, doubt)
                if way.type not in NUMERIC or len(_NUMERAL.findall(spot.text)) < 2:
                    continue
            for start, end, way in self._parts(spot):
                for pattern in patterns_for(spot.text, start, end, way.type in NUMERIC):
                    yield Sighting(spot, replace(way, pattern=pattern), self._target.value, doubt)

    def _raw(self, spot: Spot) -> Value:
        field = self._target.field
        if spot.is_shown and not (spot.own_text or field.pattern) and field.type in _VIEWS:
            return _VIEWS[field.type](spot.element, self._sheet.document)
        return spot.raw if not isinstance(spot.raw, str) else spot.text

    def _may_hold(self, spot: Spot) -> bool:
        field, text = self._target.field, spot.text
        if field.map or field.type == "html":
            return True
        if field.type == "text":
            return self._text in text
        if field.type == "url":
            return " " not in text or spot.attribute is not None
        if len(text) > MAX_TYPED_TEXT:
            return False
        if field.type in DATES:
            return spot.attribute not in ("href", "src", "class") and bool(re.search(r"\d", text))
        return self._digits in ("", "0") or self._digits in re.sub(r"\D", "", text)

    def _way(self, spot: Spot, raw: Value) -> Field | None:
        context = self._sheet.context
        if spot.holder.item or spot.attribute == "content":
            context = replace(context, machine=True)
        for way, convert in self._ways:
            try:
                if convert([raw], context) == self._target.first:
                    return way
            except BadValueError:
                continue
        return None

    def _doubt(self, spot: Spot, way: Field) -> int:
        """A number turns up in any attribute by chance."""
        if way.type not in NUMERIC or way.pattern or spot.is_shown:
            return 0
        if spot.attribute is None:
            return int(len(spot.text) > 30 or "/" in spot.text)
        if spot.attribute in _LAYOUT_ATTRIBUTES or "/" in spot.text:
            return 2
        return int(not resembles(spot.name, way.name) and way.type != "money")

    def _parts(self, spot: Spot) -> Iterator[tuple[int, int, Field]]:
        """Where the value stands within a longer text."""
        field, text = replace(self._target.field, pattern=None), spot.text
        if len(text) > len(self._text) + MAX_SURROUNDINGS or field.map:
            return
        if field.type in NUMERIC:
            for number in _NUMERAL.finditer(text):
                if way := self._way(spot, number[0]):
                    yield *number.span(), way
        elif field.type in ("text", "gtin"):
            whole_word = rf"(?<![^\W_])(?<!\d[.,]){re.escape(self._text)}(?![^\W_]|[.,]\d)"
            if found := re.search(whole_word, text):
                yield *found.span(), field
        elif field.type == "url":
            for address in re.finditer(r"[^\s,'\"()]*/[^\s,'\"()]+", text):
                if self._way(spot, address[0]):
                    yield *address.span(), field
        elif (
            field.type in DATES and (found := _date_in(text)) and (way := self._way(spot, found[0]))
        ):
            yield *found.span(), way


def _date_in(text: str) -> re.Match[str] | None:
    return re.search(
        r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|(?:\d\d?\.? \w+|\w+ \d\d?\w{0,2},?) \d{4}", text
    )
