"""Telling which accepted row each row on the new pages is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.names import aside_of
from pipeline.learn.search.places import Place, places_after, places_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.errors import BadValueError
from pipeline.model.row import Row, Value
from pipeline.model.spec import Field
from pipeline.parse.urls import identity
from pipeline.parse.values import find_amounts, read_money

MAX_SHARING = 20  # a value that more rows have says nothing about which row this is

_TOKEN = re.compile(r"[^\W_][\w-]*")


class KnownRows:
    """The accepted rows, by the values of some of their fields."""

    def __init__(self, rows: Sequence[Row], fields: Sequence[Field], key: Sequence[str]) -> None:
        self.rows = rows
        self.fields = [field for field in fields if is_selected(field)]
        self._key = key
        self._by_value: dict[Value, list[tuple[int, str]]] = defaultdict(list)
        for number, row in enumerate(rows):
            for field in self.fields:
                if type(value := row.data.get(field.name)) in (str, int, Decimal):
                    self._by_value[value].append((number, field.name))

    def match(self, scopes: Sequence[RowScope]) -> list[Row | None]:
        """None for a row that is new, or that several accepted rows fit equally."""
        return [row for row, _ in self.votes(scopes)]

    def votes(self, scopes: Sequence[RowScope]) -> list[tuple[Row | None, float]]:
        keyed = [read(field, scopes) for field in self.fields if field.name in self._key]
        return [
            self._elect(scope, [column[index].value for column in keyed])
            for index, scope in enumerate(scopes)
        ]

    def on_pages(self, scopes: Sequence[RowScope], *, detail: bool) -> list[Row | None]:
        """Whole pages are known by their addresses or, if those changed, by what they say."""
        addresses = (
            (row.detail.url if row.detail else "") if detail else row.url for row in self.rows
        )
        wanted = {identity(scope.document.url) for scope in scopes}
        pairs = zip(map(identity, addresses), self.rows, strict=True)
        by_address = {address: row for address, row in pairs if address in wanted}
        if not by_address:
            return self.match(scopes)
        return [by_address.get(identity(scope.document.url)) for scope in scopes]

    def _elect(self, scope: RowScope, read_values: list[Value]) -> tuple[Row | None, float]:
        said = dict.fromkeys(_values(places_after(scope), scope), 0.4)
        said |= dict.fromkeys(_values(places_in(scope), scope), 1.0)
        said |= {value: 1.0 for value in read_values if not isinstance(value, list)}
        scores: Counter[int] = Counter()
        named = set()
        for value, weight in said.items():
            holders = self._by_value.get(value, ())
            for number, name in holders if len(holders) <= MAX_SHARING else ():
                telling = isinstance(value, str) or name in self._key
                worth = (3 if name in self._key and len(str(value)) > 2 else 2) if telling else 1
                scores[number] += round(100 * weight * worth / len(holders) ** 0.5)
                named.update([number] if telling else [])
        leaders = [pair for pair in scores.most_common() if pair[0] in named][:2]
        if not leaders or (len(leaders) == 2 and leaders[0][1] == leaders[1][1]):
            return None, 0
        return self.rows[leaders[0][0]], leaders[0][1] / 100


def is_selected(field: Field) -> bool:
    """Whether its value is something that the page says, and so can be looked for."""
    return field.source.const is None and not field.source.page and field.type != "media"


def _values(places: Sequence[Place], scope: RowScope) -> Iterator[Value]:
    for place in places:
        if scope.is_page and place.element is not None and aside_of(place.element) is not None:
            continue
        text = place.text
        yield text
        if len(text) > 200:
            continue
        if place.attribute in ("href", "src") or (place.leaf and "/" in text):
            yield scope.document.resolve(text)
        if any(map(str.isdigit, text)):
            codes = (token for token in _TOKEN.findall(text) if not token.isalpha())
            yield from (code for code in codes if len(code) > 2)
            if len(text) < 30 and find_amounts(text):
                with suppress(BadValueError):
                    yield read_money(text)
