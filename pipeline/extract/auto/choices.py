"""Variants that a page lists only for its readers, in a drop-down with a price for each."""

import re
from decimal import Decimal

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts
from pipeline.extract.auto.layout import Box
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.stock import UNAVAILABLE, read_availability
from pipeline.parse.values import find_amounts

MAX_OPTIONS = 500

_NEAR = 6.0  # as `remoteness`: just beyond the product's panel
_OPTION_CHARS = 200  # a name, a price and a stock level fit in this


def shown_variants(scene: Scene, region: Region, price: Decimal | None) -> tuple[Facts, ...]:
    """A list without the product's `price` in it is one of extras or of ways to ship."""
    for box in scene.layout.boxes.values():
        if box.tag == "select" and not box.foreign and scene.remoteness(box) < _NEAR:
            options = [child for child in box.children if child.element.get("value") != ""]
            if len(options) > MAX_OPTIONS:
                continue
            variants = tuple(_variant(option, scene, region) for option in options)
            prices = [variant.price for variant in variants if variant.price]
            complete = all(v.price or v.availability in UNAVAILABLE for v in variants)
            if len(prices) > 1 and complete and price in (None, *prices):
                return variants
    return ()


def _variant(option: Box, scene: Scene, region: Region) -> Facts:
    text, element = scene.layout.text(option)[:_OPTION_CHARS], option.element
    amount = next((found for found in find_amounts(text) if found.currency), None)
    surcharge = amount is not None and "+" in amount.before[-2:] + amount.text
    written = region.price(amount.text) if amount and not surcharge else None
    status = read_availability(text)
    # The name leaves out the price and the stock level, because it is part of the row's key.
    name = amount.before if amount else text
    if status in UNAVAILABLE:
        name = re.split(r" [-–—] | \(", name)[0]
    return Facts(
        variant=facts.text(name.rstrip(" -–—:(+")),
        sku=facts.text(element.get("data-sku")),
        price=written or (None if surcharge else _stated(option, region)),
        availability=status or ("InStock" if element.get("disabled") is None else "OutOfStock"),
    )


def _stated(option: Box, region: Region) -> Decimal | None:
    """A bare integer may be in cents, so it is no answer."""
    raw = option.element.get("data-price", "")
    return None if raw.isdigit() else facts.price(raw, region.machine)
