"""Bytes to text, in the order that the HTML standard gives a browser."""

import codecs
import re

import webencodings

MAX_PRESCAN_BYTES = 65_536
MAX_DETECTED_BYTES = 1 << 20
DEFAULT = "windows-1252"

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16le"),
    (codecs.BOM_UTF16_BE, "utf-16be"),
)
_CHARSET = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*))""", re.I)
_XML_DECLARATION = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"'>]+)["']""")
_MARKUP = re.compile(
    r"<!(?=--)(?s:.*?)(?:-->|\Z)|<(?P<meta>meta)(?=[\s/])|(?P<tag></?[a-z][^\s>]*)|<[!/?][^>]*",
    re.I | re.A,
)
_ATTRIBUTE = re.compile(
    r"""[\s/]*(?:(?P<end>>)|(?P<name>[^\s/>][^\s/>=]*)"""
    r"""(?:\s*=\s*(?:"(?P<a>[^"]*)"?|'(?P<b>[^']*)'?|(?P<c>[^\s>]*)))?)""",
    re.A,
)
_DOMAIN = re.compile(r"https?://[^/?#]*\.([a-z]+)(?::\d+)?(?:[/?#]|$)")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")  # not DOS's end mark, nor an escape
_POUND = re.compile(rb"(?<![\x80-\xff])\xa3(?![A-Za-z\x80-\xff])")
# What a label stands for in a browser, where Python's codec of that name knows less.
_SUPERSETS = {"gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949", "big5": "big5hkscs"}
# Python leaves five bytes of windows-1252 undefined; a browser reads them as controls.
_WINDOWS_1252 = "".join(bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(256))


def decode(
    body: bytes, content_type: str | None, url: str = "", override: str | None = None
) -> tuple[str, str]:
    """The text and the name of its encoding. Bytes that do not fit become U+FFFD."""
    for mark, name in _BOMS:
        if body.startswith(mark):
            return _decode_as(body[len(mark) :], name), name
    declared = known_encoding(override) or known_encoding(_charset_in(content_type or ""))
    if declared := declared or _declared(body):
        return _decode_as(body, declared), declared
    try:
        return body.decode(), "utf-8" if not body.isascii() else DEFAULT
    except UnicodeDecodeError:
        detected = _detected(body, url)
        return _decode_as(body, detected), detected


def is_binary(text: str) -> bool:
    """Of random bytes a tenth are control characters, and of a text next to none."""
    return len(_CONTROLS.findall(text)) > len(text) / 20


def _detected(body: bytes, url: str) -> str:
    """Firefox's guess. It takes the £ of a price for a Polish Ł, so it is not shown that."""
    from chardetng_py import detect

    domain = _DOMAIN.match(url)
    name = detect(_POUND.sub(b"", body[:MAX_DETECTED_BYTES]), tld=domain and domain[1].encode())
    return known_encoding(name.replace("cp874", "windows-874")) or DEFAULT


def codec_of(encoding: str) -> codecs.CodecInfo:
    if encoding in _SUPERSETS:
        return codecs.lookup(_SUPERSETS[encoding])
    return (webencodings.lookup(encoding) or webencodings.UTF8).codec_info


def _decode_as(body: bytes, encoding: str) -> str:
    if encoding == DEFAULT:
        return codecs.charmap_decode(body, "strict", _WINDOWS_1252)[0]
    return codec_of(encoding).decode(body, _VENDORS if encoding == "euc-jp" else "replace")[0]


def _vendor_character(error: UnicodeError) -> tuple[str, int]:
    """Python's EUC-JP lacks NEC's and IBM's rows, such as ㈱ and 髙. Its Shift_JIS has them."""
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    if len(pair) < 2 or min(pair) < 0xA1 or max(pair) > 0xFE:
        return "\ufffd", error.end
    lead, trail = divmod((pair[0] - 0xA1) * 94 + pair[1] - 0xA1, 188)
    shifted = [lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)]
    return bytes(shifted).decode("cp932", "replace")[0], error.start + 2


_VENDORS = "winnow-euc-jp"
codecs.register_error(_VENDORS, _vendor_character)


def known_encoding(label: str | None) -> str | None:
    """The standard's name for a label such as `latin1` or `sjis`."""
    encoding = webencodings.lookup(label) if label else None
    return encoding.name if encoding else None


def _charset_in(text: str) -> str | None:
    found = _CHARSET.search(text)
    return found and (found[1] or found[2] or found[3])


def _declared(body: bytes) -> str | None:
    """The encoding that the document names for itself."""
    start = body[:MAX_PRESCAN_BYTES]
    head = start.decode("latin-1")
    if head.startswith(("<\0?\0", "\0<\0?")):
        return "utf-16le" if head[0] == "<" else "utf-16be"
    if head.lstrip().startswith(("{", "[")):  # markup inside a JSON string declares nothing
        return None
    declaration = _XML_DECLARATION.match(head)
    name = _prescan(head, start.lower().rfind(b"charset")) or known_encoding(
        declaration and declaration[1]
    )
    if name in ("utf-16le", "utf-16be"):  # it was just read as ASCII, so that is untrue
        return "utf-8"
    return DEFAULT if name == "x-user-defined" else name


def _prescan(head: str, last: int) -> str | None:
    """No tag that starts after `last` can name an encoding."""
    position = 0
    while (found := _MARKUP.search(head, position)) and found.start() < last:
        position = found.end()
        if head.startswith("<![CDATA[", found.start()):  # a feed's quoted HTML
            position = max(position, head.find("]]>", found.start()))
        elif found["meta"] or found["tag"]:
            attributes, position = _attributes(head, position)
            if found["meta"] and (name := _named_by(attributes)):
                return name
    return None


def _attributes(head: str, position: int) -> tuple[dict[str, str], int]:
    """A tag's attributes and its end. A tag that never ends has none."""
    attributes: dict[str, str] = {}
    while found := _ATTRIBUTE.match(head, position):
        position = found.end()
        if found["end"]:
            return attributes, position
        attributes.setdefault(found["name"].lower(), found["a"] or found["b"] or found["c"] or "")
    return {}, len(head)


def _named_by(meta: dict[str, str]) -> str | None:
    if "charset" in meta:
        return known_encoding(meta["charset"])
    if meta.get("http-equiv", "").lower() == "content-type":
        return known_encoding(_charset_in(meta.get("content", "")))
    return None
