"""Telling a page that scripts have yet to fill from one that simply has nothing to list."""

import re

from lxml import etree

from pipeline.model.errors import PageError
from pipeline.parse.document import Document
from pipeline.parse.markup.text import text_of

MAX_SHELL_TEXT = 500
_NOTICES = 10  # each costs a pass over the text, and a gallery has a `noscript` for each picture

_CODE = etree.XPath("//script[not(contains(@type, 'json'))]")
_MOUNTS = etree.XPath(
    "//app-root | //*[@ng-view or @data-reactroot or @id = 'root' or @id = 'app'"
    " or @id = '__next' or @id = '__nuxt' or @id = '___gatsby']"
)
_WAITING = re.compile(r"(?:(?:loading|please wait)\b.{0,30})?", re.I)
_PLEA = re.compile(r"\b(?:enable|requires?|need|turn on|without)\b.{0,30}\bjavascript", re.I)
_SHELL = "it is only a script shell: its content is made by JavaScript. "
_RENDER = "Set `fetch.render: true`, or point the spec at the JSON that the page loads"
_WAIT = "Set `fetch.render.wait_for` to a selector that appears with the content"


def shell_error(rendered: bool, advice: str | None = None) -> PageError:
    return PageError(_SHELL + (advice or (_WAIT if rendered else _RENDER)))


def is_script_shell(document: Document) -> bool:
    if document.kind != "html" or not _CODE(document.root):
        return False
    body = document.root.find("body")
    text = "" if body is None else text_of(body, hidden=True)
    notices = [text_of(notice) for notice in document.root.iter("noscript")][:_NOTICES]
    for notice in notices:
        text = text.replace(notice, "", 1).strip()
    if _WAITING.fullmatch(text):
        return True
    if len(text) > MAX_SHELL_TEXT:
        return False
    mounts = (text_of(mount, hidden=True) for mount in _MOUNTS(document.root))
    return bool(_PLEA.search(text)) or any(map(_WAITING.fullmatch, mounts))
