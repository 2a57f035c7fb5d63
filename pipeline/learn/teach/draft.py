"""Deciding what a page's rows are, and learning each field in them."""

from collections.abc import Iterator, Sequence
from math import inf

from pipeline.learn.search.field_candidates import read, shape
from pipeline.learn.search.labels import label_before
from pipeline.learn.search.links import next_link
from pipeline.learn.search.names import HEADINGS, aside_of, lineage
from pipeline.learn.search.occurrences import Occurrence, surest
from pipeline.learn.search.row_candidates import RowCandidate, row_candidates
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, scopes_of, spread
from pipeline.learn.teach.examples import Example, as_on_page, groupings, targets_for
from pipeline.learn.teach.fields import learn_field, locate
from pipeline.learn.teach.keys import choose_key
from pipeline.learn.teach.suggestion import suggest
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.spec import Extract, Field, Paging, Source
from pipeline.model.wording import printable
from pipeline.parse.markup.text import Element, text_of

MAX_ROWS = 300
MAX_LAYOUTS = 6


class Draft(Record, frozen=True):
    extract: Extract
    next: Source | None = None
    paging: Paging | None = None
    on_json: bool = False  # the pages are JSON, so a bare selector is JMESPath


def draft(pages: Sequence[ParsedPage], pairs: Sequence[tuple[str, str]]) -> Draft:
    """Raises WinnowError if the examples are not on the pages, or not in one row."""
    on_json = pages[0].document.kind == "json"
    if not pairs and _is_one_product(pages[0]):
        return Draft(Extract(auto="product", key=("url",)), on_json=on_json)
    suggested = [] if pairs else list(suggest(pages[0]).items())
    if not pairs and not suggested:
        raise WinnowError("the page has no list to propose: give --example FIELD=VALUE")
    for grouping in groupings(pairs or suggested):
        examples = [{n: as_on_page(n, text, pages) for n, text in row.items()} for row in grouping]
        for rows in _row_sources(examples, pages):
            if extract := _extract(rows, examples, pages, lenient=not pairs):
                found = (next_link(page, matches(page, rows)) for page in pages if rows)
                return Draft(extract, next(filter(None, found), None), on_json=on_json)
    shown = printable(", ".join(f'{name}="{text}"' for name, text in pairs or suggested), 300)
    raise WinnowError(
        f"the examples are on the page, but no row holds them together ({shown}). Take each "
        "row's values from one item, and repeat a field to start another row"
    )


def _is_one_product(page: ParsedPage) -> bool:
    if page.document.kind != "html" or len(matches(page, Source(item="Product"))) != 1:
        return False
    return not matches(page, Source(item="ItemList"))


def _row_sources(examples: list[Example], pages: Sequence[ParsedPage]) -> Iterator[Source | None]:
    """None stands for the whole page as one row."""
    example = {name: text for name, text in max(examples, key=len).items() if text}
    for page in pages:
        seen = [surest(locate(name, text, page.whole)) for name, text in example.items()]
        if not example or not all(seen):
            continue
        needs = [targets_for(name, text, page) for name, text in example.items()]
        found = row_candidates(needs, page, pages)[:MAX_LAYOUTS]
        if found and _is_about_one_thing(found[0], example, seen, page):
            yield None
        yield from (candidate.source for candidate in found)
        if found or not _from_different_rows(example, seen, page):
            yield None


def _is_about_one_thing(
    candidate: RowCandidate, example: Example, seen: Sequence[list[Occurrence]], page: ParsedPage
) -> bool:
    """Whether the list that has the examples is only a part of a page about them."""
    row = candidate.row
    if page.document.kind == "json":
        return (
            all(any(s.place.leaf and "[" not in s.place.leaf.path for s in found) for found in seen)
            and "*" not in candidate.source.json[0]
        )
    stated = all(any(one.place.holder.item == "Product" for one in found) for found in seen)
    if stated and _is_one_product(page) and getattr(row, "tag", None) != "tr":
        return True
    headline = _headline(seen)
    if headline is not None and len(list(page.document.root.iter("h1"))) <= 2:
        return row is None or not _is_listed_under(headline, row, candidate.size, seen)
    if row is not None and aside_of(row) is not None:
        return all(
            any(aside_of(e) is None for one in found for e in _holders(one)[:1]) for found in seen
        )
    return len(example) == 1 and _is_a_property(candidate, seen[0], page)


