"""Which of a page's price tags is today's price of its own product."""

import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, Reach, common_box
from pipeline.extract.auto.scene import Scene, doublings
from pipeline.extract.auto.tags import PriceTag
from pipeline.parse.markup.number_text import is_struck
from pipeline.parse.values import (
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

# What adds to a tag's score, or takes from it. A tag with nothing but its currency, alone in its
# text, is CLEAR up to halfway across the product's panel, where `remoteness` is 2.5.
_CURRENCY = 3.0
_ALONE = 2.0  # or as much against it, in a sentence that does not call it a price
_NAMED, _HINTED = 2.5, 1.5  # its own class says "price"; one further out does, or says "amount"
_LABELLED = 2.0  # by a word such as "Price:", which adds only a nudge to a class that says so
_CLAIMED = 3.0  # the structured data has this amount too
_LIKELY = 1.0  # called current, beside a struck price, or the chosen option. Against it: set apart
_NUDGE = 0.5  # settles a tie: in bold. Against it: called regular, or after unknown words
_CALLED_FORMER = 1.5  # with nothing lower near, so it may be all that the page has
_DOUBT = 2.0  # against it, for each sign that a price beside it is the one to pay
_CONDITIONAL = 2.5  # against a price that not everyone pays
_HIDDEN = 4.0  # against it, so that it wins only where none is shown

# Distances, in runs of text.
_ADJACENT = 2  # with at most a label between
_SAME_BLOCK, _BLOCK_RUNS = 5, 12  # so far apart, in so small a box, they are still one price block
_WRAPPER_RUNS = 8  # a larger box is named for more than this price

_LABEL_CHARS = 35  # more before an amount is a sentence, not its label
_COMPOUND_CHARS = 10  # "price" so soon after "shipping" is still about that
_NOTE_CHARS, _TAX_NOTE_CHARS = 25, 15  # a note on tax stands this close, and closer if it follows
_DEEPEST_CUT = 4  # what is under a quarter of a price is a fee or an instalment, not a sale
_DWARFED = 5  # and so is an amount beside one five times as large


@dataclass(frozen=True)
class ShownPrice:
    """The price that the visible page shows, if any, and how sure that is."""

    tag: PriceTag | None
    score: float
    former: frozenset[Decimal]  # amounts that are shown as a former price


@dataclass(eq=False)
class _Candidate:
    tag: PriceTag
    wrappers: list[Box]  # the small boxes around it that hold no other amount

    @cached_property
    def names(self) -> str:
        return " | ".join(box.names for box in self.wrappers)

    def named(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.names))

    def is_beside(self, other: "_Candidate") -> bool:
        gap = abs(self.tag.index - other.tag.index)
        return gap <= _ADJACENT or (
            gap <= _SAME_BLOCK and common_box(self.tag.box, other.tag.index).size <= _BLOCK_RUNS
        )

    @cached_property
    def is_current(self) -> bool:
        inserted = any(box.tag == "ins" for box in self.wrappers)
        return inserted or (self.named(markup.CURRENT) and not is_regular_name(self.names))

    @cached_property
    def is_struck(self) -> bool:
        return any(is_struck(box.element) for box in self.tag.box.outwards(Reach.LINE))

    @cached_property
    def is_called_former(self) -> bool:
        return is_former_label(self.tag.before) or is_former_name(self.names)

    @cached_property
    def is_labelled(self) -> bool:
        return (
            bool(vocabulary.PRICE.search(self.tag.before)) and len(self.tag.before) <= _LABEL_CHARS
        )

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
        return next(
            (b for b in self.tag.box.outwards(Reach.LINE) if b.tag in ("option", "label")), None
        )

    @cached_property
    def is_other_money(self) -> bool:
        """A saving, a fee, a threshold, an instalment or a unit price."""
        before = self.tag.before
        label = vocabulary.OTHER_BEFORE.search(before)
        if label and not (
            vocabulary.HARMLESS_BEFORE.search(before) or WITH_DISCOUNT.search(before)
        ):
            price = vocabulary.PRICE.search(before)
            if not price or price.start() <= label.start() + _COMPOUND_CHARS:
                return True
        return bool(vocabulary.OTHER_AFTER.search(self.tag.after)) or self.named(markup.NOT_A_PRICE)

    @cached_property
    def excludes_tax(self) -> bool:
        """A label between two amounts is the first one's, unless a colon points at the second."""
        before, after = self.tag.before[-_NOTE_CHARS:].strip(), self.tag.after[:_NOTE_CHARS].strip()
        if re.search(r"\d[.,]\d", before) and not before.endswith(":"):
            before = ""
        if after.endswith(":") or after.startswith("("):
            after = "" if re.search(r":|\d[.,]\d", after) else after
        said = vocabulary.EXCLUDING_TAX.search(before) or vocabulary.EXCLUDING_TAX.search(
            after[:_TAX_NOTE_CHARS]
        )
        return bool(said) or self.named(markup.EXCLUDING_TAX)


