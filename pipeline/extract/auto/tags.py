"""Every amount of money that a page shows, put together from however many elements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, Layout, Run, common_box
from pipeline.extract.auto.region import Region
from pipeline.parse.values import Amount, find_amounts, find_currencies

_LINE_CHARS = 200
_PRICE_RUNS = 8
_BLOCKS = frozenset({"div", "p", "li", "tr", "h2", "h3", "h4", "ul", "section"})
_RANGE = re.compile(r" ?[-–~] ?\d")
_DIGIT = re.compile(r"\d")
_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[., ']\d{3})+|\d+)([.,]?)$")
_CENTS = re.compile(r"([.,]?) ?(\d\d|[-–]{1,2})(?![\d.,]| ?%)(.{0,6})")


@dataclass(frozen=True)
class Tag:
    """A price tag: an amount, where it stands, and the words on each side in lower case."""

    amount: Decimal
    currency: str | None
    marked: bool  # a currency stands beside it, even if it is not clear which
    box: Box
    index: int
    before: str
    after: str
    alone: bool  # its own text has hardly a word besides


def find_tags(layout: Layout, region: Region) -> list[Tag]:
    tags: list[Tag] = []
    resume = 0
    for run in layout.runs:
        if run.index < resume or run.box.foreign or len(run.text) > _LINE_CHARS:
            continue
        if _DIGIT.search(run.text):
            text, first, resume = _assemble(layout.runs, run, resume)
            tags += _read(text, layout.runs, run, (first, resume), region)
    return tags


def _assemble(runs: list[Run], run: Run, taken: int) -> tuple[str, int, int]:
    """The run's text with the cents and the currency that other elements hold, and its span."""
    text, first, end = run.text, run.index, run.index + 1
    close = [other for other in runs[end : end + 3] if _are_close(run, other)]
    if (whole := _WHOLE.search(text)) and (cents := _cents(close, bool(whole[1]))):
        text, end = text.rstrip(".,") + cents[0], end + cents[1]
    if first > taken and _is_sign(previous := runs[first - 1], run) and not _has_currency(text):
        return f"{previous.text} {text}", first - 1, end
    if end < len(runs) and _are_close(run, runs[end]) and not _has_currency(text):
        following = runs[end].text
        if not _DIGIT.search(following) and _has_currency(f"1 {following[:12]}"):
            return f"{text} {following}", first, end + 1
    return text, first, end


def _cents(following: list[Run], marked: bool) -> tuple[str, int] | None:
    """The end of a split price, and how many runs it took: `,` `99`, or `€` `99`, or `99 €`."""
    sign, used = "", 0
    if following and following[0].text in (".", ","):
        marked, used = True, 1
    elif following and len(following[0].text) == 1 and _has_currency(following[0].text):
        sign, used = following[0].text, 1
    if used >= len(following):
        return None
    run = following[used]
    leading = run.text[0] if run.text[0] == "€" else ""
    match = _CENTS.fullmatch(run.text.removeprefix(leading).strip())
    if not match:
        return None
    raised = any(
        box.tag in ("sup", "small") or markup.CENTS.search(box.names) for box in run.box.outwards(2)
    )
    priced = any(markup.PRICE.search(box.names) for box in run.box.outwards(3))
    if not (marked or match[1] or raised or leading or (priced and not match[3])):
        return None
    # The Arabic decimal mark is one that no locale reads as anything else.
    digits = match[2] if match[2].isdigit() else "00"
    return f"٫{digits} {sign or leading}{match[3]}", used + 1


def _are_close(run: Run, other: Run) -> bool:
    return common_box(run.box, other.index).size <= _PRICE_RUNS


def _is_sign(candidate: Run, run: Run) -> bool:
    if len(candidate.text) > 20 or _DIGIT.search(candidate.text) or not _are_close(run, candidate):
        return False
    return any(
        m.end == len(candidate.text.rstrip(".:")) for m in find_currencies(f"{candidate.text} 1")
    )


def _has_currency(text: str) -> bool:
    return next(find_currencies(text), None) is not None


def _read(
    text: str, runs: list[Run], run: Run, span: tuple[int, int], region: Region
) -> Iterator[Tag]:
    amounts = find_amounts(text)
    if not amounts:
        return
    lead, trail = _beside(runs, run, span[0] - 1), _beside(runs, run, span[1])
    for found, following in zip(amounts, [*amounts[1:], None], strict=True):
        # The low end of "26 – 50 €" shares the sign of the high end.
        signed = (
            following if following and not found.currency and _RANGE.match(found.after) else found
        )
        if not signed.currency and not _is_bare_price(found, run, lead):
            continue
        if amount := region.price(found.text):
            before = found.before if _has_word(found.before) else f"{lead} {found.before}"
            after = found.after if _has_word(found.after) else f"{found.after} {trail}"
            yield Tag(
                amount=amount,
                currency=region.currency(signed.text + signed.after[:5])
                if signed.currency
                else None,
                marked=bool(signed.currency),
                box=run.box,
                index=run.index,
                before=before.lower().strip(),
                after=after.lower().strip(),
                alone=sum(map(str.isalpha, found.before + found.after)) <= 20,
            )


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _beside(runs: list[Run], run: Run, index: int) -> str:
    """The text before or after, if it is near enough to be this amount's label."""
    if not 0 <= index < len(runs) or runs[index].box.hidden != run.box.hidden:
        return ""
    other = runs[index]
    apart = [box for box in other.box.outwards(4) if not box.holds(run.index)]
    if any(box.tag in ("h1", "a", "button") for box in apart):
        return ""
    if index < run.index and other.text.endswith(":"):
        return other.text
    shared = common_box(run.box, index)
    inline = not any(box.tag in _BLOCKS for box in apart) and not any(
        box.tag in _BLOCKS and not box.holds(index) for box in run.box.outwards(4)
    )
    paired = (
        shared.size <= 3
        and len(other.text) <= 30
        and not any(box.tag == "h1" or box.tag == "body" for box in (shared, *shared.children))
    )
    return other.text if paired or (inline and shared.size <= _PRICE_RUNS) else ""


def _is_bare_price(found: Amount, run: Run, lead: str) -> bool:
    """Whether a number is a price though no currency is written, as when a style draws the sign."""
    if len(found.after.strip()) > 4:
        return False
    label = (found.before or lead).strip().lower()
    if label.endswith(":") and vocabulary.PRICE.search(label):
        return True
    named = any(markup.PRICE.search(box.names) for box in run.box.outwards(3) if box.size <= 4)
    return named and not _has_word(found.before)
