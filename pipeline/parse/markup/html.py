"""HTML to the tree that a browser's inspector shows.

libxml2 is fast, and builds that tree from tidy markup. It recovers from errors by rules of its own,
so a page that shows signs of them is parsed again by the standard's rules, in `html5`.
"""

import re

from lxml import etree

from pipeline.model.errors import PageError
from pipeline.parse.markup.html5 import TOO_DEEP, parse_html5
from pipeline.parse.markup.text import Element

# The standard's recovery takes quadratic time on deep nesting, and copies each formatting element
# that was left open into every later block. Past these, libxml2's answer stands.
MAX_DEEP_TAGS = 30_000
MAX_REOPENED = 2_000_000
MAX_ATTRIBUTES = 10_000

_STRETCH = 8192
_ATTRIBUTE = r"""\s*+[\w:-]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_CROWDED = re.compile(rf"<[a-zA-Z][\w:-]*+(?:{_ATTRIBUTE}){{{MAX_ATTRIBUTES + 1}}}")
_FORMATTING = re.compile(
    r"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?:\s[^<>]*)?>", re.I
)
# After a quote it is code, as in jQuery's $("<div/>").
_CONTAINER = re.compile(
    r"""(?<!["'])<(?:a|b|div|em|h[1-6]|i|label|li|p|small|span|strong|t[dh])(?:\s[^>]*)?/$""", re.I
)
_HEAD = {"base", "link", "meta", "noscript", "script", "style", "template", "title"}
_SUPPORT = {"script", "style", "template"}
_CHILDREN = {
    "html": {"head", "body", "frameset"},
    "head": _HEAD,
    "table": {"caption", "colgroup", "col", "thead", "tbody", "tfoot", "tr", *_SUPPORT},
    **dict.fromkeys(["thead", "tbody", "tfoot"], frozenset({"tr", *_SUPPORT})),
    **dict.fromkeys(["embed", "source", "track", "wbr"], frozenset[str]()),
}
# Where libxml2 misses an implied end tag, it nests what a browser would put side by side.
_PARENTS = {
    **dict.fromkeys(["td", "th"], ("tr",)),
    **dict.fromkeys(["dd", "dt"], ("dl",)),
    **dict.fromkeys(["thead", "tbody", "tfoot", "caption"], ("table",)),
    "tr": ("table", "thead", "tbody", "tfoot"),
    "li": ("ul", "ol", "menu"),
    "option": ("select", "optgroup", "datalist"),
    "optgroup": ("select",),
}
_ENDING_P = ("article", "aside", "details", "figure", "footer", "header", "main", "nav", "section")
_BARE_ROWS = etree.XPath("boolean(descendant::tr[1][not(ancestor::table)])")


def parse_html(text: str, *, xhtml: bool = False) -> Element:
    """XHTML may write `<script/>`, which the standard's rules would take for an opening tag."""
    text = text.replace("\0", "")
    if _has_crowded_tag(text):
        raise PageError(f"a tag in it has more than {MAX_ATTRIBUTES:,} attributes")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root: Element | None = etree.fromstring(text.encode(), parser)
    if root is None:
        return parse_html5("")
    if any(error.level_name == "FATAL" for error in parser.error_log):
        if xhtml or text.count("<") > MAX_DEEP_TAGS or not _affordable(text):
            raise PageError(TOO_DEEP)
        return parse_html5(text)
    # Rows sent without their table are meant for a script; a browser would drop their tags.
    suspect = len(parser.error_log) or _is_misbuilt(root) or _has_self_closed(text)
    if suspect and not xhtml and not _BARE_ROWS(root) and _affordable(text):
        return parse_html5(text)
    return _completed(root)


def _has_crowded_tag(text: str) -> bool:
    """Both parsers take quadratic time on these. Only a long stretch without `<` can hold one."""
    for start in range(0, len(text) - _STRETCH, _STRETCH):
        if text.find("<", start, start + _STRETCH) < 0:
            opening = text.rfind("<", max(start - _STRETCH, 0), start)
            if opening >= 0 and _CROWDED.match(text, opening):
                return True
    return False


def _is_misbuilt(root: Element) -> bool:
    if next(root.itersiblings(etree.Element), None) is not None:
        return True
    for element in root.iter(*_PARENTS):
        if getattr(element.getparent(), "tag", None) not in _PARENTS[str(element.tag)]:
            return True
    if any(getattr(block.getparent(), "tag", None) == "p" for block in root.iter(*_ENDING_P)):
        return True
    for element in root.iter(*_CHILDREN):
        allowed = _CHILDREN[str(element.tag)]
        if (element.text or "").strip() or (element.tag == "head" and (element.tail or "").strip()):
            return True
        if any(child.tag not in allowed for child in element.iterchildren(etree.Element)):
            return True
    body = root.find("body")
    return body is not None and bool((body.tail or "").strip())


def _has_self_closed(text: str) -> bool:
    """libxml2 ends `<span/>` there, and a browser only at its parent's end."""
    end = 0
    while (end := text.find("/>", end + 1)) > 0:
        start = text.rfind("<", max(end - _STRETCH, 0), end)
        if start >= 0 and _CONTAINER.match(text, start, end + 1):
            return True
    return False


def _affordable(text: str) -> bool:
    unclosed, spellings = 0, set()
    for tag in _FORMATTING.finditer(text):
        unclosed = max(unclosed - 1, 0) if tag[1] else unclosed + 1
        spellings.add(tag[0])
    return min(unclosed, 3 * len(spellings)) * text.count("<") <= MAX_REOPENED


def _completed(root: Element) -> Element:
    """With what follows `</html>`, with each implied `tbody`, and with templates left empty."""
    body = root.find("body")
    for late in list(root.itersiblings(etree.Element)):
        late.tag = "div"
        (root if body is None else body).append(late)
    for element in list(root.iter("table", "template")):
        if element.tag == "table":
            _imply_tbody(element)
        else:
            element.text = None
            del element[:]
    return root


def _imply_tbody(table: Element) -> None:
    body = None
    for child in list(table):
        if child.tag == "tr":
            if body is None:
                body = table.makeelement("tbody")
                child.addprevious(body)
            body.append(child)
        elif child.tag in ("thead", "tbody", "tfoot"):
            body = None
