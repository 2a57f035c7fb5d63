"""Trying candidate fields on rows, and choosing the best, with fallbacks if they help."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from msgspec.structs import replace

from pipeline.learn.search.css import POSITION, SLIGHT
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
from pipeline.parse.selectors.matches import Node, place_of, url_of, value_of
from pipeline.parse.selectors.sources import Finder, compile_source
from pipeline.parse.values import is_former_name

MAX_OCCURRENCES = 12
MAX_CANDIDATES = 20  # that rest on names, and as many on positions
FEW_CANDIDATES = 5  # for a first try, and for whole pages, which are slow to search
MAX_FALLBACKS = 2
MAX_LEADERS = 4  # the best so far, for which a fallback is sought
MAX_PLACEHOLDERS = 3
MAX_PLACEHOLDER = 60  # characters

# On the scale of `css`.
RIGHT_ROW = 12  # one more right row outweighs any selector's cost
FIRST_OF_SEVERAL = 2.5  # it rests on the order of its matches
NEIGHBOURS_NUMBER = 4  # where a page lacks its own number, a neighbour's is the first match
UNSEEN_TEXT = 2.5  # metadata cuts, escapes and adds to the text that the reader sees
CROWDED = 2  # a long text or a nameless box, which may hold other numbers in other rows
CROWDED_TEXT = 50  # characters


@dataclass(eq=False, slots=True)
class CellValue:
    """What a field gives in one row."""

    row: RowScope
    value: Value = None
    failed: bool = False
    text: str = ""  # of its first match
    element: Element | None = None
    several: bool = False  # it is the first of several matches

    @property
    def filled(self) -> bool:
        return self.value not in (None, [])


@dataclass(frozen=True, eq=False)
class FieldCandidate:
    field: Field
    cost: float
    cells: list[CellValue] = dataclasses.field(default_factory=list)


Scorer = Callable[[Sequence[CellValue]], float]  # about 1 for each row that is right


def read(field: Field, scopes: Sequence[RowScope]) -> list[CellValue]:
    """Most candidates find the same things, so each match is converted only once."""
    in_row = bool(scopes) and not scopes[0].is_page
    modifiers = to_json(replace(field, source=Source(item=field.source.item)))
    reader = cache(lambda: FieldReader(field, in_row=in_row))

    def cell(row: RowScope) -> CellValue:
        nodes = _finder(field.source, in_row, field.type == "url")(row.node, row.document)
        element = place_of(nodes[0]) if nodes else None
        if element is not None and getattr(nodes[0], "is_tail", False):
            element = element.getparent()
        used = nodes if field.all or field.pattern or field.current else nodes[:1]
        key = (modifiers, element, len(nodes) > 1, *map(_identity, used))
        if key not in row.cells:
            said = nodes or field.default is not None
            value = reader().read(row.node, row.document, row.page.context) if said else None
            failed, text = (
                isinstance(value, FieldError),
                as_text(value_of(nodes[0])) if nodes else "",
            )
            row.cells[key] = CellValue(
                row, None if failed else value, failed, text, element, len(nodes) > 1
            )
        found: CellValue = row.cells[key]
        return found

    try:
        return list(map(cell, scopes))
    except (SpecError, PageError):
        return [CellValue(row) for row in scopes]


@lru_cache(maxsize=1024)
def _finder(source: Source, in_row: bool, as_url: bool) -> Finder:
    view = url_of if as_url else lambda node, _: value_of(node)
    return compile_source(source, in_row=in_row, view=view, traced=True)


def _identity(node: Node) -> object:
    return node if isinstance(node, Element | str) else repr(value_of(node))


def candidates_from(
    found: Sequence[Occurrence], scope: RowScope, most: int = MAX_CANDIDATES
) -> list[FieldCandidate]:
    """The cheapest fields that give the value in its own row: `most` of each kind."""
    priced: dict[bytes, tuple[Field, float, Value]] = {}
    elements = {None, *(one.place.element for one in found)}
    for number, one in enumerate(found[:MAX_OCCURRENCES]):
        extra = bool(one.field.locale) / 2 + (one.field.type in NUMERIC and _crowding(one.place))
        extra += SLIGHT * number / MAX_OCCURRENCES  # of equals, the first
        extra += UNSEEN_TEXT * (one.field.type == "text" and _is_metadata(one.place))
        todays = one.field.type == "money" and not is_former_name(one.field.name)
        for source, cost in sources_for(one.place, scope, one.field.name):
            cost += POSITION * (todays and is_former_name(repr(source).partition(":not(")[0]))
            for pattern in {one.field.pattern, None if source.label else one.field.pattern}:
                key = to_json(field := replace(one.field, source=source, pattern=pattern))
                total = (
                    cost + extra + bool(pattern) + len(to_json(source)) / 100_000
                )  # then the shorter
                if key not in priced or total < priced[key][1]:
                    priced[key] = field, total, one.value
    kinds: dict[object, list[FieldCandidate]] = {}
    most = min(most, FEW_CANDIDATES) if scope.is_page else most
    for field, cost, value in sorted(priced.values(), key=lambda entry: entry[1]):
        kept = kinds.setdefault((cost >= POSITION - 1, _family(field)), [])
        if sum(1 / (1 + 2 * c.cells[0].several) for c in kept) < most:
            (cell,) = cells = read(field, [scope])
            if cell.value == value and (cell.element in elements or not field.source.css):
                risky = scope.is_page and cell.several and field.type in NUMERIC
                kept.append(FieldCandidate(field, cost + NEIGHBOURS_NUMBER * risky, cells))
    return [FieldCandidate(one.field, one.cost) for kept in kinds.values() for one in kept]


def _is_metadata(place: Place) -> bool:
    return bool(place.holder.item) or place.attribute == "content"


def _crowding(place: Place) -> float:
    box = place.element if place.is_element else None
    wraps = box is not None and not meaningful(box) and place.text in map(text_of, children(box))
    return CROWDED * (min(len(place.text) / CROWDED_TEXT, 1) + wraps)


def tried(candidates: Iterable[FieldCandidate], scopes: Sequence[RowScope]) -> list[FieldCandidate]:
    """Each with its cells. Of those that find the same things, only the cheapest is kept."""
    seen: set[bytes] = set()
    kept: dict[object, FieldCandidate] = {}
    for one in sorted(candidates, key=lambda one: (one.cost, not one.cells)):
        if (key := to_json(one.field)) not in seen:
            seen.add(key)
            cells = one.cells or read(one.field, scopes)
            kept.setdefault(
                (_family(one.field), *cells), FieldCandidate(one.field, one.cost, cells)
            )
    return list(kept.values())


def choose(
    candidates: Sequence[FieldCandidate], scorer: Scorer, fallbacks: int = MAX_FALLBACKS
) -> FieldCandidate:
    @cache
    def worth(one: FieldCandidate) -> float:
        several = sum(cell.several for cell in one.cells) / len(one.cells) * (not one.field.all)
        return RIGHT_ROW * scorer(one.cells) - one.cost - FIRST_OF_SEVERAL * several

    ranked = sorted(candidates, key=worth, reverse=True)
    leaders = ranked[:MAX_LEADERS]
    for _ in range(fallbacks):
        pairs = ((leader, other) for leader in leaders for other in ranked[:MAX_CANDIDATES])
        chains = (chain for a, b in pairs for chain in (_chained(a, b), _chained(b, a)) if chain)
        leaders = sorted([*leaders, *chains], key=worth, reverse=True)[:MAX_LEADERS]
    return leaders[0]


def with_placeholders(field: Field, cells: Sequence[CellValue]) -> Field:
    """With the few words that stand for "no value" in some rows, such as "Sold out"."""
    wordy = [c.text for c in cells if c.failed and c.text and not any(map(str.isdigit, c.text))]
    few = len(set(wordy)) <= MAX_PLACEHOLDERS and 2 * len(wordy) <= len(cells)
    short = all(len(text) < MAX_PLACEHOLDER for text in wordy)
    if few and short and field.type not in ("boolean", "currency"):
        return replace(field, null_if=tuple(dict.fromkeys([*field.null_if, *wordy])))
    return field


def _family(field: Field) -> bytes:
    """Equal for fields whose sources can stand in one list."""
    key = _list_key(field.source)
    return to_json((key, replace(field, source=replace(field.source, **{key: ()}))))


def _list_key(source: Source) -> str:
    keys = ("hydration", "json", "css", "xpath", "label", "column")
    return next((key for key in keys if getattr(source, key)), "plain")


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
