"""The snapshot of a rendered page: each view that it showed, as a whole HTML document.

Most pages have one. A pager or a scroller that replaces its rows has many.
"""

import codecs
from collections.abc import Iterable

_END = b"<!--winnow:view-->"


def joined_views(views: Iterable[str]) -> bytes:
    """The byte-order mark outranks a page's own `<meta charset>`, wherever the file is opened."""
    escaped = _END.replace(b":", b": ")
    return b"".join(codecs.BOM_UTF8 + v.encode().replace(_END, escaped) + _END for v in views)


def split_views(body: bytes) -> list[bytes]:
    """Empty unless the page was rendered."""
    return body.split(_END)[:-1] if body.endswith(_END) else []
