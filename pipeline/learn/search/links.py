"""The way to a list's next page, and selectors for sets of links."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from pipeline.learn.search.css import POSITION, SLIGHT, TELLING_TAG, attribute_test, paths
from pipeline.learn.search.data import leaves
from pipeline.learn.search.field_sources import Priced
from pipeline.learn.search.names import lineage, naming, words
from pipeline.learn.search.scopes import ParsedPage
from pipeline.model.errors import PageError, SpecError
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import links
from pipeline.parse.urls import identity

BY_TEXT = 4  # on the scale of `css`: words change less often than positions
MAX_NEXT_LINKS = 5
MAX_OTHER_LINKS = 2  # that a selector of numbered pages may find: the next and the last

_NEXT = re.compile(
    r"\W*(?:(?:go to |show |load |view )?(?:next|more|older)(?: \d+)?"
    r"(?: (?:page|results|products|items|posts|entries))?|weiter|nächste(?: seite)?|vor"
    r"|(?:page )?suivante?|(?:página )?siguiente|próxim[ao]|seguinte|avanti|successiv[ao]"
    r"|volgende|nästa|neste|næste|następna|dalej|další|далее|次へ|次のページ|下一页|다음)\W*",
    re.I,
)
_PAGE_WORDS = words("page pages seite pagina página sida strona index html htm php start offset")
_ARROWS = ("›", ">", "→", "❯", "»", ">>")
_PAGER = re.compile(r"\b(?:pagination|pager|paging|pages|paginator|page numbers?)\b")


def targets(source: Source, page: ParsedPage) -> list[str]:
    """The identities of the other pages that a source links to."""
    try:
        found = [identity(link.url) for link in links(page.document, source) if link.url]
    except (PageError, SpecError):
        return []
    return [url for url in dict.fromkeys(found) if url != identity(page.document.url)]


def next_link(page: ParsedPage, rows: Sequence[object] = ()) -> Source | None:
    """What the page itself calls its next page, or else its numbered pages."""
    if page.document.kind == "json":
        return next((s for s, _ in _json_next(page) if targets(s, page)), None)
    inside = {row for row in rows if isinstance(row, Element)}
    anchors = [a for a in anchors_of(page) if inside.isdisjoint(lineage(a))]
    marked = sorted((a for a in anchors if _nextness(a)), key=_nextness, reverse=True)
    for anchor in marked[:MAX_NEXT_LINKS]:
        wanted = [address_of(anchor, page)]
        for source, cost in sorted(selectors_for(anchor), key=lambda priced: priced[1]):
            if cost < POSITION and _says_next(source) and targets(source, page) == wanted:
                return source
    return _numbered(anchors, page)


def next_control(page: ParsedPage, rows: Sequence[object]) -> str | None:
    """The words of a button or a script's link that asks for more rows."""
    inside = {row for row in rows if isinstance(row, Element)}
    for control in (
        page.document.root.iter("a", "button", "input") if page.document.kind == "html" else ()
    ):
        said = text_of(control) or control.get("value") or control.get("aria-label", "")
        paged = _NEXT.fullmatch(said) or (said == "2" and _in_pager(control))
        dead = control.get("disabled") is not None or "disabled" in naming(control)
        if paged and not dead and said.lower() != "more" and inside.isdisjoint(lineage(control)):
            return said
    return None


def continues(first: ParsedPage, second: ParsedPage) -> bool:
    """Whether it is more of the same list. A manual calls its next chapter "next" too."""
    addresses = (urlsplit(page.document.url).path for page in (first, second))
    if first.document.kind == "json" or _differ_in_number(*addresses):
        return True
    titles = (page.document.root.findtext("head/title") or "" for page in (first, second))
    return _differ_in_number(*titles)


def _differ_in_number(one: str, other: str) -> bool:
    return all(len(word) < 3 or word in _PAGE_WORDS for word in set(words(one)) ^ set(words(other)))


