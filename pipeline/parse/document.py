"""A stored body, read as what it really is: HTML, XML, JSON or a file of tables."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar
from urllib.parse import quote

from pipeline.model.errors import PageError
from pipeline.parse.encoding import codec_of, decode, is_binary
from pipeline.parse.markup.html import parse_html
from pipeline.parse.markup.text import Element
from pipeline.parse.markup.views import split_views
from pipeline.parse.markup.xml import parse_xml
from pipeline.parse.structured.json import embedded_json, parse_json
from pipeline.parse.tabular.files import TableFile, is_packed, is_table_file
from pipeline.parse.urls import resolve, sendable

T = TypeVar("T")
Kind = Literal["html", "xml", "json", "file"]

MAX_TAGS = 1_000_000

_SNIFFED_CHARS = 4096
_MAGIC = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")  # images
_ROOT = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->|<!(?!--)[^>]*>|\]>)*+<([\w:.-]+)", re.S)
_FEEDS = ("rss", "feed", "rdf:rdf", "urlset", "sitemapindex")
_JSONP = re.compile(r"\s*(?:/\*\*/)?\s*(?:typeof \S+ ===? .function. && )?[\w$.]+\s*\(\s*[{\[]")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_JSON_GUARD = re.compile(r"\A(?:\)\]\}',?|while\s*\(1\);|for\s*\(;;\);)")


@dataclass(frozen=True, eq=False)
class Document:
    kind: Kind
    root: Any  # an lxml element, or the JSON value
    url: str
    encoding: str = "utf-8"
    file: TableFile | None = None  # a CSV file, workbook or PDF, whose `root` is an empty page
    views: tuple[bytes, ...] = ()  # of a rendered page, whose `root` is the last
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def base_url(self) -> str:
        """What the page's links are relative to: its `<base>`, or else its own address."""
        if self.kind == "xml":
            return self.base_of(self.root)
        declared = (b.get("href") for b in (self.root.iter("base") if self.kind == "html" else ()))
        href = next((href for href in declared if href is not None), None)
        base = resolve(self.url, href) if href else None
        return base if base and not base.startswith(("data:", "javascript:")) else self.url

    def base_of(self, element: Element) -> str:
        """What the links in an element of XML are relative to. Each `xml:base` adds to it."""
        base = self.url
        for holder in reversed([element, *element.iterancestors()]):
            if href := holder.get(_XML_BASE):
                base = sendable(resolve(base, href)) or base
        return base

    def resolve(self, href: str) -> str | None:
        """Where a link leads. As in a browser, its query is sent in the page's own encoding."""
        if not href.isascii() and self.kind == "html" and not self.encoding.startswith("utf"):
            href = re.sub(r"\A([^?#]*\?)([^#]*)", self._encode_query, href)
        return resolve(self.base_url, href)

    def _encode_query(self, found: re.Match[str]) -> str:
        def escape(run: re.Match[str]) -> str:
            return quote(codec_of(self.encoding).encode(run[0], "xmlcharrefreplace")[0])

        return found[1] + re.sub(r"[^\x00-\x7f]+", escape, found[2])

    def each_view(self) -> Iterator["Document"]:
        """What a rendered pager or scroller showed before, and then the page itself."""
        for view in self.views[:-1]:
            yield _rendered((view,), self.url)
        yield self

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(*arguments)`, done once for all the rows and fields of this page."""
        key = (work, arguments)
        if key not in self._derived:
            self._derived[key] = work(*arguments)
        result: T = self._derived[key]
        return result


def read_document(
    body: bytes,
    content_type: str | None,
    url: str,
    *,
    tables: bool = False,
    encoding: str | None = None,
) -> Document:
    """Raises PageError. Servers mislabel, so the body has a say beside its Content-Type.

    With `tables`, it may also be a file of tables. `encoding` overrides what the page says.
    """
    if views := split_views(body):
        return _rendered(tuple(views), url)
    if tables and is_table_file(body, content_type):
        return Document("file", parse_html(""), url, file=TableFile(body, content_type, encoding))
    media_type = (content_type or "").partition(";")[0].strip().lower()
    if is_packed(body):
        raise PageError(
            f"it is a binary file ({media_type or 'no Content-Type'}), not a page; "
            "`rows: {table: true}` reads the tables of a workbook, a PDF or an archive"
        )
    text, encoding = decode(body, content_type, url, encoding)
    start = text[:_SNIFFED_CHARS].lstrip()
    if body.startswith(_MAGIC) or (not start.startswith("<") and is_binary(start)):
        raise PageError(f"it is a binary file ({media_type or 'no Content-Type'}), not a page")
    if "json" in media_type or "javascript" in media_type or _JSONP.match(start):
        return Document("json", _read_json(text, media_type), url, encoding)
    if start.startswith(("{", "[")):
        try:
            return Document("json", parse_json(text), url, encoding)
        except PageError:
            if "html" not in media_type or re.match(r'[\[\s]*\{\s*"', start):
                raise
    check_tag_count(text)
    if _is_xml(start, media_type):
        return Document("xml", parse_xml(text), url, encoding)
    xhtml = media_type.endswith("xml") or (start.startswith("<?xml") and "/html" not in media_type)
    return Document("html", parse_html(text, xhtml=xhtml), url, encoding)


def _rendered(views: tuple[bytes, ...], url: str) -> Document:
    text = views[-1].decode("utf-8-sig", "replace")
    check_tag_count(text)
    return Document("html", parse_html(text), url, views=views)


def check_tag_count(text: str) -> None:
    tags = text.count("<") if len(text) > MAX_TAGS else 0
    if tags > 2 * MAX_TAGS or (tags and tags - text.count("</") > MAX_TAGS):
        raise PageError(f"it has more than {MAX_TAGS:,} tags")


def _is_xml(start: str, media_type: str) -> bool:
    found = _ROOT.match(start)
    root = found[1].lower() if found else None
    if root == "html" or media_type == "application/xhtml+xml":
        return False
    declared = start.startswith("<?xml") and "html" not in media_type
    return declared or root in _FEEDS or media_type.endswith("xml")


def _read_json(text: str, media_type: str) -> Any:
    if media_type.endswith(("ndjson", "jsonl", "jsonlines")):
        return [parse_json(line) for line in text.split("\n") if line.strip()]
    if ("javascript" in media_type or _JSONP.match(text)) and (values := embedded_json(text)):
        return values[0]
    return parse_json(_JSON_GUARD.sub("", text))
