"""XML and feeds. Nothing outside the document is ever loaded."""

import re
from html.entities import html5

from lxml import etree

from pipeline.model.errors import PageError
from pipeline.parse.markup.text import Element

MAX_PREFIXES = 100  # that are used and not declared

_ROOT_TAG = re.compile(
    r"""(?:\s|<\?.*?\?>|<!--.*?-->|<![^>]*>|\]>)*+(<[\w:.-]+)(?:"[^"]*"|'[^']*'|[^>])*+""", re.S
)
_PREFIX = re.compile(r"(?:<|\s(?=[\w:.-]{1,80}=[\"']))([A-Za-z][\w.-]{0,30}):[A-Za-z]", re.A)
_DECLARED = re.compile(r"xmlns:([\w.-]+)")
_CDATA_OR_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+;|#\d+;|#x[0-9a-fA-F]+;)?", re.S)
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def parse_xml(text: str) -> Element:
    """The tree, with default namespaces dropped so that `entry` selects `<entry>`.

    The parser is strict, because one that recovers loses text without saying so.
    """
    text = _CONTROLS.sub(" ", text)  # pasted from word processors, and not allowed in XML
    if "<!ENTITY" not in text:
        text = _CDATA_OR_ENTITY.sub(_spell_out, text)
    try:
        root = _parsed(text)
    except PageError:
        root = _parsed(_with_prefixes_declared(text))
    for element in root.iter(etree.Element):
        if element.prefix is None:
            element.tag = str(element.tag).rpartition("}")[2]
    return root


def _parsed(text: str) -> Element:
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, collect_ids=False
    )
    try:
        return etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(f"it is not well-formed XML: {error.msg}") from None


def _with_prefixes_declared(text: str) -> str:
    """Feeds use `media:` and the like without saying what they stand for."""
    root = _ROOT_TAG.match(text)
    missing = root and set(_PREFIX.findall(text)) - {"xml", "xmlns", *_DECLARED.findall(root[0])}
    if not root or not missing:
        return text
    declared = "".join(f' xmlns:{name}="urn:{name}"' for name in sorted(missing)[:MAX_PREFIXES])
    return text[: root.end(1)] + declared + text[root.end(1) :]


def _spell_out(match: re.Match[str]) -> str:
    """Feeds use HTML's entities, such as `&nbsp;`, without declaring them, and a bare `&`."""
    if match[0] == "&":
        return "&amp;"
    characters = html5.get(match[1] or "")
    return "".join(f"&#{ord(c)};" for c in characters) if characters else match[0]
