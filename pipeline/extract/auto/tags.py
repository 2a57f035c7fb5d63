"""Every amount of money that a page shows, put together from however many elements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, Reach, TextRun, common_box
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.parse.values import Amount, find_amounts, find_currencies

MAX_NUMBERED_LINES = 1000  # those nearest to the heading

_LINE_CHARS = 200  # a longer text is prose
_PRICE_RUNS = 8  # two prices with their labels, each split into sign, number and cents
_PARTS = 3  # a sign, a number and its cents
_NAMED_RUNS = 4  # those and a label: a larger box that is named "price" holds other numbers too
_SIGN_CHARS, _LABELLED_SIGN_CHARS = 12, 20  # "руб. / шт"; "Our price: US$"
_SUFFIX_CHARS = 4  # a code after the amount, as in "$5 CAD"
_ALONE_LETTERS = 20  # "from", "each" or "incl. VAT", not a sentence
_LABEL_CHARS, _LABEL_RUNS = 30, 3  # a box with just a label, an amount and a note
_BUTTON_RUNS = 3  # a bare number is a price only right above the buy button
_BLOCKS = frozenset({"div", "p", "li", "tr", "h2", "h3", "h4", "ul", "section"})
_NARROW = str.maketrans("￥＄￡￦", "¥$£₩")
_RANGE = re.compile(r" ?[-–~] ?\d")
_DIGIT = re.compile(r"\d")
_APOSTROPHE_CENTS = re.compile(r"(?<=\d)['’´](?=\d\d(?!\d))")
_ENDS_IN_NUMBER = re.compile(r"\d[ .,:*–-]*$")
_NO_CENTS = re.compile(r"\d[.,:][-–]")
_MONEY_SHAPE = re.compile(r"\d[.,٫]\d\d$|\d[ .,]\d{3}$")
_PRICE_NOTE = re.compile(r"[ (]*(?:in[ck]l?\b|ex[ck]?l?\b|each|/|[-–] \d)", re.I)
_LITRES = re.compile(r"\d ?L$")
_PHRASE = re.compile(r"[^\W\d]{4}|[\u3040-\ud7ff]{2}")
_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[., ']\d{3})+|\d+)([.,]?)$")
_CENTS = re.compile(r"([.,]?) ?(\d\d|[-–]{1,2})(?![\d.,]| ?%)(.{0,6})")


@dataclass(frozen=True)
class PriceTag:
    """An amount, where it stands, and the words on each side in lower case."""

    amount: Decimal
    currency: str | None
    marked: bool  # a currency stands beside it, even if it is not clear which
    box: Box
    index: int
    before: str
    after: str
    alone: bool  # its own text has hardly a word besides
    worded: bool  # words lead up to it, in its own text or as a label


def find_tags(scene: Scene, region: Region) -> list[PriceTag]:
    runs = scene.layout.runs
    tags: list[PriceTag] = []
    resume = 0
    for run in _numbered_lines(scene):
        if run.index >= resume:
            text, first, resume = _assemble(runs, run, resume)
            tags += _read(_APOSTROPHE_CENTS.sub("٫", text), scene, run, (first, resume), region)
    return tags


def _numbered_lines(scene: Scene) -> list[TextRun]:
    anchor = scene.heading.start if scene.heading else 0
    lines = [
        run
        for run in scene.layout.runs
        if not run.box.foreign and len(run.text) <= _LINE_CHARS and _DIGIT.search(run.text)
    ]
    nearest = sorted(lines, key=lambda run: abs(run.index - anchor))[:MAX_NUMBERED_LINES]
    return sorted(nearest, key=lambda run: run.index)


def _assemble(runs: list[TextRun], run: TextRun, taken: int) -> tuple[str, int, int]:
    """The run's text with the cents and the currency that other elements hold, and its span."""
    text, first, end = run.text, run.index, run.index + 1
    close = [other for other in runs[end : end + _PARTS] if _are_close(run, other)]
    if first > taken and _is_sign(previous := runs[first - 1], run) and not _has_currency(text):
        text, first = f"{previous.text} {text}", first - 1
    if whole := _WHOLE.search(text):
        marked = bool(whole[1]) or _is_split_in_three(runs[first : run.index + _PARTS], run)
        if cents := _cents(close, marked, signed=_has_currency(text)):
            text, end = text.rstrip(".,") + cents[0], end + cents[1]
    if end < len(runs) and _ENDS_IN_NUMBER.search(text) and not _has_currency(text):
        sign = runs[end]
        unit = not _DIGIT.search(sign.text) and _has_currency(f"1 {sign.text[:_SIGN_CHARS]}")
        if unit and _are_close(run, sign) and not _leads_the_next(sign, run, runs):
            return f"{text} {sign.text}", first, end + 1
    return text, first, end


def _is_split_in_three(parts: list[TextRun], run: TextRun) -> bool:
    """Whether one box holds just a sign, a number and two digits: `$` `12` `99`, `12` `99` `€`."""
    parts = parts[:_PARTS]
    box = common_box(parts[0].box, parts[-1].index)
    inline = all(part.box is box or part.box.tag not in _BLOCKS for part in parts)
    signs = sum(not _DIGIT.search(part.text) and _has_currency(part.text) for part in parts)
    return (
        box.size == len(parts) == _PARTS and inline and signs == 1 and not _has_currency(run.text)
    )


def _leads_the_next(sign: TextRun, run: TextRun, runs: list[TextRun]) -> bool:
    """Whether a sign between two numbers is wrapped up with the second."""
    following = runs[sign.index + 1 : sign.index + 2]
    return any(
        other.text[0].isdigit() and not common_box(sign.box, other.index).holds(run.index)
        for other in following
    )


