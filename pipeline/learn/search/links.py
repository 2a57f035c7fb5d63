"""The way to a list's next page, and selectors for sets of links."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from msgspec.structs import replace

from pipeline.learn.search.css import POSITION, SLIGHT, TELLING_TAG, CssPath, attribute_test, paths
from pipeline.learn.search.data import leaves
from pipeline.learn.search.field_sources import IN_SCRIPT, Priced
from pipeline.learn.search.names import in_aside, lineage, naming, words
from pipeline.learn.search.row_candidates import data_sources
from pipeline.learn.search.scopes import Pages, ParsedPage, matches, scopes_of, spread
from pipeline.model.errors import PageError, SpecError
from pipeline.model.spec import Source
from pipeline.parse.document import Document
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
_ADDRESS = re.compile(r"https?://|[/?]|\S+\?\w+=")
# `.pager a` is the next link on the first page only.
_SAYS_NEXT = re.compile(r'next|more|older|"|\[(?:aria-label|title)=', re.I)
_BY_ADDRESS = [(Source(css=(f'a[href*="{part}"]',)), BY_TEXT) for part in ("page=", "/page")]
_ARROWS = ("›", ">", "→", "❯", "⟩", "»", ">>")
_PAGER = re.compile(r"\b(?:pagination|pager|paging|pages|paginator|page numbers?)\b")

MAX_SELECTORS = 120
MAX_SEEDS = 4  # links that selectors are derived from


def targets(source: Source, page: ParsedPage) -> list[str]:
    """The identities of the other pages that a source links to."""
    found = dict.fromkeys(map(identity, _addresses(source, page)))
    return [url for url in found if url != identity(page.document.url)]


def _addresses(source: Source, page: ParsedPage) -> list[str]:
    try:
        return [link.url for link in links(page.document, source) if link.url]
    except (PageError, SpecError):
        return []


def next_link(page: ParsedPage, rows: Sequence[object] = ()) -> Source | None:
    """What the page itself calls its next page, or else its numbered pages."""
    for leaf in leaves(page.document.root) if page.document.kind == "json" else ():
        source, named = Source(json=(leaf.path,)), "next" in words(leaf.path) and not leaf.positions
        if named and _ADDRESS.match(str(leaf.value)) and targets(source, page):
            return source
    urls, inside = anchors_of(page), {row for row in rows if isinstance(row, Element)}
    anchors = [anchor for anchor in urls if inside.isdisjoint(lineage(anchor))]
    for anchor in sorted(filter(_nextness, anchors), key=_nextness, reverse=True)[:MAX_NEXT_LINKS]:
        for source, cost in sorted(selectors_for(anchor), key=lambda priced: priced[1]):
            says_so = cost < POSITION and _SAYS_NEXT.search(" ".join(source.css + source.xpath))
            if says_so and targets(source, page) == [urls[anchor]]:
                return source
    numbered = {a: said for a in anchors if (said := text_of(a).strip("[]() ")).isdecimal()}
    paged = [a for a in numbered if _in_pager(a) or re.search(r"page|\bp=", a.get("href", ""))]
    wanted, numbers = {urls[a] for a in paged}, {1, *(int(numbered[a][:9]) for a in paged)}
    counts_on = any(number + 1 in numbers for number in numbers)  # as "50 | 100 | 250" does not
    priced = [*selectors_for(paged[0]), *_BY_ADDRESS] if counts_on else []
    for source, _ in sorted(priced, key=lambda pair: pair[1])[:MAX_SELECTORS]:
        found = set(targets(source, page))
        if wanted <= found and len(found) <= len(wanted) + MAX_OTHER_LINKS and source.css != ("a",):
            return source
    return None


def next_control(page: ParsedPage, rows: Sequence[object]) -> str | None:
    """The words of a button or a script's link that asks for more rows."""
    inside = {row for row in rows if isinstance(row, Element)}
    is_html = page.document.kind == "html"
    for control in page.document.root.iter("a", "button", "input") if is_html else ():
        said = text_of(control) or control.get("value") or control.get("aria-label", "")
        paged = _NEXT.fullmatch(said) or (said == "2" and _in_pager(control))
        dead = control.get("disabled") is not None or "disabled" in naming(control)
        if paged and not dead and said.lower() != "more" and inside.isdisjoint(lineage(control)):
            return said
    return None


