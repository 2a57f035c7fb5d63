"""Reading a sitemap: XML, an index, a feed or plain text, gzipped or not."""

import re
from datetime import UTC, datetime, time
from itertools import islice
from xml.parsers import expat

from pipeline.model.errors import PageError
from pipeline.model.record import Record
from pipeline.net.errors import NetworkError
from pipeline.net.inflate import GZIP_MAGIC, inflated
from pipeline.parse.encoding import decode
from pipeline.parse.urls import resolve

MAX_SITEMAP_BYTES = 50 * 1024 * 1024
MAX_SITEMAP_URLS = 50_000
MAX_SITEMAP_NESTING = 50
_WESTMOST_SECONDS = 12 * 3600  # no time zone is further behind UTC

_CDATA_OR_BARE_AMPERSAND = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.S
)
_DECLARED = re.compile(rb"\s*<\?xml[^>]*encoding")  # which outranks a server's default
_WEB_PAGE = re.compile(rb"<!doctype html|<html", re.I)
# By the root's name, the way down to a URL. The protocol admits RSS and Atom.
_PATHS = {
    "urlset": ("url", "loc"),
    "sitemapindex": ("sitemap", "loc"),
    "rss": ("channel", "item", "link"),
    "feed": ("entry", "link"),
}
_GUID = ["channel", "item", "guid"]  # the page's address, in an item that has no link
_MODIFIED = {"urlset": "lastmod", "sitemapindex": "lastmod", "feed": "updated"}  # beside the URL


class Sitemap(Record, frozen=True):
    urls: list[str]
    index: bool  # its URLs are further sitemaps
    overfull: bool  # it has more URLs than these
    lastmods: list[str | None]  # of each URL, as written


def read_sitemap(body: bytes, content_type: str | None = None, address: str = "") -> Sitemap:
    """Raises PageError. The bytes tell the format, since names and Content-Types do not."""
    if body.startswith(GZIP_MAGIC):
        body = _unzipped(body)
    if b"\0" in body[:4] or not body.isascii():
        body = decode(body, None if _DECLARED.match(body) else content_type)[0].encode()
    body = body.lstrip()
    if body.startswith(b"<"):
        found = _read_xml(body, address)
        urls, index, lastmods = found.urls, found.root == "sitemapindex", found.lastmods
    else:
        urls, index, lastmods = _read_text(body), False, {}
    listed = urls[:MAX_SITEMAP_URLS]
    return Sitemap(listed, index, listed != urls, [lastmods.get(n) for n in range(len(listed))])


def latest_meant(lastmod: str) -> float | None:
    """The last moment that a `lastmod` can stand for. None if it is no ISO 8601 date.

    A date is the whole day, and so is its midnight. A time without a zone may be in any.
    """
    try:
        moment = datetime.fromisoformat(lastmod)
    except ValueError:
        return None
    seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    is_day = moment.time() == time()
    return seconds + 86400 * is_day + _WESTMOST_SECONDS * (is_day or not moment.tzinfo)


def _unzipped(body: bytes) -> bytes:
    pieces, size = [], 0
    try:
        for piece in inflated([body]):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_SITEMAP_BYTES:
                raise PageError("the sitemap unpacks to more than the protocol's 50 MB")
    except NetworkError as error:
        raise PageError(str(error)) from None
    return b"".join(pieces)


def _read_text(body: bytes) -> list[str]:
    lines = islice(re.finditer(rb"\S[^\r\n]*", body), MAX_SITEMAP_URLS + 1)
    urls = [line[0].decode(errors="replace").strip() for line in lines]
    if not any(url.lower().startswith(("http://", "https://")) for url in urls):
        raise PageError("it is not a sitemap: neither XML nor a list of URLs")
    return urls


def _read_xml(body: bytes, address: str) -> "_UrlCollector":
    if _WEB_PAGE.match(body):
        raise PageError("it is not a sitemap, but a web page")
    if b"&" in body:
        body = _CDATA_OR_BARE_AMPERSAND.sub(lambda m: b"&amp;" if m[0] == b"&" else m[0], body)
    reader = _UrlCollector(address)
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.text
    parser.EntityDeclHandler = reader.refuse_entity
    try:
        parser.Parse(body, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        if not reader.finished:  # what a cache appends after the end does no harm
            raise PageError(f"the sitemap is not well-formed XML: {error}") from None
    return reader


class _UrlCollector:
    def __init__(self, address: str) -> None:
        self.urls: list[str] = []
        self.lastmods: dict[int, str] = {}  # by the URL's place
        self.root = ""
        self.finished = False
        self._wanted: list[str] = []
        self._path: list[str] = []
        self._pieces: list[str] | None = None
        self._address = address
        self._bases: list[str | None] = [None]  # the `xml:base` in force, at each depth
        self._link = self._permalink = ""  # of the RSS item that is open
        self._modified = self._lastmod = ""  # the element's name, and its text in the open entry
        self._before_entry = 0  # the number of URLs

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._path.append(name)
        base = self._bases[-1]
        if "xml:base" in attributes:
            base = resolve(base or self._address, attributes["xml:base"])
        self._bases.append(base)
        if len(self._path) == 1:
            self.root = name.rpartition(":")[2]
            if self.root not in _PATHS:
                raise PageError(f"it is not a sitemap: it starts with <{self.root[:40]}>")
            prefix = name.removesuffix(self.root)
            self._wanted = [name, *(prefix + step for step in _PATHS[self.root])]
            self._modified = prefix + _MODIFIED.get(self.root, " ")
        elif len(self._path) == 2:
            self._lastmod, self._before_entry = "", len(self.urls)
        elif len(self._path) == 3 and name == self._modified:
            self._pieces = []
        elif self._at_url() and attributes.get("rel", "alternate") == "alternate":
            self._pieces = [attributes.get("href", "")]
        elif self._path[1:] == _GUID and attributes.get("isPermaLink") != "false":
            self._pieces = []
        elif len(self._path) > MAX_SITEMAP_NESTING:
            raise PageError(f"the sitemap nests deeper than {MAX_SITEMAP_NESTING} elements")

    def _at_url(self) -> bool:
        """A `loc` counts whatever its parent is called, since sites mix `url` and `sitemap` up."""
        path, wanted = self._path, self._wanted
        if wanted[-1].endswith("loc"):
            return len(path) == len(wanted) and path[-1] == wanted[-1]
        return path == wanted

    def text(self, data: str) -> None:
        if self._pieces is not None:
            self._pieces.append(data)

    def end(self, name: str) -> None:
        self._path.pop()
        self.finished = not self._path
        base = self._bases.pop()
        if self._pieces is not None:
            url, self._pieces = "".join(self._pieces).strip(), None
            if name == self._modified:
                self._lastmod = url
            elif name == "guid":
                self._permalink = url if url.startswith(("http://", "https://")) else ""
            elif url:
                self._link = url
                self._add((base and resolve(base, url)) or url)
        elif name == "item":
            if self._permalink and not self._link:
                self._add(self._permalink)
            self._link = self._permalink = ""
        elif len(self._path) == 1 and self._lastmod:
            self.lastmods |= dict.fromkeys(range(self._before_entry, len(self.urls)), self._lastmod)

    def _add(self, url: str) -> None:
        if len(self.urls) <= MAX_SITEMAP_URLS:
            self.urls.append(url)

    def refuse_entity(self, *declaration: object) -> None:
        raise PageError("the sitemap declares XML entities, which are never expanded")
