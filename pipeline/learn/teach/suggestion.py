"""With no examples given: the page's main list, and examples taken from a typical row of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lxml import etree

from pipeline.learn.search.labels import cells_of, headers, is_label, label_before
from pipeline.learn.search.names import HEADINGS, aside_of, children, lineage, meaningful, words
from pipeline.learn.search.places import places_in
from pipeline.learn.search.prices import amounts_in
from pipeline.learn.search.row_candidates import data_sources
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, scopes_of
from pipeline.learn.search.sibling_rows import run_after
from pipeline.learn.teach.examples import Example
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import table_of

MAX_FIELDS = 16
MIN_ROWS = 2
MIN_SHOWN = 6  # rows in markup, which then go before any list in the page's data
MAX_PRICES = 8  # by one product: its own, a former one, with and without tax
MAX_MEASURED = 30  # rows of a group
MAX_VALUE = 1000  # characters
FULL_ROW, FULL_TEXT = 4, 80  # more texts or characters make a row no likelier

_NO_ROWS = ("script", "style", "td", "th", "dd", "option", "tbody")
_NO_FIELDS = ("button", "del", "s")

Named = Iterator[tuple[str, str]]


def is_product_page(page: ParsedPage) -> bool:
    """It states one product, or has a price by its headline and no list of prices there."""
    if page.document.kind != "html" or matches(page, Source(item="ItemList")):
        return False
    if stated := matches(page, Source(item="Product")):
        return len(stated) == 1
    root = page.document.root
    prices = (
        a.place for a in amounts_in(page.whole, Field("", Source())) if a.value and a.place.is_shown
    )
    holders = Counter(e for p in prices if p.element is not None for e in lineage(p.element))
    box = next((e for h1 in root.iter("h1") for e in lineage(h1) if e in holders), None)
    listed = [row for row in _main_group(root) if box in list(lineage(row))]
    facts = all(next(map(is_label, children(row)), False) or len(row) == 2 for row in listed)
    priced = sum(row in holders for row in listed)
    return box is not None and facts and 2 * priced <= len(listed) and holders[box] <= MAX_PRICES


def suggest(page: ParsedPage) -> Example:
    """Empty if the page has no list."""
    shown = [] if page.document.kind == "json" else _main_group(page.document.root)
    lists = [scopes_of(source, [page]) for source in data_sources(page)]
    data = max(lists, key=lambda rows: len(rows) * min(len(_in_data(rows)), FULL_ROW), default=[])
    if len(shown) < MIN_SHOWN and len(data) > 2 * len(shown):
        return _named(iter(_in_data(sorted(data[:MAX_MEASURED], key=lambda r: -len(places_in(r))))))
    if not shown:
        return {}
    usual, _ = Counter(map(_build, shown)).most_common(1)[0]
    row = next(element for element in shown if _build(element) == usual)
    names: dict[str, str] = {}
    once = ((n, t) for n, t in _in_card(row, shown, page) if names.setdefault(t, n) is n)
    return _named(_in_table(row, page)) or _named(iter(dict.fromkeys(once)))


def _main_group(root: Element) -> list[Element]:
    """The like elements with the most to show, a grid's lines taken together."""
    groups: dict[object, list[Element]] = defaultdict(list)
    for element in root.iter(etree.Element):
        if (parent := element.getparent()) is None or element.tag in _NO_ROWS:
            continue
        names = sorted(meaningful(element))[:1]
        if element.tag != "tr" or next(element.iterchildren("td"), None) is not None:
            groups[parent.getparent() if names else parent, element.tag, *names].append(element)
    lists = (group for group in groups.values() if len(group) >= MIN_ROWS)
    scored = [(_worth(group), group) for group in lists if aside_of(group[0]) is None]
    worth, best = max(scored, key=lambda pair: pair[0], default=(0.0, []))
    return best if worth else []


def _worth(group: Sequence[Element]) -> float:
    sample = group[:MAX_MEASURED]
    texts = [text_of(element) for element in sample]
    if not any(len(element) for element in sample) and sample[0].tag not in ("li", "dt"):
        return 0
    builds = Counter(frozenset(e.tag for e in element.iter()) for element in sample)
    regular = builds.most_common(1)[0][1] / len(sample)
    parts = sum(min(sum(1 for t in e.itertext() if t.strip()), FULL_ROW) for e in sample) / len(
        sample
    )
    size = sum(min(len(text), FULL_TEXT) for text in texts) / len(sample)
    return float((len(group) - 1) * regular * parts * size**0.5 * len(set(texts)) / len(sample))


