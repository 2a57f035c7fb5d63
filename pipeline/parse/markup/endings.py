"""What a page's bytes show about it without a parser, which would mend a page that broke off."""

import re
from collections import Counter
from html import unescape

# Elements that hold a page or a list, and whose end tags authors seldom leave out.
_CONTAINER = re.compile(
    rb"<(/?)(html|body|main|ul|ol|table|urlset|sitemapindex|rss|feed)[\s>]", re.IGNORECASE
)
_HREF = re.compile(rb"""href\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)


def unclosed(body: bytes) -> set[bytes]:
    """The containers that it opens more often than it closes. None, if it ends its `html`."""
    depth: Counter[bytes] = Counter()
    for slash, name in _CONTAINER.findall(body):
        depth[name.lower()] += -1 if slash else 1
    return set() if depth.get(b"html") == 0 else set(+depth)


def hrefs(body: bytes) -> set[str]:
    """The targets of all of its links, as written."""
    return {unescape(href.decode(errors="replace")) for href in _HREF.findall(body)}
