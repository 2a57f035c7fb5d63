"""What kind of thing a field holds, which sets how far it may move before there is any history.

The values decide where they can. A name only settles what they leave open.
"""

import re
from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto

from pipeline.model.row import Value
from pipeline.model.spec import Column
from pipeline.parse.values import is_former_name
from pipeline.quality import signs
from pipeline.quality.vocabulary import LABEL, Vocabulary


class Role(Enum):
    PRICE = auto()  # moves often, by moderate factors, and drops in a sale
    MEASURE = auto()  # a weight or a rating: keeps its order of magnitude
    COUNT = auto()  # stock, a rank, a signed number: may jump
    MOMENT = auto()  # a date or a time
    STATE = auto()  # availability, a flag, a list of sizes: switches between a few values
    TEXT = auto()  # describes its row, and so rarely changes


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_PRICE = re.compile("prices?|cost|fee|amount|msrp|rrp|preis|prix|precio|prezzo|prijs")
_NAME = re.compile("name|title|heading|headline|product")
_TRAIT = re.compile("brand|maker|manufacturer|author|category|genre|colou?r|material")
_CODE = re.compile("sku|id|code|ean|gtin|upc|isbn|mpn|ref|currency")
_OFFER = re.compile("sale|discount|savings?|promo|promotion|offer|deal|badge|special")
_MOVING = re.compile(
    "stock|availability|available|status|state|qty|quantity|inventory|left|sold|count|reviews"
    "|ratings?|stars|score|votes|views|likes|comments|points|downloads|rank|position"
    "|updated|modified|seen|time|timestamp|delivery|eta|change|delta|trend"
)
_SIGNED = re.compile("change|delta|diff|difference|growth|temp|temperature")
_PLACE = re.compile("rank|ranking|position|pos")
_LOOKED_AT = 50  # values, which are enough to tell what a field holds
_TYPICAL = 0.7  # of those: the rest may be "Call us" or "n/a"
_FEW_BADGES = 5  # New, Sale, Hot and the like


def _named(column: Column, words: re.Pattern[str]) -> bool:
    return any(words.fullmatch(word.lower()) for word in _WORD.findall(column.name))


def is_name(column: Column) -> bool:
    return column.type == "text" and _named(column, _NAME) and not is_moving(column)


def is_code(column: Column) -> bool:
    return column.type in ("gtin", "currency") or (_named(column, _CODE) and not is_moving(column))


def is_offer(column: Column) -> bool:
    """Named like something that only a promotion fills."""
    return _named(column, _OFFER) or is_former_name(column.name)


def is_moving(column: Column) -> bool:
    """Named like something that changes from day to day, however quiet it has been."""
    return _named(column, _MOVING)


def is_place(column: Column) -> bool:
    """Named like a place in a ranking, which another thing may take tomorrow."""
    return _named(column, _PLACE)


def are_badges(column: Column, texts: Collection[str], shared: bool) -> bool:
    """Whether the distinct texts of a sparse field are a few short labels, such as `New`."""
    if column.type != "text" or is_name(column) or is_code(column) or _named(column, _TRAIT):
        return False
    return (shared or len(texts) <= _FEW_BADGES) and all(
        len(text) <= LABEL and signs.number_in(text) is None for text in texts
    )


def role_of(
    column: Column, values: Sequence[Value], words: Vocabulary, numeric: bool, switches: bool
) -> Role:
    """`numeric`: declared so. `switches`: its rows were seen to move among shared templates."""
    if column.many or column.type == "boolean":
        return Role.STATE
    if column.type in ("date", "datetime"):
        return Role.MOMENT
    if column.type in ("money", "number", "integer"):
        return _number_role(column, values, numeric)
    if column.type != "text" or is_code(column):
        return Role.TEXT
    if _mostly(values, lambda text: signs.number_in(text) is not None):
        return _number_role(column, values, numeric)
    return Role.TEXT if is_name(column) else _text_role(column, values, words, switches)


def _number_role(column: Column, values: Sequence[Value], numeric: bool) -> Role:
    if _named(column, _SIGNED) or any((signs.number_in(value) or 0) < 0 for value in values):
        return Role.COUNT
    if column.type == "money" or _named(column, _PRICE) or _mostly(values, signs.has_currency):
        return Role.PRICE
    fractional = any((signs.number_in(value) or 0) % 1 for value in values)
    if column.type == "number" or fractional or (numeric and not is_moving(column)):
        return Role.MEASURE
    return Role.COUNT


def _text_role(column: Column, values: Sequence[Value], words: Vocabulary, switches: bool) -> Role:
    if _mostly(values, signs.tells_time):
        return Role.MOMENT
    if words.describes:
        return Role.TEXT
    if (
        ((switches or words.is_narrow) and not _named(column, _TRAIT))
        or is_moving(column)
        or is_offer(column)
        or _mostly(values, signs.tells_stock)
        or _mostly(values, signs.is_switch)
    ):
        return Role.STATE
    return Role.TEXT


def _mostly(values: Sequence[Value], test: Callable[[str], bool]) -> bool:
    some = values[:: len(values) // _LOOKED_AT + 1]
    return sum(test(str(value)) for value in some) > _TYPICAL * len(some)
