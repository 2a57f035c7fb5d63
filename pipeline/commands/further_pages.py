"""Settling a draft on a few more pages: the next one, a row's own, or a page's siblings."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from pipeline.learn.search.links import continues, first_url, follow_source, next_control
from pipeline.learn.search.scopes import ParsedPage, matches, varied
from pipeline.learn.teach.doubts import Doubt
from pipeline.learn.teach.draft import Draft, Examples, draft
from pipeline.learn.teach.examples import as_on_page, is_on_page
from pipeline.learn.teach.fields import is_in_row
from pipeline.learn.teach.paging import (
    MAX_SIBLINGS,
    guesses,
    is_sibling,
    link_columns,
    says_more,
    sibling_addresses,
    stated_total,
)
from pipeline.learn.teach.suggestion import lists_products
from pipeline.model.errors import WinnowError
from pipeline.model.spec import Extract, Source
from pipeline.model.wording import printable
from pipeline.parse.urls import identity

Fetch = Callable[[str], ParsedPage | None]  # None for a page that cannot be had


def settled(pages: Sequence[ParsedPage], examples: Examples, fetch: Fetch | None) -> Draft:
    """The whole draft. Without `fetch`, as for a saved file, it rests on `pages` alone."""
    if not examples and _shows_one_product(pages[0]):
        return Draft(Extract(auto="product", key=("url",)))
    drafted = cache(lambda pairs: draft(pages, pairs))

    def as_list(pairs: Examples) -> Draft:
        return _with_total(_with_paging(drafted(pairs), pages, pairs, fetch), pages[0])

    absent = _beyond_the_row(pages, examples, drafted) if fetch else set()
    listed = tuple(pair for pair in examples if pair[0] not in absent)
    if fetch and absent and listed and drafted(listed).extract.rows:
        unlisted = [pair for pair in examples if pair[0] in absent]
        if detailed := _with_detail(as_list(listed), pages, unlisted, fetch):
            return detailed
    if (found := drafted(tuple(examples))).extract.rows:
        return as_list(tuple(examples))
    others = map(fetch, sibling_addresses(pages[0])) if fetch and len(pages) == 1 else ()
    siblings = [other for other in others if other and is_sibling(pages[0], other)]
    return draft([*pages, *siblings], examples, one_row=True) if siblings else found


def _beyond_the_row(
    pages: Sequence[ParsedPage], examples: Examples, drafted: Callable[[Examples], Draft]
) -> set[str]:
    """The fields that the example's row lacks, although a menu or a pager may have their texts."""
    shown = tuple(pair for pair in examples if any(is_on_page(*pair, page) for page in pages))
    first = {name: text for name, text in reversed(examples) if text}
    for pairs in filter(None, (shown, shown[:1])):
        with suppress(WinnowError):
            if (table := drafted(pairs).table) and table.source:
                return {name for name in first if not is_in_row(name, first[name], table.models[0])}
    return set()


def _shows_one_product(page: ParsedPage) -> bool:
    from pipeline.extract.auto import read_products

    if page.document.kind != "html" or lists_products(page):
        return False
    found = read_products(page.document, "product", page.context)
    is_stated = bool(matches(page, Source(item="Product")))
    return any(is_stated or product["price"] is not None for product in found)


def _with_paging(
    found: Draft, pages: Sequence[ParsedPage], examples: Examples, fetch: Fetch | None
) -> Draft:
    """Paging is kept if the next page has other rows, and those rows help to settle the fields."""
    first, rows = pages[0], found.extract.rows
    assert rows
    address = first_url(found.next, first) if found.next else None
    hints = [] if found.next else guesses(first, rows)
    attempts = [(found, address)] if address else [(replace(found, paging=p), u) for p, u in hints]
    if not attempts:
        sign = not found.next and (next_control(first, matches(first, rows)) or says_more(first))
        said = f'"{printable(sign or "", 40)}" suggests further pages, but no link leads there. '
        return _doubted(found, said + "Add `paging` or `render` under `fetch`.") if sign else found
    if not fetch:
        said = "`paging` is a guess, since a file has no next page to try it on."
        return found if address else _doubted(attempts[0][0], said)
    for attempt, url in attempts:
        if identity(url) in {identity(page.document.url) for page in pages}:
            return attempt
        if (second := fetch(url)) is None and address:
            return _doubted(found, f"`next` was not tried, as {printable(url)} could not be read.")
        if (
            second
            and continues(first.document, second.document)
            and _has_other_rows(second, first, rows)
        ):
            with suppress(WinnowError):
                if (both := draft([*pages, second], examples)).extract.rows:
                    return replace(both, next=attempt.next, paging=attempt.paging)
            return attempt
    said = "What seems to be the next page does not continue the list, so there is no paging."
    return _doubted(replace(found, next=None), said)


def _has_other_rows(second: ParsedPage, first: ParsedPage, rows: Source) -> bool:
    """An API ignores a parameter that it does not know, and answers with its first page."""
    more = matches(second, rows)[:1]
    return bool(more) and (not isinstance(more[0], dict | list) or more != matches(first, rows)[:1])


def _with_total(found: Draft, page: ParsedPage) -> Draft:
    """Only a count that the crawl can reach: any other would make every run incomplete."""
    size = len(matches(page, found.extract.rows or Source()))
    if not (stated := stated_total(page, size)):
        return found
    field, total = stated
    if total == size or found.next or found.paging:
        return replace(found, extract=replace(found.extract, total=field))
    said = f"The page counts {total:,} rows and has {size:,}, but no link leads to the rest."
    return _doubted(found, said)


def _with_detail(
    found: Draft, pages: Sequence[ParsedPage], examples: Examples, fetch: Fetch
) -> Draft | None:
    """From the link of the example's row that leads to the examples which the list lacks."""
    table, rows = found.table, found.extract.rows
    for column in link_columns(table) if table and rows else ():
        assert table
        own = [page for row in table.models if row in column and (page := fetch(column[row]))]
        if not own or not _are_shown(examples, own):
            continue
        others = varied([row for row in column if row not in table.models], MAX_SIBLINGS)
        more = filter(None, (fetch(column[row]) for row in others))
        detail = draft([*own, *more], examples, one_row=True)
        fields = tuple(field for field in detail.extract.fields if not field.source.page)
        read_on = list(dict.fromkeys(row.page for row in table.rows)) or pages
        follow = follow_source(set(map(identity, column.values())), read_on, rows)
        doubts = found.doubts + tuple(replace(d, rows=(), example={}) for d in detail.doubts)
        taken = {field.name.casefold() for field in fields}
        kept = tuple(field for field in found.extract.fields if field.name.casefold() not in taken)
        extract = replace(found.extract, fields=kept, detail=fields)
        return replace(found, extract=extract, follow=follow, doubts=doubts) if follow else None
    return None


def _are_shown(examples: Examples, pages: Sequence[ParsedPage]) -> bool:
    try:
        for name, text in examples:
            as_on_page(name, text, pages)
    except WinnowError:
        return False
    return True


def _doubted(found: Draft, message: str) -> Draft:
    return replace(found, doubts=(*found.doubts, Doubt("paging", message)))
