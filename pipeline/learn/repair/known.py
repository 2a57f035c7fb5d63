"""Which accepted row a row of a redesigned page is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.names import in_aside
from pipeline.learn.search.occurrences import MAX_BARE_NUMBER, MAX_TYPED_TEXT, loose
from pipeline.learn.search.places import Place, places_in
from pipeline.learn.search.scopes import ParsedPage, RowScope
from pipeline.model.errors import BadValueError, PageError
from pipeline.model.row import Row, Value
from pipeline.model.spec import Field
from pipeline.parse.urls import identity
from pipeline.parse.values import converter

MAX_SHARING = 20  # a value that more rows have says nothing about which row this is
KEY, TEXT, NUMBER = 30, 20, 10  # votes for a row that has the value, shared with any other such row
BESIDE, READ = 0.4, 2  # times those, for a value after the row, and for what the old key reads
RIVAL = 0.75  # of the best claim to an accepted row: with so many votes, a row repeats it
MIN_KEY = 3  # characters

_CODE = re.compile(r"(?=[\w-]*\d)[^\W_][\w-]{2,}")

Matches = dict[RowScope, Row | None]  # None: a new row, or one that several accepted ones fit


class KnownRows:
    """The accepted rows, by the values of some of their fields."""

    def __init__(self, rows: Sequence[Row], fields: Sequence[Field], key: Sequence[str]) -> None:
        self.rows = rows
        self.fields = [field for field in fields if is_selected(field)]
        self._key = key
        self._patterns = [converter(f) for f in self.fields if f.pattern and not f.all]
        self._said = cache(lambda *at: self._by_value.keys() & map(_key, self._readings(*at)))
        self._by_value: dict[Value, list[tuple[int, str]]] = defaultdict(list)
        for number, row in enumerate(rows):
            for field in self.fields:
                if type(value := row.data.get(field.name)) in (str, int, Decimal):
                    self._by_value[_key(value)].append((number, field.name))

    def match(self, scopes: Sequence[RowScope]) -> Matches:
        """A row that only mentions an accepted one loses it to the row that has more of it."""
        keyed = [read(field, scopes) for field in self.fields if field.name in self._key]
        claims = {s: self._claim(s, [c[n].value for c in keyed]) for n, s in enumerate(scopes)}
        most = dict(sorted(claims.values()))
        kept = {s: self.rows[n] for s, (n, votes) in claims.items() if votes > RIVAL * most[n]}
        return dict.fromkeys(scopes) | kept

    def on_pages(self, scopes: Sequence[RowScope], *, detail: bool) -> Matches:
        """Whole pages are known by their addresses or, if those changed, by what they say."""
        urls = ((row.detail.url if row.detail else "") if detail else row.url for row in self.rows)
        by_address = dict(zip(map(identity, urls), self.rows, strict=True))
        found = {scope: by_address.get(identity(scope.document.url)) for scope in scopes}
        return found if any(found.values()) else self.match(scopes)

    def shown_in(self, scope: RowScope) -> dict[int, list[str]]:
        """The numbers of the rows that a page has a telling text of, with those texts' fields."""
        return scope.document.once(self._shown_in, scope)

    def held(self, matches: Matches) -> int:
        """How many texts of the accepted rows these hold. Of a row's parts, only one counts."""
        pairs = {id(row): (scope, row.data.values()) for scope, row in matches.items() if row}
        texts = ((s, {loose(v) for v in own if isinstance(v, str)}) for s, own in pairs.values())
        return sum(len(known & self._values(places_in(s, tail=True), s)) for s, known in texts)

    def _shown_in(self, scope: RowScope) -> dict[int, list[str]]:
        found = defaultdict(list)
        for value in sorted(self._values(places_in(scope), scope), key=str):
            holders = self._by_value.get(value, ()) if isinstance(value, str) else ()
            for number, name in holders if len({n for n, _ in holders}) == 1 else ():
                found[number].append(name)
        return dict(sorted(found.items()))

    def _claim(self, scope: RowScope, read_values: list[Value]) -> tuple[int, int]:
        """The number of the accepted row that it has most of, and its votes: 0 if there is none."""
        said = dict.fromkeys(self._values(places_in(scope, tail=True), scope), BESIDE)
        said |= dict.fromkeys(self._values(places_in(scope), scope), 1)
        said |= {_key(value): READ for value in read_values if not isinstance(value, list)}
        votes: Counter[int] = Counter()
        named = set()
        for value, weight in said.items():
            holders = self._by_value.get(value, ())
            for number, name in holders if len(holders) <= MAX_SHARING else ():
                is_key, is_text = name in self._key, isinstance(value, str)
                worth = TEXT if is_key or is_text else NUMBER
                worth = KEY if is_key and len(str(value)) >= MIN_KEY else worth
                votes[number] += round(weight * worth / len(holders) ** 0.5)
                named.update([number] if is_key or is_text else [])
        leaders = [pair for pair in votes.most_common() if pair[0] in named][:2]
        tied = len(leaders) == 2 and leaders[0][1] == leaders[1][1]
        return (0, 0) if tied or not leaders else leaders[0]

    def _values(self, places: Sequence[Place], scope: RowScope) -> set[Value]:
        said = ((place, self._said(place, scope.page)) for place in places)
        own = (v for p, v in said if v and not (scope.is_page and in_aside(p.element)))
        return set().union(*own)

    def _readings(self, place: Place, page: ParsedPage) -> Iterator[Value]:
        yield (text := place.text)
        if len(text) > MAX_TYPED_TEXT or place.attribute == "class":
            return
        if place.attribute in ("href", "src") or (place.leaf and "/" in text):
            yield page.document.resolve(text)
        yield from _CODE.findall(text)
        for convert in self._patterns:
            with suppress(BadValueError, PageError):
                yield convert([text], page.context)
        if text.isdecimal() and len(text) < MAX_BARE_NUMBER:  # a key such as a year
            yield int(text)


def is_selected(field: Field) -> bool:
    """Whether its value is something that the page says, and so can be looked for."""
    return field.source.const is None and not field.source.page and field.type != "media"


def _key(value: Value) -> Value:
    return loose(value) if isinstance(value, str) else value
