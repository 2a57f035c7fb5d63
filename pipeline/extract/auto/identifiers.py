"""A product's number where no label shows it: in attributes, forms, scripts and the address."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from pipeline.extract.auto.layout import Box
from pipeline.extract.auto.scene import Scene
from pipeline.parse.urls import identity

_ID_NAME = r"(?:sku|id|code|number|no|nr|ref|asin)s?"
_NAMES_AN_ID = re.compile(rf"{_ID_NAME}$|prod|item|^p$", re.I)
_NOT_THE_PRODUCTS = re.compile(r"cat|sess|store|shop|sell|aff|camp|cli?c?k?_?id|^[cs]id$", re.I)
_ASSIGNED = re.compile(rf"""{_ID_NAME}[\\"']*\s*[:=][\s\\"'\[]*$""", re.I)
_MOST_IDS = 8  # these two bound the search of a page's scripts
_MOST_MENTIONS = 200
_LINE_CHARS = 40  # "Item number: 12345" and the like, not prose
_ID_CHARS = 24  # longer tokens are hashes
_ID_DIGITS = 5  # fewer are a year, a size or a model
_CODE_CHARS = 8  # from here on, capitals with a digit are a code such as an ASIN
_LEAD_CHARS, _KEY_CHARS = 30, 16  # before a value in a script: all that may assign it, and its key


def attribute_sku(scene: Scene) -> str | None:
    """What the markup calls a SKU: the only such value, else the one around the buy button."""
    stated = [(box, v) for box, name, v in _attributes(scene) if name.endswith("sku") and v]
    around = set(scene.button.outwards()) if scene.button else set()
    for values in ({v for _, v in stated}, {v for box, v in stated if box in around}):
        if len(values) == 1:
            return values.pop()
    return None


def addressed_id(scene: Scene, url: str) -> str | None:
    """An id in the page's address that its text, a form, an attribute or a script repeats."""
    ids = address_ids(url)
    if not ids:
        return None
    repeated = {
        value
        for box, name, value in _attributes(scene)
        if (box.tag == "input" or _NAMES_AN_ID.search(name)) and not _NOT_THE_PRODUCTS.search(name)
        if name != "value"
    }
    repeated.update(
        re.split(r"[ :#]", r.text)[-1] for r in scene.own_runs if len(r.text) <= _LINE_CHARS
    )
    scripts = [e.text or "" for e, box in scene.layout.boxes.items() if box.tag == "script"]
    assigned = (one for one in ids if any(_is_assigned(one, script) for script in scripts))
    return next((one for one in ids if one in repeated), None) or next(assigned, None)


def address_ids(url: str) -> list[str]:
    """The parts of an address that look like a product's id, the likeliest first."""
    parts = urlsplit(identity(url))
    asked = [
        value
        for name, value in parse_qsl(parts.query)
        if _NAMES_AN_ID.search(name) and not _NOT_THE_PRODUCTS.search(name)
    ]
    tokens = [
        token
        for part in (*reversed(re.split(r"[/;]", re.sub(r"%\w\w", "-", parts.path))), *asked)
        for pattern in (r"[A-Za-z0-9]+", r"\d+")
        for token in reversed(re.findall(pattern, part))
    ]
    return [token for token in dict.fromkeys(tokens) if _looks_like_id(token)][:_MOST_IDS]


def _looks_like_id(token: str) -> bool:
    digits = sum(map(str.isdigit, token))
    return len(token) <= _ID_CHARS and (
        digits >= _ID_DIGITS or (digits > 0 and len(token) >= _CODE_CHARS and token.isupper())
    )


def _is_assigned(value: str, script: str) -> bool:
    mentions = islice(re.finditer(rf"{value}\b", script), _MOST_MENTIONS)
    leads = (script[max(found.start() - _LEAD_CHARS, 0) : found.start()] for found in mentions)
    return any(
        _ASSIGNED.search(lead) and not _NOT_THE_PRODUCTS.search(lead[-_KEY_CHARS:])
        for lead in leads
    )


def _attributes(scene: Scene) -> Iterator[tuple[Box, str, str]]:
    """The attributes and form fields of the product's part of the page, by lower-case name."""
    for element, box in scene.layout.boxes.items():
        if not box.foreign:
            yield from ((box, str(name).lower(), str(value)) for name, value in element.items())
            if box.tag == "input":
                yield box, element.get("name", "").lower(), element.get("value", "")
