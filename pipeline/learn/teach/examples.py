"""What a person typed as examples, and the values that they may have meant."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from pipeline.learn.search.names import words
from pipeline.learn.search.occurrences import WantedValue, locales, occurrences
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import ParsedPage
from pipeline.model.errors import BadValueError, WinnowError
from pipeline.model.spec import Field, Source, ValueType
from pipeline.model.wording import printable
from pipeline.parse.markup.text import collapse
from pipeline.parse.values import find_amounts, find_currencies, read_value

MAX_EXAMPLES = 200
MAX_EXAMPLE_LENGTH = 10_000

Example = dict[str, str]  # one row; an empty text says that the field has no value there

IDENTIFIERS = frozenset("sku id code mpn isbn ean gtin upc ref asin key slug".split())  # noqa: SIM905
_CODES = IDENTIFIERS | {"zip", "postcode", "phone", "version", "release", "section", "model"}
_MONEY = frozenset("price cost fee fare amount rrp msrp preis prix precio prezzo".split())  # noqa: SIM905
_LINKS = frozenset(["url", "link", "href", "image", "img", "photo", "picture", "thumbnail"])
_NUMBER = re.compile(r"[-−+]?\d(?:[\d.,'’ ]*\d)?")
_DATE = re.compile(r"(?=.*\d{4})(?:\d+[-./]\d+[-./]\d+.{0,22}|(?:[\w.,:+-]+ ){2,6}[\w.:+-]+)")
_LOOKALIKES = str.maketrans("‘’“”–—", "''\"\"--")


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


def targets_for(name: str, text: str, page: ParsedPage) -> list[WantedValue]:
    """The most specific reading first, and plain text last."""
    found: dict[tuple[str, object], WantedValue] = {}
    for kind in _types(name, text):
        field = Field(name, Source(), kind)
        for locale in locales(field, page):
            try:
                value = read_value(kind, text, replace(page.context, locale=locale))
            except BadValueError:
                continue
            found.setdefault((kind, value), WantedValue(field, value))
    return [*found.values(), WantedValue(Field(name, Source()), text)]


def as_on_page(name: str, text: str, pages: Sequence[ParsedPage]) -> str:
    """The example, or the page's spelling of it: a style may show a text in capitals."""
    for page in pages:
        if not text or occurrences(targets_for(name, text, page), places_in(page.whole), page):
            return text
    shown = {_loose(place.text): place.text for page in pages for place in places_in(page.whole)}
    if _loose(text) in shown:
        return shown[_loose(text)]
    similar = [other for other in shown if len(other) < min(2 * len(text) + 10, 300)][:5000]
    near = get_close_matches(_loose(text), similar, 1, 0.75)
    advice = (
        f'the nearest text is "{printable(shown[near[0]], 100)}"'
        if near
        else ("copy it from the page's source, as a script may have put it on the screen")
    )
    where = "the page" if len(pages) == 1 else "any of the pages"
    raise WinnowError(f'{printable(name)}: "{printable(text, 100)}" is not on {where}; {advice}')


def is_money(name: str) -> bool:
    return not _MONEY.isdisjoint(words(name))


def _types(name: str, text: str) -> Iterator[ValueType]:
    said = set(words(name))
    if re.match(r"https?://\S+$", text) or (said & _LINKS and re.fullmatch(r"\S*[/.?]\S+", text)):
        yield "url"
    elif "currency" in said and any(find_currencies(text)):
        yield "currency"
    elif text.lower() in ("true", "false"):
        yield "boolean"
    elif said & _CODES or re.fullmatch(r"0\d+", text):
        return
    elif _is_amount(text) or (is_money(name) and _NUMBER.fullmatch(text)):
        yield "money"
    else:
        if len(text) < 45 and _DATE.fullmatch(text):
            yield "datetime" if re.search(r"\d:\d\d", text) else "date"
        if _NUMBER.fullmatch(text) and len(text) < 16:
            yield from ("integer", "number") if "." not in text[-3:] else ("number",)


def _is_amount(text: str) -> bool:
    amounts = find_amounts(text) if len(text) < 30 else []
    return len(amounts) == 1 and bool(amounts[0].currency) and len(text) - len(amounts[0].text) < 3


def _loose(text: str) -> str:
    return text.casefold().translate(_LOOKALIKES)
