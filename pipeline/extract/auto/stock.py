"""Availability, in schema.org's short names."""

import re

from pipeline.extract.auto import markup, vocabulary
from pipeline.extract.auto.layout import Box, Reach, TextRun
from pipeline.extract.auto.scene import Scene

UNAVAILABLE = frozenset({"OutOfStock", "SoldOut", "Discontinued"})

_STATUSES = """InStock OutOfStock SoldOut Discontinued PreOrder PreSale BackOrder MadeToOrder
    LimitedAvailability InStoreOnly OnlineOnly Reserved"""
_BY_LETTERS = {name.lower(): name for name in _STATUSES.split()} | {"oos": "OutOfStock"}
_PHRASE_CHARS = 70  # a longer text is a sentence about something else
_NEAR = 6.5  # as `remoteness`: a notice often stands under the product's panel
_STOCK_LINE = 2  # how much nearer a text counts if its class says that it is about stock
_NOTICE_RUNS = 10  # a notice that the product is gone comes this soon after its heading
_OPTION_RUNS = 3  # a swatch has a name, a price and a status


def read_availability(raw: object) -> str | None:
    """From a schema.org term however it is spelt, a JSON boolean, or a phrase."""
    if isinstance(raw, bool):
        return "InStock" if raw else "OutOfStock"
    if not isinstance(raw, str):
        return None
    term = re.split(r"[/:]", raw.lower().rstrip("/ "))[-1]
    return _BY_LETTERS.get(re.sub(r"[^a-z]", "", term)) or _phrase(raw)


def shown_availability(scene: Scene) -> str | None:
    """What the page says near its heading, checked against the state of its buy button."""
    button = scene.button
    if button and (said := _phrase(scene.layout.text(button))):
        return said
    buyable = can_be_bought(scene)
    notices = sorted(
        (distance, run.index, status)
        for run in scene.own_runs
        if (distance := scene.remoteness(run.box) - _STOCK_LINE * _is_stock_line(run)) < _NEAR
        and (status := _phrase(run.text))
        and not (_is_about_something_else(run) or _is_in_prose(run, scene))
        and not (buyable and status in UNAVAILABLE and _may_be_dormant(run, distance))
    )
    return notices[0][2] if notices else "InStock" if buyable else None


def can_be_bought(scene: Scene) -> bool:
    button = scene.button
    if button is None or _is_disabled(button):
        return False
    if scene.is_set_apart(button) and _follows_sell_out(scene, button):
        return False
    return _phrase(scene.layout.text(button)) not in UNAVAILABLE


def _follows_sell_out(scene: Scene, button: Box) -> bool:
    first = scene.heading.end if scene.heading else 0
    between = scene.layout.runs[first : min(button.start, first + _NOTICE_RUNS)]
    return any(_phrase(run.text) in UNAVAILABLE and not run.box.hidden for run in between)


def _phrase(text: str) -> str | None:
    if len(text) > _PHRASE_CHARS:
        return None
    lower = text.lower()
    return next((name for name, said in vocabulary.STOCK.items() if said.search(lower)), None)


def _is_disabled(button: Box) -> bool:
    element = button.element
    return element.get("disabled") is not None or "disabled" in element.get("class", "").split()


def _is_stock_line(run: TextRun) -> bool:
    return run.box.is_named(markup.STOCK, Reach.WRAPPER)


def _may_be_dormant(run: TextRun, distance: float) -> bool:
    """Themes keep a "Sold out" notice in every page, and show it with a style when it is true."""
    return distance > _NEAR / 2 or run.box.is_named(markup.DORMANT, Reach.WRAPPER)


def _is_in_prose(run: TextRun, scene: Scene) -> bool:
    return run.box.tag == "p" and len(scene.layout.text(run.box)) > 2 * _PHRASE_CHARS


def _is_about_something_else(run: TextRun) -> bool:
    if vocabulary.STOCK_ELSEWHERE.search(run.text.lower()):
        return True
    return any(
        box.tag in ("option", "label")
        or (box.size <= _OPTION_RUNS and markup.CHOICE.search(box.names))
        for box in run.box.outwards(Reach.NAME)
    )