def anchors_of(page: ParsedPage) -> list[Element]:
    if page.document.kind == "json":
        return []
    here = identity(page.document.url)
    found = (a for a in page.document.root.iter("a", "link") if a.get("href"))
    return [
        a for a in found if address_of(a, page).startswith("http") and address_of(a, page) != here
    ]


def address_of(anchor: Element, page: ParsedPage) -> str:
    return identity(page.document.resolve(anchor.get("href", "").strip()) or "")


def selectors_for(anchor: Element, *, placed: bool = False) -> Iterator[Priced]:
    """By its names and place, and by what it says if that is "next"."""
    tag = str(anchor.tag)
    if "next" in anchor.get("rel", "").split():
        test = "[rel=next]" if anchor.get("rel") == "next" else "[rel~=next]"
        yield Source(css=(tag + test,)), SLIGHT * (tag == "link")
    for name in ("aria-label", "title"):
        if _NEXT.fullmatch(said := anchor.get(name, "")):
            yield Source(css=(tag + attribute_test(name, said),)), TELLING_TAG - 5 * SLIGHT
    if _NEXT.fullmatch(text := text_of(anchor)) or text in _ARROWS:
        if '"' not in text and "\xa0" not in "".join(anchor.itertext()):
            yield Source(xpath=(f'//a[normalize-space()="{text}"]',)), BY_TEXT
        yield Source(css=(f'a:contains("{max(text.split(), key=len)}")',)), BY_TEXT + 1
    for step in paths(anchor, anchor.getroottree().getroot(), "next", placed=placed):
        yield Source(css=(step.css,)), step.cost


def _says_next(source: Source) -> bool:
    """`.pager a` is the next link on the first page only."""
    written = " ".join(source.css + source.xpath)
    return bool(re.search(r'next|more|older|"|\[(?:aria-label|title)=', written, re.I))


def _nextness(anchor: Element) -> int:
    """A rank: by its `rel`, its words, its class, and last an arrow. 0 if nothing says so."""
    if "next" in anchor.get("rel", "").split():
        return 4
    said = (text_of(anchor), anchor.get("aria-label", ""), anchor.get("title", ""))
    if any(_NEXT.fullmatch(text) and text.strip(" .…").lower() != "more" for text in said):
        return 3
    parent = anchor.getparent()
    if "next" in f"{naming(anchor)} {'' if parent is None else naming(parent)}".split():
        return 2
    return int(said[0] in (*_ARROWS[:4], "More")) or (said[0] in _ARROWS and _in_pager(anchor))


def _in_pager(anchor: Element) -> bool:
    return any(
        _PAGER.search(f"{naming(e)} {e.get('aria-label', '').lower()}") for e in lineage(anchor)
    )


def _numbered(anchors: Sequence[Element], page: ParsedPage) -> Source | None:
    numbered = [anchor for anchor in anchors if text_of(anchor).isdecimal()]
    paged = [a for a in numbered if _in_pager(a) or re.search(r"page|\bp=", a.get("href", ""))]
    if not paged:
        return None
    wanted = {address_of(anchor, page) for anchor in paged}
    by_address = [(Source(css=(f'a[href*="{part}"]',)), BY_TEXT) for part in ("page=", "/page")]
    for source, _ in sorted([*selectors_for(paged[0]), *by_address], key=lambda priced: priced[1]):
        found = set(targets(source, page))
        if wanted <= found and len(found) <= len(wanted) + MAX_OTHER_LINKS and source.css != ("a",):
            return source
    return None


def _json_next(page: ParsedPage) -> Iterator[Priced]:
    for leaf in leaves(page.document.root):
        is_address = isinstance(leaf.value, str) and re.match(
            r"https?://|[/?]|\S+\?\w+=", leaf.value
        )
        if is_address and "next" in words(leaf.path) and not leaf.positions:
            yield Source(json=(leaf.path,)), 0


def first_url(source: Source, page: ParsedPage) -> str | None:
    try:
        return next((link.url for link in links(page.document, source) if link.url), None)
    except PageError:
        return None
