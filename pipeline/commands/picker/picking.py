"""From a click to a field or a link. `learn` finds the selector."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from msgspec.structs import replace

from pipeline.commands.picker.state import Click, Sample
from pipeline.commands.picker.view import Datum
from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.links import anchors_of, follow_source, selectors_for, targets
from pipeline.learn.search.names import cells_of, label_before, lineage, meaningful, words
from pipeline.learn.search.scopes import ParsedPage, RowScope
from pipeline.learn.teach.fields import blank_field, learn_field
from pipeline.model.errors import WinnowError
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import HEADINGS, Element, text_of
from pipeline.parse.selectors.matches import url_of
from pipeline.parse.urls import identity
from pipeline.parse.values import find_amounts

MAX_NAME = 40  # characters
MAX_PRICE_TEXT = 30  # characters: a longer text only mentions a price
MIN_DESCRIPTION = 80  # characters: about a sentence


@dataclass(frozen=True)
class Picked:
    """What a click was on."""

    target: Element | Datum
    page: ParsedPage
    row: RowScope | None  # None outside the rows
    absent: bool = False

    def text(self, kind: str = "text") -> str:
        """As an example for a field of that type."""
        if self.absent or isinstance(self.target, Datum):
            return self.target.text if isinstance(self.target, Datum) and not self.absent else ""
        if kind not in ("url", "media") and (shown := text_of(self.target)):
            return shown
        link = url_of(self.target, self.page.document)
        return (self.page.document.resolve(link) or "") if link else ""


def picked(sample: Sample, click: Click) -> Picked:
    page, target = sample.page(click.page), sample.view(click.page).target(click.node)
    scopes = sample.scopes(detail=click.page in sample.detail_urls)
    rows = [row for row in scopes if row.page is page]
    if isinstance(target, Datum):
        inside = (row for row in rows if id(row.node) in target.paths)
    else:
        holders = set(lineage(target))
        elements = [row for row in rows if isinstance(row.node, Element)]
        own = [row for row in reversed(elements) if row.node in holders]
        inside = (row for row in own or elements if row.part_with(target) is not None)
    return Picked(target, page, next(inside, None), click.absent)


def name_for(one: Picked, taken: Sequence[str]) -> str:
    stem = re.sub(r"\W+", "_", _label(one).lower()).strip("_")[:MAX_NAME] or "text"
    used = {name.casefold() for name in taken}
    spellings = (stem, *(f"{stem}_{n}" for n in range(2, len(used) + 3)))
    return next(name for name in spellings if name.casefold() not in used)


def _label(one: Picked) -> str:
    element = one.target
    if isinstance(element, Datum):
        return element.name if words(element.name) else f"column {element.name}"
    text, holders = text_of(element), list(lineage(element))
    if one.page.document.kind == "xml":
        return str(element.tag)
    if not text:
        return "image" if element.tag == "img" else "url"
    cells = cells_of(one.row.node, one.page.document) if one.row and one.row.in_table else {}
    if header := next((name for name, c in cells.items() if c in holders and words(name)), None):
        return header
    if len(text) < MAX_PRICE_TEXT and any(amount.currency for amount in find_amounts(text)):
        return "price"
    near = list(takewhile(lambda holder: text_of(holder) == text, holders))
    if any(holder.tag in HEADINGS for holder in near):
        return "name"
    said = (words(e.get("itemprop") or min(meaningful(e), default="")) for e in near)
    unnamed = "name" if any(holder.tag == "a" for holder in near) else ""
    unnamed = unnamed or ("description" if len(text) >= MIN_DESCRIPTION else "")
    return label_before(element) or next((parts[-1] for parts in said if parts), unnamed)


def learnt(old: Field, clicks: Sequence[Picked], rows: Sequence[RowScope]) -> Field | None:
    """The field that gives what was clicked, and that empties no other row if it can be helped."""
    given = {one.row: one.text(old.type) for one in clicks if one.row}
    clicked = {c.row: c.target for c in clicks if c.row and isinstance(c.target, Element)}

    def attempt(examples: dict[RowScope, str]) -> Field | None:
        found = any(examples.values()) and learn_field(old, examples, rows, clicked=clicked)
        return found.field if found else None

    new, last = attempt(given), clicks[-1]
    if new and isinstance(last.target, Datum) and last.row and len(given) == 1:
        key = "column" if last.page.document.file else "json"  # another may hold the same value
        path = last.target.paths[id(last.row.node)]
        return replace(new, source=replace(Source(), **{key: (path,)}))
    if old.source == Source():
        return new
    kept = {cell.row for cell in read(new, rows) if cell.filled} if new else set()
    lost = (c for c in read(old, rows) if c.filled and c.row not in kept and c.row not in given)
    anchor = next(lost, None)
    return (anchor and attempt({anchor.row: as_text(anchor.value)} | given)) or new


def next_source(one: Picked) -> Source:
    if isinstance(one.target, Datum):
        candidates = [Source(json=(path,)) for path in list(one.target.paths.values())[:1]]
        wanted = [identity(one.page.document.resolve(one.target.text) or "")]
    else:
        anchor = _anchor(one.target)
        priced = sorted(selectors_for(anchor, placed=True), key=lambda pair: pair[1])
        candidates = [source for source, _ in priced]
        wanted = [anchors_of(one.page).get(anchor, "")]
    if found := next((s for s in candidates if targets(s, one.page) == wanted), None):
        return found
    raise WinnowError(
        "That leads to no other page. If a script loads more, the spec needs `render`"
    )


def detail_source(one: Picked, sample: Sample) -> tuple[Source, str]:
    """What finds the clicked link and its like in the other rows, and where that link leads."""
    address, found = one.text("url"), None
    if isinstance(one.target, Element):
        address = one.page.document.resolve(_anchor(one.target).get("href", "").strip()) or ""
    if one.row and (links := learn_field(blank_field("url"), {one.row: address}, sample.rows)):
        urls = (
            one.page.document.resolve(as_text(c.value))
            for c in read(links.field, sample.rows)
            if c.filled
        )
        found = follow_source(
            set(map(identity, filter(None, urls))), sample.lists, sample.extract.rows
        )
    if found is None:
        raise WinnowError("Click a link inside one of the rows, such as its name")
    return found, one.page.document.resolve(address) or address


def _anchor(element: Element) -> Element:
    around = (*lineage(element), *element.iter("a"))
    anchor = next((e for e in around if e.tag == "a" and e.get("href")), None)
    if anchor is None:
        raise WinnowError("That is not a link")
    return anchor
