"""What attributes state outside any schema.org item: stray `itemprop`s and `data-price`."""

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.parse.text import Element

_PRICE_ATTRIBUTES = ("data-product-price", "data-item-price", "data-price")


def stray_facts(scene: Scene, region: Region) -> Facts:
    """A value counts only if the product's part of the page states no other."""
    stated: dict[str, set[str]] = {}
    for element, box in scene.layout.boxes.items():
        name, content = element.get("itemprop"), element.get("content")
        if name and content and not box.foreign and not _is_in_product(element):
            stated.setdefault(name, set()).add(content)
    for landmark in filter(None, (scene.heading, scene.button)):
        for box in landmark.outwards(8):
            written = filter(None, map(box.element.get, _PRICE_ATTRIBUTES))
            # A bare integer may be in cents.
            stated.setdefault("price", set()).update(one for one in written if not one.isdigit())
    sole = {name: values.pop() for name, values in stated.items() if len(values) == 1}
    return Facts(
        sku=facts.text(sole.get("sku")),
        price=facts.price(sole.get("price"), region.machine),
        currency=region.currency(sole.get("priceCurrency")),
    )


def _is_in_product(element: Element) -> bool:
    """Such an item has been read already, or set aside as another product."""
    return any("Product" in outer.get("itemtype", "") for outer in element.iterancestors())
