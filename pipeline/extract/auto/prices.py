"""Which of a page's price tags is today's price of its own product."""

import math
import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, common_box
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.tags import Tag
from pipeline.parse.values import (
    STRUCK_TAGS,
    is_former_label,
    is_former_name,
    is_regular_label,
    is_regular_name,
)
from pipeline.parse.values.price_labels import WITH_DISCOUNT

MAX_PRICE_TAGS = 200  # those nearest to the heading

# A tag's score says how sure it is: below PLAUSIBLE it is no answer, from CLEAR it needs no
# other sign of a product for sale, and from CONVINCING it overrules structured data.
PLAUSIBLE = 0.0
CLEAR = 2.5
CONVINCING = 4.0
_STRUCK = re.compile(r"line-through", re.I)


@dataclass(frozen=True)
class Shown:
    """The visible page's verdict."""

    tag: Tag | None
    score: float
    former: frozenset[Decimal]  # amounts that are shown as a former price


@dataclass(eq=False)
class _Candidate:
    tag: Tag
    wrappers: list[Box]  # the small boxes around it that hold no other amount

    @cached_property
    def names(self) -> str:
        return " | ".join(box.names for box in self.wrappers)

    def named(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.names))

    def is_beside(self, other: "_Candidate") -> bool:
        gap = abs(self.tag.index - other.tag.index)
        return gap <= 2 or (gap <= 5 and common_box(self.tag.box, other.tag.index).size <= 12)

    @cached_property
    def is_current(self) -> bool:
        inserted = any(box.tag == "ins" for box in self.wrappers)
        return inserted or (self.named(markup.CURRENT) and not is_regular_name(self.names))

    @cached_property
    def is_struck(self) -> bool:
        return any(
            box.tag in STRUCK_TAGS or _STRUCK.search(box.element.get("style", ""))
            for box in self.tag.box.outwards(4)
        )

    @cached_property
    def is_called_former(self) -> bool:
        return is_former_label(self.tag.before) or is_former_name(self.names)

    @cached_property
    def is_labelled(self) -> bool:
        return bool(vocabulary.PRICE.search(self.tag.before)) and len(self.tag.before) <= 35

    @cached_property
    def is_regular(self) -> bool:
        return is_regular_label(self.tag.before) or is_regular_name(self.names)

    @cached_property
    def is_unexplained(self) -> bool:
        """Words that are not known to mean a price lead up to it."""
        return self.tag.worded and not (self.is_labelled or self.is_current)

    @cached_property
    def is_conditional(self) -> bool:
        """A price for members, with a code, by the unit or the lot, or in another currency."""
        return bool(
            vocabulary.CONDITIONAL_BEFORE.search(self.tag.before)
            or vocabulary.CONDITIONAL_AFTER.search(self.tag.after)
            or self.named(markup.CONDITIONAL)
        )

    @cached_property
    def choice(self) -> Box | None:
        """The option or the label that it is the price of."""
        return next((b for b in self.tag.box.outwards(4) if b.tag in ("option", "label")), None)

    @cached_property
    def is_other_money(self) -> bool:
        """A saving, a fee, a threshold, an instalment or a unit price."""
        before = self.tag.before
        label = vocabulary.OTHER_BEFORE.search(before)
        if label and not (
            vocabulary.HARMLESS_BEFORE.search(before) or WITH_DISCOUNT.search(before)
        ):
            price = vocabulary.PRICE.search(before)
            if not price or price.start() <= label.start() + 10:
                return True
        return bool(vocabulary.OTHER_AFTER.search(self.tag.after)) or self.named(markup.NOT_A_PRICE)

    @cached_property
    def excludes_tax(self) -> bool:
        """A label between two amounts is the first one's, unless a colon points at the second."""
        before, after = self.tag.before[-25:].strip(), self.tag.after[:25].strip()
        if re.search(r"\d[.,]\d", before) and not before.endswith(":"):
            before = ""
        if after.endswith(":") or after.startswith("("):
            after = "" if re.search(r":|\d[.,]\d", after) else after
        said = vocabulary.EXCLUDING_TAX.search(before) or vocabulary.EXCLUDING_TAX.search(
            after[:15]
        )
        return bool(said) or self.named(markup.EXCLUDING_TAX)


def choose_price(
    scene: Scene, tags: list[Tag], claimed: Collection[Decimal], sold_out: bool
) -> Shown:
    """`claimed` are the prices in the page's structured data, which settle a close call."""
    tags = sorted(tags, key=lambda tag: scene.remoteness(tag.box))[:MAX_PRICE_TAGS]
    tags.sort(key=lambda tag: tag.index)
    found = [_Candidate(tag, _wrappers(tag, tags)) for tag in tags]
    found = [one for one in found if one.is_struck or not one.is_other_money]
    found = [one for one in found if not _is_difference(one, found)]
    former = [one for one in found if _is_former(one, found, sold_out)]
    live = [one for one in found if one not in former]
    if sold_out:  # its own price may be gone, so one that could be a neighbour's is no answer
        live = [one for one in live if not scene.is_set_apart(one.tag.box)]
    scores = {one.tag: _merit(one, scene) + _standing(one, live, former, claimed) for one in live}
    best = max(scores, key=scores.__getitem__, default=None)
    struck = frozenset(one.tag.amount for one in former if not one.tag.box.hidden)
    if best is None or scores[best] < (CLEAR if sold_out else PLAUSIBLE):
        return Shown(None, 0.0, struck)
    return Shown(best, scores[best], struck)