def continues(first: Document, second: Document) -> bool:
    """Whether it is more of the same list. A manual calls its next chapter "next" too."""
    if first.kind == "json" or second.kind == "json":
        return True
    names = ((urlsplit(d.url).path, d.root.findtext("head/title") or "") for d in (first, second))
    differences = (set(words(one)) ^ set(words(other)) for one, other in zip(*names, strict=True))
    return any(all(len(word) < 3 or word in _PAGE_WORDS for word in each) for each in differences)


def anchors_of(page: ParsedPage) -> dict[Element, str]:
    """Those that lead to other pages, with the identities of those."""
    return page.document.once(_anchors, page.document) if page.document.kind != "json" else {}


def _anchors(document: Document) -> dict[Element, str]:
    linked = ((a, a.get("href", "").strip()) for a in document.root.iter("a", "link"))
    urls, here = (
        {a: identity(document.resolve(href) or "") for a, href in linked},
        identity(document.url),
    )
    return {anchor: url for anchor, url in urls.items() if url.startswith("http") and url != here}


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
    return int(said[0] in _ARROWS[:-2]) or (said[0] in _ARROWS and _in_pager(anchor))


def _in_pager(anchor: Element) -> bool:
    names = (f"{naming(e)} {e.get('aria-label', '').lower()}" for e in lineage(anchor))
    return any(map(_PAGER.search, names))


def first_url(source: Source, page: ParsedPage) -> str | None:
    return next(iter(_addresses(source, page)), None)


def reach(source: Source, pages: Pages) -> set[str]:
    return {url for page in pages for url in targets(source, page)}


def follow_source(known: set[str], pages: Pages, rows: Source | None) -> Source | None:
    """The one that leads to most of the `known` pages, and to the fewest others."""
    anchors = {a: url for page in pages for a, url in anchors_of(page).items() if url in known}
    main = {a: url for a, url in anchors.items() if not in_aside(a)} or anchors
    scopes = {s.node: s for s in scopes_of(rows, pages) if rows and isinstance(s.node, Element)}
    written = rows.css + rows.plain if rows else ()
    priced = dict(_in_data(known, pages[0]))
    for anchor in spread(list(main), MAX_SEEDS):
        priced |= selectors_for(anchor)
        row = next((element for element in lineage(anchor) if element in scopes), None)
        if row is not None and len(written) == 1 and "," not in written[0]:
            for path in [CssPath("", 0)] if row is anchor else paths(anchor, row):
                priced[Source(css=(f"{written[0]} {path.css}".strip(),))] = path.cost / 2
    # A link that is not known may be a new product's, if it stands in a row that has no known one.
    each = (set(map(anchors_of(s.page).get, node.iter("a"))) for node, s in scopes.items())
    allowed = known.union(*(urls for urls in each if known.isdisjoint(urls)))

    def worth(source: Source) -> float:
        found = reach(source, pages)
        return len(found & (set(main.values()) or known)) - len(found - allowed) / 2

    return max(sorted(priced, key=priced.__getitem__)[:MAX_SELECTORS], key=worth, default=None)


def _in_data(known: set[str], page: ParsedPage) -> Iterator[Priced]:
    def leads(value: object) -> bool:
        return isinstance(value, str) and identity(page.document.resolve(value) or "") in known

    for source in data_sources(page):
        key = "hydration" if source.hydration else "json"
        for path in getattr(source, key):
            members = path + ("" if path.endswith(("[]", "*")) else "[]")
            for leaf in (leaf for one in matches(page, source)[:MAX_SEEDS] for leaf in leaves(one)):
                if leads(leaf.value):
                    inner = replace(source, **{key: (f"{members}.{leaf.path}",)})
                    yield inner, IN_SCRIPT + path.count(".")
    outer = leaves(page.document.root) if page.document.kind == "json" else ()
    yield from ((Source(json=(o.path,)), 1) for o in outer if not o.positions and leads(o.value))
