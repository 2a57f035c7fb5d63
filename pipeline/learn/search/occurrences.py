"""Finding a value on a page, however the page writes it, and a pattern that takes it out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from msgspec.structs import replace

from pipeline.learn.search.names import lineage, resembles
from pipeline.learn.search.places import Place, places_in
from pipeline.learn.search.scopes import ParsedPage
from pipeline.model.errors import BadValueError
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Field
from pipeline.parse.markup.number_text import figure_of, price_of
from pipeline.parse.selectors.matches import View, html_of
from pipeline.parse.values import converter, territory_locale

NUMERIC = ("money", "number", "integer")
DATES = ("date", "datetime")
MAX_TYPED_TEXT = 200  # a longer text is prose, and no number or date
MAX_SURROUNDINGS = 200  # characters around a value that a pattern may skip
MAX_PATTERNS = 6  # for one place
MIN_TELLING = 3  # characters: a shorter value is in any row by chance
MAX_BARE_NUMBER = 30  # characters of a value in data that is only a number

WHOLE, IN_TEXT, IN_ATTRIBUTE = range(3)  # how much of a place a value is, from sure to doubtful

_VIEWS: dict[str, View] = dict.fromkeys(NUMERIC, figure_of) | {"money": price_of, "html": html_of}
_NUMERAL = re.compile(r"\d(?:[\d.,'’]*\d)?")
_ADDRESS = re.compile(r"[^\s,'\"()]*/[^\s,'\"()]+")
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{2,4}|(?:\d\d?\.? \w+|\w+ \d\d?\w{0,2},?) \d{4}")
_CODE = re.compile(r"(?=.*\d)[A-Za-z0-9]{4,}")
_GROUP = re.compile(r"(\((?:\\[dDsSwW]|\[[\w^ .,-]+\])[+*]\))([^()]*$|)")
_PUNCTUATION = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?![\W_]*\d)")
# A rating may be a width, and a price never is.
_NEVER_IN = dict.fromkeys(DATES, ("href", "src", "class")) | {"money": ("style", "width", "height")}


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
    whole = any(one.place.is_element and not one.doubt for one in found)
    return [
        one for one in found if not (one.place.second_half is not None and (whole or one.doubt))
    ]


def occurrences_on(targets: tuple[WantedValue, ...], page: ParsedPage) -> list[Occurrence]:
    return page.document.once(_on_page, targets, page)


def _on_page(targets: tuple[WantedValue, ...], page: ParsedPage) -> list[Occurrence]:
    return occurrences(targets, places_in(page.whole), page)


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
        self._target, self._field, self._page = target, (field := target.field), page
        self._first = target.value[0] if field.all else target.value
        self._text = as_text(self._first)
        self._loosely = target.loosely and field.type == "text" and not field.all
        ways = product(dict.fromkeys([field.pattern, None]), locales(field, page))
        self._ways = [replace(field, pattern=pattern, locale=locale) for pattern, locale in ways]
        self._converters = [converter(replace(way, default=None, all=False)) for way in self._ways]

    def among(self, places: Sequence[Place]) -> list[Occurrence]:
        found: list[list[Occurrence]] = []
        shortest: dict[object, int] = {}  # the text of the innermost element that has the value
        for place in reversed(self._likely(places)):
            size = len(place.text)
            if not place.is_element or size <= shortest.get(place.element, size):
                found.append(list(self._in(place)))
                holders = lineage(place.element) if found[-1] and place.is_element else ()
                shortest |= {holder: min(size, shortest.get(holder, size)) for holder in holders}
        return [one for each in reversed(found) for one in each]

    def _in(self, place: Place) -> Iterator[Occurrence]:
        value = self._target.value
        doubt = IN_ATTRIBUTE if place.attribute else IN_TEXT
        view = place.is_element and not self._field.pattern and _VIEWS.get(self._field.type)
        raw = view(place.element, self._page.document) if view else place.raw
        if whole := self._way(place, raw):
            yield Occurrence(place, whole, value, doubt := self._doubt(place, whole))
        elif self._is_respelt(place):
            yield Occurrence(place, replace(self._field, pattern=None), place.text, WHOLE)
            return
        for start, end, way in self._parts(place):
            # Beside other digits, the type alone may read those in the next row.
            rest = place.text[:start] + place.text[end:]
            if not whole or (not whole.pattern and re.search(r"\d", rest)):
                for pattern in _patterns(place.text, start, end, self._field):
                    yield Occurrence(place, replace(way, pattern=pattern), value, doubt)

    def _likely(self, places: Sequence[Place]) -> Sequence[Place]:
        """A quick test, since reading every place as the type would take seconds."""
        field, text = self._field, self._text
        if field.type == "text" and not field.map:
            return [p for p in places if text in p.text or (self._loosely and self._is_respelt(p))]
        if field.map or field.type == "html":
            return [place for place in places if place.second_half is None]
        if field.type == "url":
            ending = re.findall(r"[A-Za-z0-9]+", text.split("%")[0].split("/", 3)[-1])[-1:]
            return [p for p in places if "".join(ending) in p.text and p.second_half is None]
        needed = r"\d" if field.type in ("quantity", "gtin") else ""
        if field.type in DATES:  # its day, or a time, which may be another zone's
            year = "" if self._target.loosely else f"(?=.*{text[2:4]})"
            needed = rf"^{year}.*(?:(?<!\d)0?{int(text[8:10])}(?!\d)|\d{{8}}|\d:\d\d)"
        if field.type in NUMERIC and (digits := re.sub(r"\D", "", text).strip("0")):
            # In an element with two prices, the cents of the first may run into the second.
            needed = (
                r"(?:(?<![1-9])|(?<=[.,]\d\d))" + r"\D{0,3}".join(digits) + r"(?:(?![1-9])|\d+[.,])"
            )
        holds, skipped = re.compile(needed).search, _NEVER_IN.get(field.type, ())
        short = (p for p in places if len(p.text) <= MAX_TYPED_TEXT and p.second_half is None)
        return [place for place in short if place.attribute not in skipped and holds(place.text)]

    def _is_respelt(self, place: Place) -> bool:
        if not self._loosely or place.attribute or len(place.text) > 2 * len(self._text) + 2:
            return False
        return loose(place.text) == loose(self._text)

    def _way(self, place: Place, raw: Value) -> Field | None:
        context = self._page.context
        if place.holder.item or place.attribute == "content":
            context = replace(context, machine=True)
        for way, convert in zip(self._ways, self._converters, strict=True):
            with suppress(BadValueError):
                if convert([raw], context) == self._first:
                    return way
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
            is_code = place.is_shown and _CODE.fullmatch(self._text)
            in_word = is_code and re.search(rf"(?<!\d){self._text}(?!\w)", text)  # "SKU1042"
            if found := re.search(whole_word, text) or in_word:
                yield *found.span(), field
        elif field.type in (*NUMERIC, *DATES, "url"):
            form = _NUMERAL if field.type in NUMERIC else _DATE if field.type in DATES else _ADDRESS
            for part in form.finditer(text):
                masked = f"{text[: part.start()]}\0{text[part.end() :]}"
                in_hash = place.attribute and re.search(r"(?i)\d[a-z]+\0|\0[a-z]+\d", masked)
                if not in_hash and (way := self._way(place, part[0])):
                    yield *part.span(), way


def _patterns(text: str, start: int, end: int, field: Field) -> list[str]:
    """From those that rely on the neighbouring words to those that rely on punctuation alone."""
    value, numeric = text[start:end], field.type in NUMERIC
    if numeric:
        bodies = [r"(\d+)" if value.isdecimal() and "," not in text else r"(\d(?:[\d.,]*\d)?)"]
    else:
        bodies = ["(.+?)"] + [r"(\S+)"] * (" " not in value)
        bodies += [r"([^/]+?)"] if "/" in text and "/" not in value else []
    openings, closings = _openings(text[:start], numeric), list(_closings(text[end:], numeric))
    parts = list(product(openings, closings, bodies))
    if old := _GROUP.search(field.pattern or ""):  # in a repair, what the value was like
        parts[:0] = ((b, a, old[1]) for a in (old[2], *closings) for b in openings)
    found = (before + body + after for before, after, body in parts)
    taking = (p for p in dict.fromkeys(found) if (m := re.search(p, text)) and m[1] == value)
    return [pattern.replace("(.+?)$", "(.+)") for pattern in islice(taking, MAX_PATTERNS)]


def _openings(before: str, optional: bool) -> list[str]:
    """A word comes first if it may be a label, and otherwise a mark does."""
    word = re.search(r"(?:[^\W\d]|(?<=\w)[-.]+(?=\w))+(\W*)$", before)
    mark = re.search(r"[^\w\s]\s*$|\s$", before)
    found = [_escaped(mark[0]), ".*" + _escaped(mark[0])] if mark else []
    if word:
        found.insert(len(found) if word[1].strip(" .:#") else 0, _escaped(word[0]))
    return found + [""] * optional if before else ["^"]


def _closings(after: str, optional: bool) -> Iterator[str]:
    if not after or after in (")", "]"):  # which a value may hold too
        yield _escaped(after) + "$"
    if mark := re.match(r"\s*[^\w\s]", after):
        yield _escaped(mark[0])
    if word := re.match(r"\W*[^\W\d]+", after):
        yield _escaped(word[0].removesuffix("s") if optional else word[0])
    yield "" if optional else "(?: |$)"


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