def _wrappers(tag: Tag, tags: list[Tag]) -> list[Box]:
    found = [tag.box]
    for box in list(tag.box.outwards(5))[1:]:
        first = bisect_left(tags, box.start, key=lambda other: other.index)
        last = bisect_left(tags, box.end, key=lambda other: other.index)
        if box.size > 8 or any(other.amount != tag.amount for other in tags[first:last]):
            break
        found.append(box)
    return found


def _is_difference(one: _Candidate, found: list[_Candidate]) -> bool:
    """A saving, in any language: what lies between two prices beside it."""
    if not one.is_unexplained or one.is_struck:
        return False
    near = [other for other in found if other is not one and one.is_beside(other)]
    amounts = {other.tag.amount for other in near}
    return any(
        other.tag.amount + one.tag.amount in amounts
        and (other.tag.amount > one.tag.amount or not other.is_unexplained)
        for other in near
    )


def _is_former(one: _Candidate, found: list[_Candidate], sold_out: bool) -> bool:
    """A "list price" with no lower one near it is the price."""
    if one.is_struck or not (one.is_called_former or one.is_regular):
        return one.is_struck
    lower = [
        other
        for other in found
        if other.tag.amount < one.tag.amount
        and abs(other.tag.index - one.tag.index) <= 12
        and not (other.excludes_tax or other.is_conditional or other.tag.box.hidden)
    ]
    if one.is_called_former:
        return sold_out or bool(lower)
    return any(
        (other.is_current or other.is_labelled or (one.is_beside(other) and not other.tag.worded))
        and not other.is_regular
        and other.tag.amount > one.tag.amount / 4
        for other in lower
    )


def _merit(one: _Candidate, scene: Scene) -> float:
    """How much a tag looks like a product's price, less its distance from the product."""
    tag, wrappers = one.tag, one.wrappers
    around = list(tag.box.outwards(4))
    named = one.named(markup.PRICE)
    hinted = one.named(markup.AMOUNT) or any(markup.PRICE.search(box.names) for box in around)
    labelled = one.is_labelled
    signs = (
        (3.0, tag.marked),
        (2.0, tag.alone),
        (-2.0, not tag.alone and not labelled),
        (2.5, named),
        (1.5, hinted and not named),
        (0.5 if named else 2.0, labelled),
        (1.0, one.is_current),
        (0.5, any(box.tag in ("b", "strong", "h1", "h2", "h3") for box in wrappers)),
        (-0.5, is_regular_name(one.names)),
        (-1.5, one.is_called_former),
        (-2.0, one.excludes_tax),
        (-4.0, tag.box.hidden),
        (-2.5, one.is_conditional),
        (-0.5, one.is_unexplained),
        (-2.0, one.choice is not None),
        (1.0, one.choice is not None and _is_chosen(one.choice)),
        (-1.0, scene.is_set_apart(tag.box)),
    )
    distance = scene.remoteness(tag.box)
    if scene.button:
        gap = abs(scene.button.start - tag.index)
        distance = min(distance, (distance + math.log2(1 + gap / 2)) / 2)
    return sum(weight for weight, holds in signs if holds) - distance


def _is_chosen(choice: Box) -> bool:
    elements = (box.element for box in (choice, *choice.children))
    return any({"checked", "selected"} & set(element.keys()) for element in elements)


def _standing(
    one: _Candidate, live: list[_Candidate], former: list[_Candidate], claimed: Collection[Decimal]
) -> float:
    """What the other amounts on the page say for or against a tag."""
    amount = one.tag.amount
    rivals = [
        other
        for other in live
        if one.is_beside(other)
        and other.tag.currency == one.tag.currency
        and other.tag.alone
        and other.choice is one.choice
        and not (other.tag.box.hidden or other.excludes_tax or other.is_conditional)
        and (one.is_unexplained or not other.is_unexplained)
    ]
    # Where only a style sheet strikes a price out, the lower one beside it is today's.
    lower = [] if one.is_current else [r for r in rivals if amount / 4 < r.tag.amount < amount]
    struck = [other for other in former if not other.tag.box.hidden]
    superseded = any(other.tag.amount == amount for other in struck) and any(
        other.tag.amount < amount for other in live
    )
    signs = (
        (1.0, any(other.tag.amount > amount and one.is_beside(other) for other in struck)),
        (-2.0, bool(lower)),
        (-2.0, any(rival.is_current for rival in lower)),
        (-2.0, superseded),
        (-2.0, any(rival.tag.amount > 5 * amount for rival in rivals)),
        (3.0, amount in claimed and not superseded),
    )
    return sum(weight for weight, holds in signs if holds)
