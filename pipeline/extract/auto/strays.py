"""What a page states outside any readable item: stray `itemprop`s, `data-price`, broken JSON-LD."""

import json
import re

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts
from pipeline.extract.auto.layout import Reach
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.parse.markup.text import Element

_PRICE_ATTRIBUTES = ("data-product-price", "data-item-price", "data-price")
_PRODUCT = re.compile(r'"@type"\s*:\s*"Product"')
_PAIR = re.compile(r'"(sku|price|priceCurrency)"\s*:\s*"?([^"{}\[\]]{1,40}?)(?=\s*(?:,\s*)?["}])')


def stray_facts(scene: Scene, region: Region) -> Facts:
    """A value counts only if the product's part of the page states no other."""
    stated: dict[str, set[str]] = {}
    for element, box in scene.layout.boxes.items():
        name, content = element.get("itemprop"), element.get("content")
        if name and content and not box.foreign and not _is_in_product(element):
            stated.setdefault(name, set()).add(content)
        if box.tag == "script" and "ld+json" in element.get("type", ""):
            for name, content in _salvaged(element.text or "", scene.name):
                stated.setdefault(name, set()).add(content)
    for landmark in filter(None, (scene.heading, scene.button)):
        for box in landmark.outwards(Reach.PANEL):
            written = filter(None, map(box.element.get, _PRICE_ATTRIBUTES))
            # A bare integer may be in cents.
            stated.setdefault("price", set()).update(one for one in written if not one.isdigit())
    sole = {name: values.pop() for name, values in stated.items() if len(values) == 1}
    return Facts(
        sku=facts.text(sole.get("sku")),
        price=facts.price(sole.get("price"), region.machine),
        currency=region.currency(sole.get("priceCurrency")),
    )


def _salvaged(script: str, name: str | None) -> list[tuple[str, str]]:
    """The values of the page's own product, from JSON-LD that an unescaped quote has broken."""
    if not name or name not in script or len(_PRODUCT.findall(script)) != 1:
        return []
    try:
        json.loads(script)
    except (ValueError, RecursionError):
        return _PAIR.findall(script)
    return []


def _is_in_product(element: Element) -> bool:
    """Such an item has been read already, or set aside as another product."""
    return any("Product" in outer.get("itemtype", "") for outer in element.iterancestors())
