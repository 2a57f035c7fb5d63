"""Trying candidate fields on rows, and choosing the best, with fallbacks if they help."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nsmallest
from itertools import islice, product, takewhile

from msgspec.structs import replace

from pipeline.learn.search.css import ANY_TAG, POSITION, POSITIONAL, SLIGHT, TELLING_TAG
from pipeline.learn.search.field_sources import ANY_TEXT, sources_for
from pipeline.learn.search.occurrences import NUMERIC, Occurrence
from pipeline.learn.search.scopes import RowScope, spread, varied
from pipeline.model.errors import PageError, SpecError
from pipeline.model.record import to_json
from pipeline.model.row import FieldError, Value, as_text
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.css import css_to_xpaths
from pipeline.parse.selectors.fields import FieldReader
from pipeline.parse.selectors.matches import place_of, url_of, value_of
from pipeline.parse.selectors.sources import Finder, compile_source
from pipeline.parse.values import is_former_name

MAX_OCCURRENCES = 12
MAX_CANDIDATES = 5  # that rest on names, and as many on positions. Each round adds as many again
MAX_ROUGH = 2  # the same, if there is to be one round only
MAX_TRIES = 12  # selectors that are read, for each candidate that is wanted
MAX_ROUNDS = 3
MAX_SEEDS = 3  # rows that selectors are derived from, in a round
MAX_SAMPLE = 10  # rows that a round adds to those that every candidate is tried on
MAX_CHECKED = 300  # rows that the best is checked on
MAX_FALLBACKS = 2
MAX_LEADERS, MAX_CHAINED = 4, 20  # the best so far, and those that may be their fallbacks
MAX_PLACEHOLDERS = 3
MAX_PLACEHOLDER = 60  # characters

# On the scale of `css`.
RIGHT_ROW = 12  # one more right row outweighs any selector's cost
FIRST_OF_SEVERAL = 2.5  # it rests on the order of its matches
UNSEEN_TEXT = 2.5  # metadata cuts, escapes and adds to the text that the reader sees
CLOSE_COST, CLOSE_CREDIT = 3, 0.25  # a rival that is dearer or worse by more was hardly meant
MODIFIER = 1  # a pattern, a fallback or, for half of it, a locale

_NAME = re.compile(r"[.#=][\w-]+")


@dataclass(eq=False, slots=True)
class CellValue:
    """What a field gives in one row."""

    row: RowScope
    value: Value = None
    failed: bool = False
    text: str = ""  # of its first match
    element: Element | None = None
    several: bool = False  # it is the first of several matches
    whole: bool = False  # it is all of the element's text

    @property
    def filled(self) -> bool:
        return self.value not in (None, [])


@dataclass(frozen=True, eq=False)
class FieldCandidate:
    field: Field
    cost: float
    cells: list[CellValue]


Scorer = Callable[[Sequence[CellValue]], list[float]]  # a credit for each cell: 1 if it is right
Locator = Callable[[RowScope], Sequence[Occurrence]]  # where a row has its value, if that is known


def read(field: Field, scopes: Sequence[RowScope]) -> list[CellValue]:
    """Most candidates find the same things, so each match is converted only once."""
    in_row, whole = bool(scopes) and not scopes[0].is_page, to_json(field)
    modifiers = to_json(replace(field, source=Source(item=field.source.item)))
    reader = cache(lambda: FieldReader(field, in_row=in_row))

    def cell(row: RowScope) -> CellValue:
        nodes = _finder(field.source, in_row, field.type == "url")(row.node, row.document)
        element = place_of(nodes[0]) if nodes else None
        if element is not None and getattr(nodes[0], "is_tail", False):
            element = element.getparent()
        used = nodes if field.all or field.pattern or field.current else nodes[:1]
        matched = (
            node if isinstance(node, Element | str) else repr(value_of(node)) for node in used
        )
        if (key := (modifiers, element, len(nodes) > 1, *matched)) not in row.cells:
            said = nodes or field.default is not None
            value = reader().read(row.node, row.document, row.page.context) if said else None
            failed = isinstance(value, FieldError)
            text = as_text(value_of(nodes[0])) if nodes else ""
            match = (element, len(nodes) > 1, bool(nodes) and element is nodes[0])
            row.cells[key] = CellValue(row, None if failed else value, failed, text, *match)
        found: CellValue = row.cells.setdefault(whole, row.cells[key])
        return found

    try:
        return [row.cells.get(whole) or cell(row) for row in scopes]
    except (SpecError, PageError):
        return [CellValue(row) for row in scopes]


@lru_cache(maxsize=1024)
def _finder(source: Source, in_row: bool, as_url: bool) -> Finder:
    view = url_of if as_url else lambda node, _: value_of(node)
    return compile_source(source, in_row=in_row, view=view, traced=True)


def values_of(cells: Iterable[CellValue]) -> list[Value]:
    return [cell.value for cell in cells]


def best_fields(
    seeds: Sequence[RowScope],
    rows: Sequence[RowScope],
    locate: Locator,
    scorer: Scorer,
    fallbacks: int = MAX_FALLBACKS,
    rounds: int = MAX_ROUNDS,
    *,
    mixed: bool = False,
) -> list[FieldCandidate]:
    """The best first. Each has its cells in a sample of the `rows`, which starts with the `seeds`.

    Selectors come from the seeds. Each round adds rows that the best so far is not right in, to
    the sample and to the seeds. With `mixed`, CSS and XPath may be each other's fallbacks.
    """
    checked = list(dict.fromkeys([*seeds, *spread(rows, MAX_CHECKED)]))
    sample, odd, sources = list(seeds), checked, list(seeds)
    pool: list[FieldCandidate] = []
    ranked: list[FieldCandidate] = []
    for turn in range(1, rounds + 1):
        sample += varied([row for row in odd if row not in sample], MAX_SAMPLE)
        for row in sources:
            most = MAX_CANDIDATES * turn if rounds > 1 else MAX_ROUGH
            found = candidates_from(locate(row), row, most)
            pool += found if len(checked) > 1 else _up_to_a_sure_one(found)
        if mixed:
            pool += [_in_xpath(o) for o in pool if o.field.source == Source(css=o.field.source.css)]
        before, ranked = ranked[:1], _ranked(pool, sample, scorer, fallbacks)
        if not ranked or rounds == 1:
            continue
        credits = scorer(cells := read(ranked[0].field, checked))
        odd = [cell.row for cell, credit in zip(cells, credits, strict=True) if credit < 1]
        untried = (n for n, row in enumerate(checked) if credits[n] <= 0 and row not in sample)
        sample += [checked[n] for n in nsmallest(MAX_SEEDS, untried, key=credits.__getitem__)]
        fresh = (row for row in varied(odd, MAX_SAMPLE) if row not in sources and locate(row))
        sources = [*seeds, *islice(fresh, MAX_SEEDS)]
        settled = before and before[0].field == ranked[0].field and len(sources) == len(seeds)
        if settled or len(checked) == 1 or not (odd or any(cell.several for cell in cells)):
            break
    return ranked


def _worth(one: FieldCandidate, scorer: Scorer) -> float:
    several = sum(cell.several for cell in one.cells) / len(one.cells) * (not one.field.all)
    return RIGHT_ROW * sum(scorer(one.cells)) - one.cost - FIRST_OF_SEVERAL * several


def _up_to_a_sure_one(found: Iterable[FieldCandidate]) -> Iterator[FieldCandidate]:
    """With no other row to try them on, nothing dearer can beat one that has a single match."""
    for one in found:
        yield one
        if not one.cells[0].several:
            return


def candidates_from(
    found: Sequence[Occurrence], scope: RowScope, most: int
) -> Iterator[FieldCandidate]:
    """The fields that give the value in its own row, the cheapest first: `most` of each kind."""
    elements = {None, *(one.place.element for one in found)}
    kept: Counter[object] = Counter()
    tries: Counter[object] = Counter()
    for cost, source, pattern, one in scope.document.once(_priced, tuple(found), scope):
        link = one.place.element if one.place.attribute == "href" else None  # each gets its turn
        kind = (cost >= POSITIONAL, _list_key(source), source.item, pattern, one.field.locale, link)
        if kept[kind, False] < most and tries[kind] < MAX_TRIES * most:
            tries[kind] += 1
            field = replace(one.field, source=source, pattern=pattern)
            (match,) = read(Field("", source), [scope])  # a wrong text may be slow to convert
            fits = match.element in elements or not source.css
            if fits and (cell := read(field, [scope])[0]).value == one.value:
                kept[kind, cell.several] += 1
                if kept[kind, cell.several] <= most:
                    yield FieldCandidate(field, cost, [cell])


def _priced(
    found: Sequence[Occurrence], scope: RowScope
) -> list[tuple[float, Source, str | None, Occurrence]]:
    """The ways to read each occurrence, the cheapest first."""
    ways = []
    for number, one in enumerate(found[:MAX_OCCURRENCES]):
        field, place = one.field, one.place
        extra = MODIFIER / 2 * bool(field.locale) + SLIGHT * number / MAX_OCCURRENCES
        is_metadata = bool(place.holder.item) or place.attribute == "content"
        extra += UNSEEN_TEXT * (field.type == "text" and is_metadata)
        todays = field.type == "money" and not is_former_name(field.name)
        for source, cost in sources_for(place, scope, field.name):
            written = " ".join(getattr(source, _list_key(source)))
            cost += extra + POSITION * (todays and is_former_name(written))
            for pattern in dict.fromkeys([field.pattern, None if source.label else field.pattern]):
                ways.append((cost + MODIFIER * bool(pattern), source, pattern, one))
    ways.sort(key=lambda way: way[0])
    cheapest = {
        (source, pattern, one.field.locale): n
        for n, (_, source, pattern, one) in reversed(list(enumerate(ways)))
    }
    return [ways[n] for n in sorted(cheapest.values())]


def _ranked(
    pool: list[FieldCandidate], rows: Sequence[RowScope], scorer: Scorer, fallbacks: int
) -> list[FieldCandidate]:
    """With fallbacks where they help. Of those that find the same things, only the cheapest."""
    worth = cache(lambda one: _worth(one, scorer))
    distinct: dict[object, FieldCandidate] = {}
    for one in sorted(pool, key=lambda one: one.cost):
        cells = read(one.field, rows)
        distinct.setdefault(
            (_family(one.field), *cells), FieldCandidate(one.field, one.cost, cells)
        )
    ranked = sorted(distinct.values(), key=worth, reverse=True)
    others = ranked[:MAX_CHAINED]
    for _ in range(fallbacks):
        pairs = product(ranked[:MAX_LEADERS], others)
        chains = (both for a, b in pairs for both in (_chained(a, b), _chained(b, a)) if both)
        ranked = sorted([*ranked, *chains], key=worth, reverse=True)
    return ranked


def rivals(ranked: Sequence[FieldCandidate], scorer: Scorer) -> Iterator[FieldCandidate]:
    """Those that are as right as the first and hardly dearer, but give other values."""
    best, *rest = ranked
    least = sum(scorer(best.cells)) - CLOSE_CREDIT
    close = (o for o in rest if o.cost < best.cost + CLOSE_COST and sum(scorer(o.cells)) >= least)
    return (one for one in close if values_of(one.cells) != values_of(best.cells))


def with_spare(field: Field, found: Sequence[Occurrence], page: RowScope) -> Field:
    """One page cannot show which names the others keep, so other names make a fallback.

    Not for a number: on a page without its own, that would read a neighbour's.
    """
    names = set(_NAME.findall(" ".join(field.source.css))) if field.type not in NUMERIC else set()
    spares = takewhile(lambda one: one.cost < ANY_TAG, candidates_from(found, page, MAX_TRIES))
    for spare in (one.field for one in spares) if names else ():
        css = spare.source.css
        if _family(spare) == _family(field) and names.isdisjoint(_NAME.findall(css[0])):
            return replace(field, source=replace(field.source, css=field.source.css + css))
    return field


def with_placeholders(field: Field, rows: Sequence[RowScope]) -> Field:
    """With the few words that stand for "no value" in some rows, such as "Sold out"."""
    failed = (cell.text for cell in read(field, rows) if cell.failed)
    wordy = [text for text in failed if text and not any(map(str.isdigit, text))]
    few = len(set(wordy)) <= MAX_PLACEHOLDERS and 2 * len(wordy) <= len(rows)
    short = all(len(text) < MAX_PLACEHOLDER for text in wordy)
    if few and short and field.type not in ("boolean", "currency"):
        return replace(field, null_if=tuple(dict.fromkeys([*field.null_if, *wordy])))
    return field


def past_pictures(field: Field, rows: Sequence[RowScope]) -> Field:
    """Where a text's first match is only a badge or an icon, a pattern goes on to the next."""
    blank = [cell for cell in read(field, rows) if cell.several and not cell.text]
    pictured = all(
        c.element is not None and c.element.xpath("self::*[not(self::td)]//img") for c in blank
    )
    if field.type != "text" or field.pattern or field.all or not (blank and pictured):
        return field
    return replace(field, pattern=".+")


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
    ours, theirs = first.field, second.field
    low, high = sorted((first.cost, second.cost))
    if ours.source.column or high >= ANY_TEXT or _family(ours) != _family(theirs):
        return None
    key = _list_key(ours.source)
    both = replace(ours.source, **{key: getattr(ours.source, key) + getattr(theirs.source, key)})
    cells = [a if a.text else b for a, b in pairs]
    return FieldCandidate(replace(ours, source=both), high + low / 3 + MODIFIER, cells)


def _in_xpath(one: FieldCandidate) -> FieldCandidate:
    """Hard to read, but a field's fallbacks are all of one kind."""
    paths = (css_to_xpaths(css, xml=False, whole_page=False)[0] for css in one.field.source.css)
    field = replace(one.field, source=Source(xpath=tuple(paths)))
    return FieldCandidate(field, one.cost + TELLING_TAG, one.cells)