def _cents(following: list[TextRun], marked: bool, signed: bool) -> tuple[str, int] | None:
    """The end of a split price, and how many runs it took: `,` `99`, or `€` `99`, or `99 €`."""
    sign, used = "", 0
    if following and following[0].text in (".", ","):
        marked, used = True, 1
    elif following and len(following[0].text) == 1 and _has_currency(following[0].text):
        if signed:  # a second sign starts a second price
            return None
        sign, used = following[0].text, 1
    if used >= len(following):
        return None
    run = following[used]
    leading = run.text[0] if run.text[0] == "€" else ""
    match = _CENTS.fullmatch(run.text.removeprefix(leading).strip())
    if not match:
        return None
    raised = any(
        box.tag in ("sup", "small") or markup.CENTS.search(box.names)
        for box in run.box.outwards(Reach.WRAPPER)
    )
    priced = run.box.is_named(markup.PRICE, Reach.NAME)
    if not (marked or match[1] or raised or leading or (priced and not match[3])):
        return None
    # The Arabic decimal mark is one that no locale reads as anything else.
    digits = match[2] if match[2].isdigit() else "00"
    return f"٫{digits} {sign or leading}{match[3]}", used + 1


def _are_close(run: TextRun, other: TextRun) -> bool:
    return common_box(run.box, other.index).size <= _PRICE_RUNS


def _is_sign(candidate: TextRun, run: TextRun) -> bool:
    if (
        len(candidate.text) > _LABELLED_SIGN_CHARS
        or _DIGIT.search(candidate.text)
        or not _are_close(run, candidate)
    ):
        return False
    text = candidate.text.translate(_NARROW)
    return any(m.end == len(text.rstrip(".:")) for m in find_currencies(f"{text} 1"))


def _has_currency(text: str) -> bool:
    return next(find_currencies(text.translate(_NARROW)), None) is not None


def _read(
    text: str, scene: Scene, run: TextRun, span: tuple[int, int], region: Region
) -> Iterator[PriceTag]:
    amounts = [found for found in find_amounts(text) if not _is_measure(found, run, scene)]
    if not amounts:
        return
    runs = scene.layout.runs
    lead, trail = _beside(runs, run, span[0] - 1), _beside(runs, run, span[1])
    for found, following in zip(amounts, [*amounts[1:], None], strict=True):
        # The low end of "26 – 50 €" shares the sign of the high end.
        signed = (
            following if following and not found.currency and _RANGE.match(found.after) else found
        )
        marked = bool(signed.currency or _NO_CENTS.search(found.text))
        if not marked and not _is_bare_price(found, run, lead, scene.button):
            continue
        if amount := region.price(found.text):
            before = found.before if _has_word(found.before) else f"{lead} {found.before}"
            after = found.after if _has_word(found.after) else f"{found.after} {trail}"
            yield PriceTag(
                amount=amount,
                currency=region.currency(signed.text + signed.after[: _SUFFIX_CHARS + 1])
                if signed.currency
                else None,
                marked=marked,
                box=run.box,
                index=run.index,
                before=before.lower().strip(),
                after=after.lower().strip(),
                alone=sum(map(str.isalpha, found.before + found.after)) <= _ALONE_LETTERS,
                worded=bool(_PHRASE.search(before if lead.endswith(":") else found.before)),
            )


def _is_measure(found: Amount, run: TextRun, scene: Scene) -> bool:
    """Letters that can be a currency are often a unit or a model: "1.8L", "6 Ft", "Audi Q5"."""
    if not found.currency or run.box.is_named(markup.PRICE, Reach.NAME):
        return False
    in_name = scene.heading is not None and scene.heading.holds(run.index)
    lettered = any(map(str.isalpha, found.text)) and _has_word(found.before + found.after)
    return bool(_LITRES.search(found.text)) or (in_name and lettered)


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _beside(runs: list[TextRun], run: TextRun, index: int) -> str:
    """The text before or after, if it is near enough to be this amount's label."""
    if not 0 <= index < len(runs) or runs[index].box.hidden != run.box.hidden:
        return ""
    other = runs[index]
    apart = [box for box in other.box.outwards(Reach.LINE) if not box.holds(run.index)]
    if any(box.tag in ("h1", "a", "button") for box in apart):
        return ""
    if index < run.index and other.text.endswith(":"):
        return other.text
    shared = common_box(run.box, index)
    inline = not any(box.tag in _BLOCKS for box in apart) and not any(
        box.tag in _BLOCKS and not box.holds(index) for box in run.box.outwards(Reach.LINE)
    )
    paired = (
        shared.size <= _LABEL_RUNS
        and len(other.text) <= _LABEL_CHARS
        and not any(box.tag == "h1" or box.tag == "body" for box in (shared, *shared.children))
    )
    return other.text if paired or (inline and shared.size <= _PRICE_RUNS) else ""


def _is_bare_price(found: Amount, run: TextRun, lead: str, button: Box | None) -> bool:
    """Whether a number is a price though no currency is written, as when a style draws the sign."""
    if len(found.after.strip()) > _SUFFIX_CHARS and not _PRICE_NOTE.match(found.after):
        return False
    if found.after == "p" and len(found.text) <= 2:  # pence
        return False
    label = (found.before or lead).strip().lower()
    if (label.endswith(":") or _MONEY_SHAPE.search(found.text)) and vocabulary.PRICE.search(label):
        return True
    named = any(
        markup.PRICE.search(box.names)
        for box in run.box.outwards(Reach.NAME)
        if box.size <= _NAMED_RUNS
    )
    by_button = button is not None and 0 < button.start - run.index <= _BUTTON_RUNS
    shaped = _MONEY_SHAPE.search(found.text) and not (_has_word(found.after) or _has_word(lead))
    return bool(named or (by_button and shaped)) and not _has_word(found.before)
