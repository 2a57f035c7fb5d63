"""The further pages that a draft can be tried on: a row's own page, and a page's siblings."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.links import address_of, anchors_of
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import ParsedPage, RowScope, spread
from pipeline.learn.search.sibling_rows import resembling
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.fields import blank_field, learn_field

MAX_LINKS = 3  # of the example's row that are fetched in search of a value
MAX_SIBLINGS = 2
MIN_SAME_TEMPLATE = 0.6  # of their tags and classes

_PAGE = re.compile(r"(?:https?:)?/(?!.*\.(?:jpe?g|png|gif|webp|avif|svg|pdf)\b)\S*", re.I)


def link_columns(table: DraftTable) -> Iterator[dict[RowScope, str]]:
    """For each link of the example's row, where its like lead in all the rows."""
    model = table.models[0]
    places = (
        p for p in places_in(model) if p.attribute == "href" or (p.leaf and _PAGE.fullmatch(p.text))
    )
    urls = (model.document.resolve(place.text) or "" for place in places if place.text[0] != "#")
    # A link that changes something, such as "add to basket", usually has a query.
    for url in sorted(dict.fromkeys(filter(_PAGE.fullmatch, urls)), key=lambda url: "?" in url)[
        :MAX_LINKS
    ]:
        if learned := learn_field(blank_field("url"), {model: url}, table.rows):
            column = {
                cell.row: cell.value for cell in read(learned.field, table.rows) if cell.filled
            }
            if 2 * len(set(column.values())) > len(column):
                yield column


def sibling_addresses(page: ParsedPage) -> list[str]:
    """The page's links whose addresses are built like its own."""
    own, urls = _form(page.document.url), (address_of(a, page) for a in anchors_of(page))
    return spread([url for url in dict.fromkeys(urls) if _form(url) == own], MAX_SIBLINGS)


def is_sibling(page: ParsedPage, other: ParsedPage) -> bool:
    return (
        other.document.kind == "html" and resembling(page.whole, other.whole) >= MIN_SAME_TEMPLATE
    )


def _form(url: str) -> object:
    parts = urlsplit(url)
    folders = parts.path.strip("/").split("/")[:-1]
    fixed = [folder for folder in folders[:1] if not re.search(r"\d", folder)]
    return (
        parts.netloc,
        fixed,
        len(folders),
        bool(re.search(r"\d", url.split("/", 3)[-1])),
        parse_qs(parts.query).keys(),
    )
