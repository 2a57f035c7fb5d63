"""What a person typed as examples, and the values that they may have meant."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches

from msgspec.structs import replace

from pipeline.learn.search.names import words
from pipeline.learn.search.occurrences import (
    MAX_SURROUNDINGS,
    WantedValue,
    locales,
    loose,
    occurrences_on,
)
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import Pages, ParsedPage
from pipeline.model.errors import BadValueError, WinnowError
from pipeline.model.record import from_json, to_json
from pipeline.model.spec import Field, Source, ValueType
from pipeline.model.wording import printable
from pipeline.parse.markup.text import collapse
from pipeline.parse.values import converter, find_amounts, find_currencies
from pipeline.parse.values.price_labels import PRICE_WORD
from pipeline.parse.values.quantities import find_quantities

MAX_EXAMPLES = 200
MAX_EXAMPLE_LENGTH = 10_000
MAX_TYPED_EXAMPLE = 45  # characters: a longer one is text
MAX_DIGITS = 15  # more make a code
MAX_COMPARED, MAX_COMPARED_LENGTH = 5000, 300  # difflib is quadratic
NEARLY = 0.75  # of a text, for it to be the one that was mistyped

Example = dict[str, str]  # one row; an empty text says that the field has no value there

IDENTIFIERS = frozenset("sku id code mpn isbn ean gtin upc barcode ref asin key slug".split())  # noqa: SIM905
_CODES = IDENTIFIERS | {"zip", "postcode", "phone", "version", "release", "section", "model"}
_MONEY = frozenset(["cost", "fee", "fare", "rrp", "msrp"])
_LINKS = frozenset(["url", "link", "href", "image", "img", "photo", "picture", "thumbnail"])
_NUMBER = re.compile(r"[-−+]?\d(?:[\d.,'’ ]*\d)?")
_DATE = re.compile(r"(?=.*\d{4})(?:\d+[-./]\d+[-./]\d+.{0,22}|(?:[\w.,:+-]+ ){2,6}[\w.:+-]+)")


def groupings(pairs: Sequence[tuple[str, str]]) -> list[list[Example]]:
    """The rows that the examples may form: by each field's turn, or else in the order given."""
    if len(pairs) > MAX_EXAMPLES or any(len(text) > MAX_EXAMPLE_LENGTH for _, text in pairs):
        raise WinnowError(
            f"give at most {MAX_EXAMPLES} examples of at most {MAX_EXAMPLE_LENGTH:,} characters"
        )
    turns: Counter[str] = Counter()
    by_turn: list[Example] = []
    in_order: list[Example] = [{}]
    for name, text in pairs:
        by_turn += [{}] if turns[name] == len(by_turn) else []
        in_order += [{}] if name in in_order[-1] else []
        by_turn[turns[name]][name] = in_order[-1][name] = collapse(text)
        turns[name] += 1
    for name in turns:
        if not any(row.get(name) for row in by_turn):
            raise WinnowError(f"the example for {printable(name)} is empty: give a value to find")
    return [by_turn] if by_turn == in_order else [by_turn, in_order]


def readings(blank: Field, text: str, page: ParsedPage) -> tuple[WantedValue, ...]:
    """The most specific first, and plain text last. A field that has a type keeps it."""
    return page.document.once(_readings, to_json(blank), text, page)


def _readings(written: bytes, text: str, page: ParsedPage) -> tuple[WantedValue, ...]:
    blank = from_json(written, Field)
    typed = blank.source != Source()
    blank = replace(blank, source=Source())
    found: dict[tuple[str, object], WantedValue] = {}
    for kind in [blank.type] if typed else [*_types(blank.name, text), "text"]:
        unit = blank.unit or (_unit(blank.name) if kind == "quantity" else None)
        field = replace(blank, type=kind, unit=unit)
        plain = _NUMBER.fullmatch(text) and kind == "quantity"
        read = converter(Field("", Source(), "number" if plain else field.type, unit=field.unit))
        for locale in locales(field, page):
            with suppress(BadValueError):
                value = read([text], replace(page.context, locale=locale))
                found.setdefault((kind, value), WantedValue(field, [value] if field.all else value))
    return tuple(found.values())


def is_on_page(name: str, text: str, page: ParsedPage) -> bool:
    wanted = readings(Field(name, Source()), text, page)
    return not text or bool(occurrences_on(wanted, page))


def as_on_page(name: str, text: str, pages: Pages) -> str:
    """The example, or the page's spelling of it: a style may show a text in capitals."""
    if any(is_on_page(name, text, page) for page in pages):
        return text
    texts = (place.text for page in pages for place in places_in(page.whole))
    shown = {loose(other): other for other in texts if len(other) < len(text) + MAX_SURROUNDINGS}
    if loose(text) in shown:
        return shown[loose(text)]
    comparable = list(shown)[:MAX_COMPARED] if len(text) < MAX_COMPARED_LENGTH else []
    near = get_close_matches(loose(text), comparable, 1, NEARLY)
    advice = "copy it from the page's source, as a script may have put it on the screen"
    advice = f'the nearest text is "{printable(shown[near[0]], 100)}"' if near else advice
    where = "the page" if len(pages) == 1 else "any of the pages"
    raise WinnowError(f'{printable(name)}: "{printable(text, 100)}" is not on {where}; {advice}')


def is_money(name: str) -> bool:
    return bool(PRICE_WORD.search(name.lower()) or _MONEY.intersection(words(name)))


def _types(name: str, text: str) -> Iterator[ValueType]:
    said = set(words(name))
    if re.match(r"(?:https?:/)?/\S+$", text) or (
        said & _LINKS and re.fullmatch(r"\S*[/.?]\S+", text)
    ):
        yield "url"
    elif "currency" in said and any(find_currencies(text)):
        yield "currency"
    elif text.lower() in ("true", "false"):
        yield "boolean"
    elif said & _CODES or words(name)[1:][-1:] == ("number",) or re.fullmatch(r"0\d+", text):
        return
    elif _is_amount(text) or (is_money(name) and re.fullmatch(r"\D{0,4}\d[\d\W]*\D{0,4}", text)):
        yield "money"
    else:
        if _unit(name):
            yield "quantity"
        # A weekday and a month. With more, as in "Open until 4 May 2026", other rows are prose.
        terse = len(re.findall(r"[^\W\d]{3,}", text)) <= 1 + bool(re.match(r"\w+,", text))
        if len(text) < MAX_TYPED_EXAMPLE and _DATE.fullmatch(text) and terse:
            yield "datetime" if re.search(r"\d:\d\d", text) else "date"
        if _NUMBER.fullmatch(text) and len(text) <= MAX_DIGITS:
            yield from ("integer", "number") if "." not in text[-3:] else ("number",)


def _unit(name: str) -> str | None:
    """A field called `litres` or `weight_kg` is a size in that unit, whichever the page uses."""
    last = "".join(words(name)[-1:])
    sizes = find_quantities(f"1 {last}") if len(last) > 1 and last != "in" else ()
    return next((size.unit for size in sizes), None)


def _is_amount(text: str) -> bool:
    """`0.7L` is a size, although the leu is written so."""
    amounts = find_amounts(text) if len(text) < MAX_TYPED_EXAMPLE else []
    if len(amounts) != 1 or not amounts[0].currency or len(text) - len(amounts[0].text) > 2:
        return False
    return not re.fullmatch(r"[\d.,\s]+[A-Za-z]", text)
