"""Trying candidate fields on rows, and choosing the best, with fallbacks if they help."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace

from pipeline.learn.search.field_sources import sources_for
from pipeline.learn.search.names import children, meaningful
from pipeline.learn.search.occurrences import NUMERIC, Occurrence
from pipeline.learn.search.places import Place
from pipeline.learn.search.scopes import RowScope
from pipeline.model.errors import PageError, SpecError
from pipeline.model.record import to_json
from pipeline.model.row import FieldError, Value, as_text
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.fields import FieldReader
from pipeline.parse.selectors.matches import place_of, url_of, value_of
from pipeline.parse.selectors.sources import compile_source

MAX_SIGHTINGS = 12
MAX_OPTIONS = 60
MAX_FALLBACKS = 2
MAX_PLACEHOLDERS = 3
ROW = 12  # what one more right row is worth, on the scale of `steps`


@dataclass(frozen=True, eq=False)
class CellValue:
    """What a field gives in one row."""

    value: Value = None
    failed: bool = False
    text: str = ""  # of its first match
    element: Element | None = None
    matches: int = 0

    @property
    def filled(self) -> bool:
        return self.value not in (None, [])


@dataclass(frozen=True, eq=False)
class FieldCandidate:
    field: Field
    cost: float
    cells: list[CellValue] = dataclasses.field(default_factory=list)


Judge = Callable[[Sequence[CellValue]], float]  # about 1 for each row that is right


def read(candidate: Field, scopes: Sequence[RowScope]) -> list[CellValue]:
    in_row = bool(scopes) and not scopes[0].is_page
    view = url_of if candidate.type == "url" else lambda node, _: value_of(node)
    try:
        reader = FieldReader(candidate, in_row=in_row)
        find = compile_source(candidate.source, in_row=in_row, view=view, traced=True)
    except SpecError:
        return [CellValue()] * len(scopes)

    def cell(scope: RowScope) -> CellValue:
        try:
            nodes = find(scope.node, scope.document)
            value = reader.read(scope.node, scope.document, scope.page.context)
        except PageError:
            return CellValue(failed=True)
        text, place = (as_text(value_of(nodes[0])), place_of(nodes[0])) if nodes else ("", None)
        failed = isinstance(value, FieldError)
        return CellValue(None if failed else value, failed, text, place, len(nodes))

    return list(map(cell, scopes))


def options_from(found: Iterable[Occurrence], scope: RowScope) -> list[FieldCandidate]:
    """The cheapest fields that give the located value in its own row."""
    priced: dict[bytes, tuple[Field, float, Value]] = {}
    found = list(found)
    places = {None, *(one.place.element for one in found)}
    for one in found[:MAX_SIGHTINGS]:
        for source, cost in sources_for(one.place, scope, one.field.name):
            patterns = {one.field.pattern, None} if source.label else {one.field.pattern}
            for pattern in patterns:
                candidate = replace(one.field, source=source, pattern=pattern)
                extra = bool(pattern) + bool(candidate.locale) / 2 + len(to_json(source)) / 1000
                extra += _crowding(one.place) if candidate.type in NUMERIC else 0
                priced.setdefault(to_json(candidate), (candidate, cost + extra, one.value))
    options: list[FieldCandidate] = []
    ambiguous = 0
    for candidate, cost, value in sorted(priced.values(), key=lambda entry: entry[1]):
        if ambiguous < MAX_OPTIONS / 2 or cost > 6 or not scope.is_page:
            (cell,) = read(candidate, [scope])
            if cell.value == value and (cell.element in places or not candidate.source.css):
                # Where a page lacks its own number, a neighbour's would be the first match.
                risky = scope.is_page and cell.matches > 1 and candidate.type in NUMERIC
                options.append(FieldCandidate(candidate, cost + 4 * risky))
                ambiguous += cell.matches > 1
        if len(options) == (MAX_OPTIONS if scope.is_page else 4 * MAX_OPTIONS):
            break
    return options


def _crowding(place: Place) -> float:
    """A long text, or a nameless box around the number, may hold other numbers in other rows."""
    box = place.element if place.is_shown and not place.own_text else None
    wraps = box is not None and not meaningful(box) and place.text in map(text_of, children(box))
    return min(len(place.text) / 25, 2) + 2 * wraps


def tried(options: Iterable[FieldCandidate], scopes: Sequence[RowScope]) -> list[FieldCandidate]:
    """Each with its cells. Of those that find the same things, only the cheapest is kept."""
    unique = {to_json(option.field): option for option in options}
    kept: dict[object, FieldCandidate] = {}
    for option in sorted(unique.values(), key=lambda option: option.cost):
        cells = option.cells or read(option.field, scopes)
        results = tuple((as_text(o.value), o.failed, o.element, o.matches > 1) for o in cells)
        kept.setdefault(
            (_family(option.field), results), FieldCandidate(option.field, option.cost, cells)
        )
    return list(kept.values())


def choose(
    options: Sequence[FieldCandidate], judge: Judge, fallbacks: int = MAX_FALLBACKS
) -> FieldCandidate:
    def worth(option: FieldCandidate) -> float:
        several = sum(o.matches > 1 for o in option.cells) / len(option.cells)
        return ROW * judge(option.cells) - option.cost - 2.5 * several * (not option.field.all)

    ranked = sorted(options, key=worth, reverse=True)
    leaders = ranked[:4]
    for _ in range(fallbacks):
        chains = [
            chain
            for leader in leaders
            for other in ranked[:40]
            for chain in (_chained(leader, other), _chained(other, leader))
            if chain
        ]
        leaders = sorted(leaders + chains, key=worth, reverse=True)[:3]
    return leaders[0]


def with_placeholders(candidate: Field, cells: Sequence[CellValue]) -> Field:
    """With the few words that stand for "no value" in some rows, such as "Sold out"."""
    wordy = [o.text for o in cells if o.failed and o.text and not any(map(str.isdigit, o.text))]
    few = len(set(wordy)) <= MAX_PLACEHOLDERS and len(wordy) <= 0.5 * len(cells)
    if few and candidate.type not in ("boolean", "currency") and all(len(t) < 60 for t in wordy):
        return replace(candidate, null_if=tuple(dict.fromkeys([*candidate.null_if, *wordy])))
    return candidate


@lru_cache(maxsize=4096)
def shape(text: str) -> str:
    """`£1,200.50` and `£3` as `£9`: the kind of text, without its digits and its words."""
    numbers = re.sub(r"\d(?:[\d.,'’ ]*\d)?", "9", text)
    return re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", numbers).replace(" ", "")


def _family(candidate: Field) -> bytes:
    """Equal for fields whose sources can stand in one list."""
    source = candidate.source
    key = _list_key(source)
    return to_json((key, replace(candidate, source=replace(source, **{key: ()}))))


def _list_key(source: Source) -> str:
    return next(
        k for k in ("json", "css", "xpath", "label", "column", "plain") if getattr(source, k)
    )


def _chained(first: FieldCandidate, second: FieldCandidate) -> FieldCandidate | None:
    """`second` where `first` finds nothing."""
    pairs = list(zip(first.cells, second.cells, strict=True))
    if not any(b.text and not a.text for a, b in pairs) or not any(a.text for a, _ in pairs):
        return None
    if first.field.source.column or _family(first.field) != _family(second.field):
        return None
    key = _list_key(first.field.source)
    both = getattr(first.field.source, key) + getattr(second.field.source, key)
    chained = replace(first.field, source=replace(first.field.source, **{key: both}))
    low, high = sorted((first.cost, second.cost))
    return FieldCandidate(chained, high + low / 3 + 1, [a if a.text else b for a, b in pairs])
