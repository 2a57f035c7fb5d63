"""What tells two requests for one URL apart: the body of a POST, or a script's route.

Both stand in the fragment, which is never sent. So a page's address is still one text, under which
it is stored, resumed and asked for again: `/search#post:form:q=gin`, `/#/mugs`.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

JSON_MARKS = "{}[]:,/"  # left as they are in a fragment, so that it can be read

_POST = re.compile(r"#post:(form|json):(.*)", re.S)
_ROUTE = re.compile(r"#(?:/|!/?+).+", re.S)  # `#/` is the home view, and `#!` a button
_TYPES = {"form": "application/x-www-form-urlencoded", "json": "application/json"}


class Post(NamedTuple):
    kind: str
    text: str  # percent-encoded

    @property
    def fragment(self) -> str:
        return f"#post:{self.kind}:{self.text}"

    @property
    def content_type(self) -> str:
        return _TYPES[self.kind]

    @property
    def body(self) -> bytes:
        return (self.text if self.kind == "form" else unquote(self.text)).encode()


def without_fragment(address: str) -> str:
    return address.partition("#")[0]


def post_in(address: str) -> Post | None:
    found = _POST.match(address, len(without_fragment(address)))
    return Post(found[1], found[2]) if found else None


def post_fragment(address: str) -> str:
    return post.fragment if (post := post_in(address)) else ""


def route_in(address: str) -> str:
    """With its `#`, or empty."""
    found = _ROUTE.match(address, len(without_fragment(address)))
    return found[0] if found else ""
