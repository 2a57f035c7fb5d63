"""A page that only sends its reader on, by `<meta http-equiv=refresh>` or the Refresh header."""

import re

from pipeline.fetch.scope import has_credentials
from pipeline.model.errors import PageError
from pipeline.net.client import Response
from pipeline.parse.document import read_document
from pipeline.parse.urls import identity, sendable

MAX_DELAY_SECONDS = 10  # a page that stays longer is meant to be read, or is a session's timeout

_HINT = re.compile(rb"""equiv\s*=\s*["']?refresh""")  # in lower case, which is searched fastest
_CONTENT = re.compile(
    r"""\s*([0-9]{1,9})[0-9.]*[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))""", re.I | re.S
)


def refresh_target(url: str, response: Response) -> str | None:
    """Where it leads, unless that is the page itself. `<noscript>` leads to a notice: not that."""
    header = response.headers.get("refresh")
    if not (header or _HINT.search(response.body.lower())):
        return None
    try:
        document = read_document(response.body, response.headers.get("content-type"), url)
    except PageError:
        return None
    if document.kind != "html":
        return None
    metas = document.root.xpath("//meta[@http-equiv and @content and not(ancestor::noscript)]")
    own = (meta.get("content") for meta in metas if meta.get("http-equiv").lower() == "refresh")
    found = _CONTENT.match(header or next(own, ""))
    href = (found[2] or found[3] or found[4] or "").strip() if found else ""
    if not (found and href) or int(found[1]) > MAX_DELAY_SECONDS:
        return None
    target = sendable(document.resolve(href))
    is_elsewhere = target and identity(target) != identity(url) and not has_credentials(target)
    return target if is_elsewhere else None