def choose_price(
    scene: Scene, tags: list[PriceTag], claimed: Collection[Decimal], sold_out: bool
) -> ShownPrice:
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
        return ShownPrice(None, 0.0, struck)
    return ShownPrice(best, scores[best], struck)


def _wrappers(tag: PriceTag, tags: list[PriceTag]) -> list[Box]:
    found = [tag.box]
    for box in list(tag.box.outwards(Reach.WIDGET))[1:]:
        first = bisect_left(tags, box.start, key=lambda other: other.index)
        last = bisect_left(tags, box.end, key=lambda other: other.index)
        if box.size > _WRAPPER_RUNS or any(
            other.amount != tag.amount for other in tags[first:last]
        ):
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
        and abs(other.tag.index - one.tag.index) <= _BLOCK_RUNS
        and not (other.excludes_tax or other.is_conditional or other.tag.box.hidden)
    ]
    if one.is_called_former:
        return sold_out or bool(lower)
    return any(
        (other.is_current or other.is_labelled or (one.is_beside(other) and not other.tag.worded))
        and not other.is_regular
        and other.tag.amount > one.tag.amount / _DEEPEST_CUT
        for other in lower
    )


def _merit(one: _Candidate, scene: Scene) -> float:
    """How much a tag looks like a product's price, less its distance from the product."""
    tag, wrappers = one.tag, one.wrappers
    named = one.named(markup.PRICE)
    hinted = one.named(markup.AMOUNT) or tag.box.is_named(markup.PRICE, Reach.LINE)
    labelled = one.is_labelled
    signs = (
        (_CURRENCY, tag.marked),
        (_ALONE, tag.alone),
        (-_ALONE, not tag.alone and not labelled),
        (_NAMED, named),
        (_HINTED, hinted and not named),
        (_NUDGE if named else _LABELLED, labelled),
        (_LIKELY, one.is_current),
        (_NUDGE, any(box.tag in ("b", "strong", "h1", "h2", "h3") for box in wrappers)),
        (-_NUDGE, is_regular_name(one.names)),
        (-_CALLED_FORMER, one.is_called_former),
        (-_DOUBT, one.excludes_tax),
        (-_HIDDEN, tag.box.hidden),
        (-_CONDITIONAL, one.is_conditional),
        (-_NUDGE, one.is_unexplained),
        (-_DOUBT, one.choice is not None),
        (_LIKELY, one.choice is not None and _is_chosen(one.choice)),
        (-_LIKELY, scene.is_set_apart(tag.box)),
    )
    distance = scene.remoteness(tag.box)
    if scene.button:
        gap = abs(scene.button.start - tag.index)
        distance = min(distance, (distance + doublings(gap)) / 2)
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
    lower = (
        []
        if one.is_current
        else [r for r in rivals if amount / _DEEPEST_CUT < r.tag.amount < amount]
    )
    struck = [other for other in former if not other.tag.box.hidden]
    superseded = any(other.tag.amount == amount for other in struck) and any(
        other.tag.amount < amount for other in live
    )
    signs = (
        (_LIKELY, any(other.tag.amount > amount and one.is_beside(other) for other in struck)),
        (-_DOUBT, bool(lower)),
        (-_DOUBT, any(rival.is_current for rival in lower)),
        (-_DOUBT, superseded),
        (-_DOUBT, any(rival.tag.amount > _DWARFED * amount for rival in rivals)),
        (_CLAIMED, amount in claimed and not superseded),
    )
    return sum(weight for weight, holds in signs if holds)
