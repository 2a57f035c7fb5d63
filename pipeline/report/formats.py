"""How pages spell numbers, times and a site's text."""

import re
from datetime import UTC, datetime

from markupsafe import Markup, escape

from pipeline.model.clock import from_stamp
from pipeline.model.wording import span

MAX_LINK_CHARACTERS = 2000

_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f/\\][^\s\x00-\x1f\x7f]*", re.I | re.A)
_QUOTED = re.compile(r"`([^`\n]+)`")
# Controls, and the marks that reverse the text after them.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def is_link(value: object) -> bool:
    """Only http and https addresses become links."""
    if not isinstance(value, str) or len(value) > MAX_LINK_CHARACTERS:
        return False
    return _WEB_ADDRESS.fullmatch(value) is not None


def visible(text: str) -> str:
    """Characters that would hide or reorder text are spelt out."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def prose(message: str) -> Markup:
    """One of Winnow's messages, with what it puts in backticks set as code."""
    return Markup(_QUOTED.sub(r"<code>\1</code>", str(escape(visible(message)))))


def number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if value and not 0.1 <= abs(value) < 1e15:
        return f"{value:.3g}"
    return f"{value:,.2f}".removesuffix(".00")


def percent(share: float | None) -> str:
    """Never rounded to all or to none."""
    if share is None:
        return "–"
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{min(share * 100, 100 if share >= 1 else 99.9):.1f}".removesuffix(".0") + "%"


def moment(when: str | float) -> str:
    time = datetime.fromtimestamp(from_stamp(when) if isinstance(when, str) else when, UTC)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


def between(start: str, end: str) -> str:
    seconds = from_stamp(end) - from_stamp(start)
    return "under a second" if seconds < 1 else span(seconds)
