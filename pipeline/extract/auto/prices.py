"""Which of a page's price tags is today's price of its own product."""

import math
import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, common_box
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.tags import Tag

MAX_TAGS = 300

# A tag's score says how sure it is: below PLAUSIBLE it is no answer, and from CONVINCING it
# overrules structured data.
PLAUSIBLE = 0.0
CONVINCING = 3.0
_AGREEMENT = 3.0
_STRUCK = re.compile(r"line-through", re.I)


@dataclass(frozen=True)
class Shown:
    """The visible page's verdict."""

    tag: Tag | None
    score: float
    live: frozenset[Decimal]  # amounts that could be today's price
    former: frozenset[Decimal]  # amounts that are shown only as a former price


def choose_price(scene: Scene, tags: list[Tag], claimed: Collection[Decimal]) -> Shown:
    """`claimed` are the prices in the page's structured data, which settle a close call."""
    tags = sorted(tags, key=lambda tag: scene.remoteness(tag.box))[:MAX_TAGS]
    tags.sort(key=lambda tag: tag.index)
    wrappers = {tag: _wrappers(tag, tags) for tag in tags}
    former = [tag for tag in tags if _is_former(tag, wrappers[tag])]
    live = [tag for tag in tags if tag not in former and not _is_other(tag, wrappers[tag])]
    struck = {tag.amount for tag in former if not tag.box.hidden}
    scores = {tag: _score(tag, wrappers[tag], scene) for tag in live}
    for tag in live:
        undercut = _is_undercut(tag, live, wrappers)
        scores[tag] += _near_any(tag, former) - 2.0 * undercut
        if tag.amount in struck and any(other.amount < tag.amount for other in live):
            scores[tag] -= 2.0
        elif tag.amount in claimed and not undercut:
            scores[tag] += _AGREEMENT
    best = max(scores, key=scores.__getitem__, default=None)
    amounts = frozenset(tag.amount for tag in live if scores[tag] >= PLAUSIBLE)
    if best is None or scores[best] < PLAUSIBLE:
        return Shown(None, 0.0, amounts, frozenset(struck))
    return Shown(best, scores[best], amounts, frozenset(struck - {best.amount}))


def _wrappers(tag: Tag, tags: list[Tag]) -> list[Box]:
    """The small boxes around a tag that hold no other amount, so that their names are about it."""
    found = [tag.box]
    for box in list(tag.box.outwards(5))[1:]:
        first = bisect_left(tags, box.start, key=lambda other: other.index)
        last = bisect_left(tags, box.end, key=lambda other: other.index)
        if box.size > 8 or any(other.amount != tag.amount for other in tags[first:last]):
            break
        found.append(box)
    return found


def _named(pattern: re.Pattern[str], boxes: list[Box]) -> bool:
    return any(pattern.search(box.names) for box in boxes)


def _is_former(tag: Tag, wrappers: list[Box]) -> bool:
    for box in tag.box.outwards(4):
        if box.tag in ("del", "s", "strike") or _STRUCK.search(box.element.get("style", "")):
            return True
    label = vocabulary.FORMER.search(tag.before.lower())
    return bool(label) or _named(markup.FORMER, wrappers)


def _is_other(tag: Tag, wrappers: list[Box]) -> bool:
    before = tag.before.lower()
    label = vocabulary.OTHER_BEFORE.search(before)
    if label and not ((price := vocabulary.PRICE.search(before)) and price.start() > label.end()):
        return True
    if vocabulary.OTHER_AFTER.search(tag.after.lower()):
        return True
    return _named(markup.NOT_A_PRICE, wrappers)


def _excludes_tax(tag: Tag, wrappers: list[Box]) -> bool:
    beside = f"{tag.before[-20:]} | {tag.after[:20]}".lower()
    own = re.sub(r"^.*\d.*?\||\d[.,]\d.*$", "", beside)
    return bool(vocabulary.EXCLUDING_TAX.search(own)) or _named(markup.EXCLUDING_TAX, wrappers)


def _score(tag: Tag, wrappers: list[Box], scene: Scene) -> float:
    around = list(tag.box.outwards(4))
    named = _named(markup.PRICE, wrappers)
    labelled = bool(vocabulary.PRICE.search(tag.before.lower()))
    signs = (
        (3.0, tag.marked),
        (2.0, tag.alone),
        (-2.0, not tag.alone and not labelled),
        (2.5, named),
        (1.5, not named and (_named(markup.PRICE, around) or _named(markup.AMOUNT, wrappers))),
        (1.5 if not named else 0.5, labelled),
        (1.0, _named(markup.CURRENT, wrappers) or any(box.tag == "ins" for box in wrappers)),
        (0.5, any(box.tag in ("b", "strong", "h1", "h2", "h3") for box in wrappers)),
        (-0.5, _named(markup.REGULAR, wrappers)),
        (-2.0, _excludes_tax(tag, wrappers)),
        (-4.0, tag.box.hidden),
        (-2.0, any(box.tag in ("option", "label") for box in around)),
    )
    distance = scene.remoteness(tag.box)
    if scene.button:
        gap = abs(scene.button.start - tag.index)
        distance = min(distance, (distance + math.log2(1 + gap / 2)) / 2)
    return sum(weight for weight, holds in signs if holds) - distance


def _are_paired(tag: Tag, other: Tag) -> bool:
    return abs(tag.index - other.index) <= 5 and common_box(tag.box, other.index).size <= 12


def _near_any(tag: Tag, former: list[Tag]) -> bool:
    return any(other.amount > tag.amount and _are_paired(tag, other) for other in former)


def _is_undercut(tag: Tag, live: list[Tag], wrappers: dict[Tag, list[Box]]) -> bool:
    """Whether a lower price stands right beside it, as when only a style sheet strikes it out."""
    if _named(markup.CURRENT, wrappers[tag]) and not _named(markup.REGULAR, wrappers[tag]):
        return False
    return any(
        tag.amount / 4 < other.amount < tag.amount
        and _are_paired(tag, other)
        and (other.currency, other.alone, other.box.hidden) == (tag.currency, True, False)
        and not _excludes_tax(other, wrappers[other])
        for other in live
    )