def _build(row: Element) -> tuple[object, ...]:
    return tuple(element.tag for element in row.iter(etree.Element))


def _in_data(rows: Sequence[RowScope]) -> list[tuple[str, str]]:
    """An array's values are named by the list of as many texts that the answer has beside it."""
    leaves = [(p.leaf.path, p.text) for p in places_in(rows[0]) if p.leaf] if rows else []
    if rows and isinstance(rows[0].node, list) and isinstance(root := rows[0].document.root, dict):
        lists = (v for v in root.values() if isinstance(v, list) and len(v) == len(rows[0].node))
        names = next((v for v in lists if all(isinstance(name, str) for name in v)), [])
        leaves = [
            (names[int(p[1:-1])] if names else f"column {p[1:-1]}", text) for p, text in leaves
        ]
    plain = (
        (path, text)
        for path, text in leaves
        if rows[0].document.file or not re.search(r"[\[@]", path)
    )
    return [(path, text) for path, text in plain if len(text) < MAX_VALUE]


def _in_table(row: Element, page: ParsedPage) -> Named:
    if row.tag == "tr" and (table := table_of(row, page.document)):
        titled = next(row.iterancestors("table")).xpath(".//thead | .//tr[th and not(td)]")
        names = headers(table) if titled else []
        for index, cell in enumerate(cells_of(table, row)):
            name = names[index] if index < len(names) else ""
            if cell is not None:
                yield name if words(name) else f"column {index + 1}", text_of(cell)


def _in_card(row: Element, group: Sequence[Element], page: ParsedPage) -> Named:
    others = [text_of(element) for element in group[:10]]
    titles = (e for tags in (HEADINGS, ("a",)) for e in row.iter(*tags))
    title = next((e for e in titles if _is_title(e, others)), None)
    prices = [a for a in amounts_in(RowScope(row, page), Field("", Source())) if not a.marked]
    parts = [row, *run_after(row)] if row.tag == "dt" else [row]
    texts = [e for part in parts for e in part.iter(etree.Element) if _says_something(e)]
    title = next(iter(texts), None) if title is None else title
    if title is not None:
        start = text_of(title).rstrip(".… ")
        full = (e.get("title", "") for e in title.iter(etree.Element))
        yield "name", next((text for text in full if text.startswith(start)), text_of(title))
    yield from [("price", amount.place.text) for amount in prices if amount.place.is_shown][:1]
    for element in texts:
        text = text_of(element)
        repeated = title is not None and text in text_of(title)
        constant = not meaningful(element) and all(text in other for other in others)
        wraps = not meaningful(element) and any(map(meaningful, children(element)))
        if not (repeated or constant or wraps or element.tag in _NO_FIELDS or is_label(element)):
            said = words(min(meaningful(element), default="date" * (element.tag == "time")))
            yield label_before(element) or (said[-1] if said else "text"), text
    for name, tag, attribute in (("url", "a", "href"), ("image", "img", "src")):
        found = (e.get("data-src") or e.get(attribute) for e in row.iter(tag))
        if (address := next(filter(None, found), None)) and not address.startswith(
            ("data:", "javascript:")
        ):
            yield name, page.document.resolve(address) or ""


def _is_title(element: Element, others: Sequence[str]) -> bool:
    """Not a "Read more" that every row has, nor one of a row's tags."""
    text, names = text_of(element), meaningful(element)
    beside = (*element.itersiblings("a"), *element.itersiblings("a", preceding=True))
    repeats = any(names & meaningful(other) for other in beside)
    return not repeats and not all(text in other for other in others)


def _says_something(element: Element) -> bool:
    if element.tag in ("script", "style") or len(text_of(element)) > MAX_VALUE:
        return False
    own = "".join([element.text or "", *(child.tail or "" for child in children(element))])
    return any(map(str.isalnum, own))


def _named(pairs: Named) -> Example:
    found: Example = {}
    for label, text in pairs:
        stem = re.sub(r"\W+", "_", label.lower()).strip("_")[:40] or "text"
        if text and len(found) < MAX_FIELDS:
            spellings = (stem, *(f"{stem}_{n}" for n in range(2, MAX_FIELDS + 2)))
            found[next(name for name in spellings if name not in found)] = text
    return found