def _is_listed_under(
    headline: Element, row: Element, size: int, seen: Sequence[list[Occurrence]]
) -> bool:
    """Whether the headline names a list, such as a category, and the row has the other values."""
    inside = [found for found in seen if any(row in _holders(one) for one in found)]
    repeated = any(headline in _holders(one) for found in inside for one in found)
    return len(inside) > 1 and not repeated and size > 2 and aside_of(row) is None


def _holders(one: Occurrence) -> list[Element]:
    return [] if one.place.element is None else list(lineage(one.place.element))


def _headline(seen: Sequence[list[Occurrence]]) -> Element | None:
    holders = (holder for found in seen for one in found for holder in _holders(one))
    return next(filter(_is_headline, holders), None)


def _is_headline(element: Element) -> bool:
    """An `h1`, or a lesser heading that the page is named after."""
    if element.tag not in HEADINGS[1:]:
        return element.tag == "h1"
    title = element.getroottree().findtext("head/title") or ""
    return bool(text := text_of(element)) and title.strip().startswith(text)


def _is_a_property(candidate: RowCandidate, found: list[Occurrence], page: ParsedPage) -> bool:
    """One value beside a label, in a list whose other values are of other kinds."""
    one = found[0]
    if one.place.element is None or label_before(one.place.element) is None:
        return False
    texts = [
        o.text
        for o in read(
            Field("", Source(css=("td", "+ dd", "*:last-child"))),
            scopes_of(candidate.source, [page]),
        )
    ]
    return sum(shape(text) == shape(one.place.text) for text in texts) < 0.7 * len(texts)


def _from_different_rows(
    example: Example, seen: Sequence[list[Occurrence]], page: ParsedPage
) -> bool:
    """Whether each value is an entry of the same list, which a page of one row would hide."""
    if _headline(seen) is not None or (
        page.document.kind == "json"
        and not any(
            all(one.place.leaf and "[" in one.place.leaf.path for one in found) for found in seen
        )
    ):
        return False
    name, text = next(iter(example.items()))
    for candidate in row_candidates([targets_for(name, text, page)], page, [page])[:1]:
        rows = scopes_of(candidate.source, [page])[:MAX_ROWS]
        labelled = any(label_before(e) for one in seen[0] for e in _holders(one)[:1])
        if not labelled and all(
            any(locate(*pair, row) for row in rows) for pair in example.items()
        ):
            return True
    return False


def _extract(
    rows: Source | None, examples: list[Example], pages: Sequence[ParsedPage], *, lenient: bool
) -> Extract | None:
    everything = scopes_of(rows, pages)
    homes = [_home(example, everything) for example in examples]
    found = [home for home in homes if home]
    if len(found) < len(homes):
        return None
    scopes = list(dict.fromkeys([*found, *spread(everything, MAX_ROWS)]))
    fields = []
    for name in dict.fromkeys(name for example in examples for name in example):
        given = {
            scopes.index(home): e[name]
            for home, e in zip(found, examples, strict=True)
            if name in e
        }
        if len(given) < len({e[name] for e in examples if name in e}):
            return None
        if field := learn_field(name, given, scopes):
            fields.append(field)
        elif not lenient:
            return None
    if not fields or (len(scopes) > 1 and rows and _is_lone(fields, scopes)):
        return None
    key, extra = choose_key(fields, scopes)
    return Extract(rows, (*fields, *filter(None, [extra])), key=key)


def _is_lone(fields: Sequence[Field], scopes: Sequence[RowScope]) -> bool:
    """Whether only one row has most of the values, so that the others are just parts of a page."""
    by_row = zip(*(read(field, scopes) for field in fields), strict=True)
    return sum(2 * sum(o.filled for o in row) > len(fields) for row in by_row) < 2


def _home(example: Example, scopes: Sequence[RowScope]) -> RowScope | None:
    """The row in which the example's values are the least doubtful."""
    best, least = None, inf
    for scope in scopes:
        if (doubt := _doubt(example, scope)) < least:
            best, least = scope, doubt
        if not least:
            break
    return best


def _doubt(example: Example, scope: RowScope) -> float:
    """A value beside the row counts for a little less than one inside it."""
    doubt = 0.0
    for name, text in example.items():
        if text and doubt < inf:
            doubts = (
                one.doubt + (one.place.element is not None and scope.node not in _holders(one)) / 4
                for one in locate(name, text, scope)
            )
            doubt += min(doubts, default=inf)
    return doubt
