"""Offers into products: by people's decisions, then by GTIN, then by name.

Two groups join only if every offer of one may stand beside every offer of the other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.compare.decisions import Standing, standing
from pipeline.compare.traits import Catalogue, Traits
from pipeline.compare.vetoes import size_conflict, veto
from pipeline.model.comparison import Decision, Link, Ref

SUGGESTIONS_AN_OFFER = 3  # in each other shop
CONFLICT_SCORE = 0.5  # either the GTIN or a size is wrong, and nothing says which


class Grouping(NamedTuple):
    products: list[list[Ref]]
    matched_by: dict[Ref, str]
    conflicts: list[Link]  # equal GTINs with different sizes
    suggestions: list[Link]  # best first, the conflicts among them
    overruled: list[Decision]  # merges that would join offers that were split


def group(
    catalogue: Catalogue,
    links: Sequence[Link],
    decisions: Iterable[Decision],
    known: Mapping[Ref, str],
) -> Grouping:
    """`links` are best first. `known` has the product ids so far, whose merges go before others."""
    decided = standing(decisions)
    groups = _Groups(catalogue, decided)
    overruled = []
    for merge in reversed(decided.merges):  # of two that cannot both hold, the later one does
        assert merge.b
        if groups.split(merge.a, merge.b):
            overruled.append(merge)
        else:
            groups.join(merge.a, merge.b, "decision")
    conflicts = list(_join_by_gtin(groups))
    earlier = [one for one in links if one.a in known and known[one.a] == known.get(one.b)]
    for link in [*earlier, *links]:
        if link.sure and groups.open_to(link) and not groups.objection(link.a, link.b, veto):
            groups.join(link.a, link.b, "name")
    suggestions = sorted([*conflicts, *_suggestions(groups, links)], key=lambda link: -link.score)
    products = {id(found): found for found in map(groups.of, sorted(catalogue.offers))}
    listed = [sorted(ref for ref in refs if ref in catalogue.offers) for refs in products.values()]
    matched_by = {ref: groups.matched_by[ref] for refs in listed if len(refs) > 1 for ref in refs}
    return Grouping(listed, matched_by, conflicts, suggestions, overruled)


class _Groups:
    """An offer that has left its shop still links the offers that a person merged with it."""

    def __init__(self, catalogue: Catalogue, decided: Standing) -> None:
        self.catalogue, self.decided = catalogue, decided
        self.matched_by: dict[Ref, str] = {}
        self._groups: dict[Ref, list[Ref]] = {}

    def of(self, ref: Ref) -> list[Ref]:
        return self._groups.setdefault(ref, [ref])

    def join(self, a: Ref, b: Ref, by: str) -> None:
        ours, theirs = self.of(a), self.of(b)
        if ours is not theirs:
            ours += theirs
            self._groups.update(dict.fromkeys(theirs, ours))
        self.matched_by.setdefault(a, by)
        self.matched_by.setdefault(b, by)

    def split(self, a: Ref, b: Ref) -> bool:
        ours, theirs = self.of(a), self.of(b)
        return ours is not theirs and self.decided.parts(ours, theirs)

    def open_to(self, link: Link) -> bool:
        """Names join no two offers of one shop, which lists different things apart."""
        shops = {shop for shop, _ in self._listed(link.a)}
        shared = any(shop in shops for shop, _ in self._listed(link.b))
        return not shared and not self.split(link.a, link.b)

    def objection(self, a: Ref, b: Ref, rule: Callable[[Traits, Traits], str | None]) -> str | None:
        traits = self.catalogue.traits
        reasons = (rule(traits(x), traits(y)) for x in self._listed(a) for y in self._listed(b))
        return next(filter(None, reasons), None)

    def _listed(self, ref: Ref) -> list[Ref]:
        return [member for member in self.of(ref) if member in self.catalogue.offers]


def _join_by_gtin(groups: _Groups) -> Iterator[Link]:
    """Yields the conflicts."""
    heads: dict[str, list[Ref]] = defaultdict(list)  # an offer of each group that has the GTIN
    for ref, gtin in sorted(groups.catalogue.gtins.items()):
        conflicts = []
        for head in heads[gtin]:
            if groups.split(head, ref):
                continue
            together = groups.of(head) is groups.of(ref)
            if not together and (reason := groups.objection(head, ref, size_conflict)):
                why = f"the same GTIN, but {reason}"
                conflicts.append(Link(head, ref, CONFLICT_SCORE, why, conflict=True))
            else:
                groups.join(head, ref, "gtin")
                break
        else:
            heads[gtin].append(ref)
            yield from conflicts


def _suggestions(groups: _Groups, links: Sequence[Link]) -> Iterator[Link]:
    """The best link between two products stands for all, as one decision settles them."""
    asked: set[frozenset[int]] = set()
    counts: Counter[tuple[Ref, str]] = Counter()
    for link in links:
        products = frozenset((id(groups.of(link.a)), id(groups.of(link.b))))
        sides = (link.a, link.b[0]), (link.b, link.a[0])
        wanted = min(counts[side] for side in sides) < SUGGESTIONS_AN_OFFER
        if wanted and products not in asked and groups.open_to(link):
            asked.add(products)
            counts.update(sides)
            why = link.why
            if link.sure:
                why = (
                    f"beside another offer of the product, {groups.objection(link.a, link.b, veto)}"
                )
            yield Link(link.a, link.b, link.score, why)
