"""Product ids that last.

Every offer has an id of its own, made from its shop and key. A product goes by that of its oldest
offer, and keeps it when that offer leaves its shop. So an id that lost in a merge still names an
offer, and that offer's product is what the id now stands for.
"""

from collections.abc import Mapping, Sequence

from pipeline.model.comparison import Ref
from pipeline.model.record import digest_of

ID_DIGITS = 15  # 60 bits: a million offers collide once in two million comparisons


def own_id(ref: Ref) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "p" + digest_of(*ref)[:ID_DIGITS]


def assign_ids(products: Sequence[Sequence[Ref]], known: Mapping[Ref, str]) -> dict[Ref, str]:
    """The product id of every offer ever seen. Here and in `known`, the oldest comes first.

    An offer's age counts from when it got its id, so that a split gives each side back its own.
    """
    product_of = {ref: number for number, refs in enumerate(products) for ref in refs}
    heirs: dict[str, int] = {}  # for each id, the product of the oldest listed offer that has it
    for ref, held in known.items():
        if ref in product_of:
            heirs.setdefault(held, product_of[ref])
    everyone = list({**known, **product_of})
    ids: dict[int, str] = {}
    for ref in everyone:
        own = own_id(ref)
        if (number := product_of.get(ref, heirs.get(own))) is not None:
            ids.setdefault(number, own)

    def current(ref: Ref) -> str:
        number = product_of[ref] if ref in product_of else heirs.get(known[ref])
        return known[ref] if number is None else ids[number]

    by_age = sorted(everyone, key=lambda ref: current(ref) != known.get(ref))
    return {ref: current(ref) for ref in by_age}


def resolve(product_id: str, known: Mapping[Ref, str]) -> str | None:
    """The id that a product has today, from any that it has had."""
    if product_id in known.values():
        return product_id
    return next((held for ref, held in known.items() if own_id(ref) == product_id), None)
