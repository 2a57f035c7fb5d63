"""HTML to the tree that a browser's inspector shows."""

from lxml import etree

from pipeline.model.errors import PageError
from pipeline.parse.text import Element

MAX_HTML_DEPTH = 2048  # libxml2's own


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root: Element | None = etree.fromstring(text.replace("\0", "").encode(), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise PageError(f"its elements are nested more than {MAX_HTML_DEPTH:,} deep")
    if root is None:
        return etree.fromstring(b"<html><body></body></html>", parser)
    for table in root.iter("table"):
        _imply_tbody(table)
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
