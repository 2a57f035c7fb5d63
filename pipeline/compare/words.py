"""What each offer's words say about each pair, in the light of the two catalogues.

Nothing here knows a language. Which words matter is learnt from a first, rough matching: a word
that its pairs often have on one side only, such as a category or a kind of bottle, costs little
when it is missing, and one that sibling products share too proves little when it is there.
"""

from typing import NamedTuple

import numpy as np

from pipeline.compare.alignment import MISSING_BELOW, Alignment, Side
from pipeline.compare.arrays import Array, best_rival, largest, mean_of_others
from pipeline.compare.candidates import Candidates
from pipeline.compare.scoring import contest
from pipeline.compare.traits import is_number

# The rough matching: the likeness that has even odds, and the log-odds of likeness and of brands.
EVEN_LIKENESS, PER_LIKENESS, OTHER_BRAND = 0.6, 20, -4
# A sibling product's likeness: how far behind the best it may be, and the least.
RIVAL_WITHIN, RIVAL_FROM = 0.2, 0.35
# The chance that the other shop writes a word too, before any pairs are counted: if it has the
# word anywhere, and if it has nothing like it. The latter says little of a short catalogue.
KEPT_IF_USED, KEPT_IF_UNUSED, SHORT_CATALOGUE = 0.8, 0.3, 200
KEPT_BY_SIBLING = 0.4  # likewise, as a share of that chance
PRIOR_PAIRS = 2  # the weight of a guess, in pairs
NEVER_SURE = 0.02  # any word is dropped now and then, and any turns up by chance


class Words(NamedTuple):
    """What one side's words say about each pair."""

    shared: Array  # by their rarity
    for_it: Array  # the log-odds of one product against two siblings, by the words that are found
    against_it: Array  # and the reverse, by those that are not
    numbers_missing: Array
    own_word: Array  # the most telling one that the other side lacks, or ""
    own_weight: Array  # how telling that is, from 0 to 1


class Wording:
    """Two shops' words: how rare each is, and how alike they make each pair."""

    def __init__(
        self, pairs: Candidates, aligned: Alignment, same_code: Array, chances: Array | None = None
    ) -> None:
        """`chances` are the pairs' by an earlier matching. Without them a rough one is made."""
        self.offers, self.counts, self.aligned = (pairs.a, pairs.b), pairs.counts, aligned
        self.rarity = rarity(np.add(*self.aligned.offers_with), sum(self.counts))
        self.numeric = np.array([is_number(word) for word in self.aligned.vocabulary])
        covered = sum(self._covered(side) for side in self.aligned.sides) / 2
        self.likeness = (covered + pairs.cosine) / 2 + same_code / 3
        rivals = (best_rival(offers, self.likeness) for offers in self.offers)
        self.lead = self.likeness - np.maximum(*rivals)
        ours, theirs = map(self._brand_gap, self.aligned.sides)
        self.two_brands = ~np.isnan(ours + theirs)
        self.brand_gap = np.nan_to_num(np.fmin(ours, theirs))
        self.chances = self._rough() if chances is None else chances
        self.sure = self.chances**2  # a doubtful pair would teach that its differences are idle

    def words(self, shop: int) -> Words:
        side, count = self.aligned.sides[shop], len(self.likeness)
        weight = self.rarity[side.word] * side.in_name
        found, lost = side.found * side.in_name, (1 - side.found) * side.in_name
        number, kept = self.numeric[side.word], self._kept(shop)
        by_chance = self._kept_by_sibling(side, kept)
        own = kept * weight * (side.found < MISSING_BELOW) * ~side.is_strength
        own_weight = largest(side.pair, own, count)
        own_word = np.full(count, "", object)
        chosen = (own > 0) & (own == own_weight[side.pair])
        own_word[side.pair[chosen]] = np.array(self.aligned.vocabulary, object)[side.word[chosen]]
        return Words(
            shared=self._sum(side, side.found * weight),
            for_it=self._sum(side, found * np.log(kept / by_chance)),
            against_it=self._sum(side, lost * np.log((1 - by_chance) / (1 - kept))),
            numbers_missing=self._sum(side, lost * number * -np.log1p(-kept)),
            own_word=own_word,
            own_weight=own_weight,
        )

    def _rough(self) -> Array:
        log_odds = PER_LIKENESS * (self.likeness - EVEN_LIKENESS)
        return contest(log_odds + OTHER_BRAND * self.brand_gap * self.two_brands, *self.offers)

    def _sum(self, side: Side, values: Array) -> Array:
        return np.bincount(side.pair, values, len(self.offers[0]))

    def _covered(self, side: Side) -> Array:
        weight = self.rarity[side.word] * side.in_name
        share: Array = self._sum(side, side.found * weight) / (self._sum(side, weight) + 1e-9)
        return share

    def _brand_gap(self, side: Side) -> Array:
        """How far the other side lacks the brand. NaN without one."""
        gap = largest(side.pair, (1 - side.found) * side.in_head, len(self.likeness))
        return np.where(self._sum(side, side.in_head) > 0, gap, np.nan)

    def _kept(self, shop: int) -> Array:
        """The chance that the other shop writes each word too."""
        side, size = self.aligned.sides[shop], len(self.rarity)
        used = np.where(
            self.aligned.offers_with[1 - shop], 1, largest(side.word, side.found, size)
        ).clip(min=SHORT_CATALOGUE / (SHORT_CATALOGUE + self.counts[1 - shop]))
        guess = (KEPT_IF_UNUSED + (KEPT_IF_USED - KEPT_IF_UNUSED) * used)[side.word]
        kept = mean_of_others(side.word, side.found, self.sure[side.pair], guess, PRIOR_PAIRS)
        return kept.clip(NEVER_SURE, 1 - NEVER_SURE)

    def _kept_by_sibling(self, side: Side, kept: Array) -> Array:
        """The chance that the other shop has each word in a like product that is not this one."""
        like = (self.lead > -RIVAL_WITHIN) & (self.likeness > RIVAL_FROM)
        weights = (like * (1 - self.sure))[side.pair]
        share = mean_of_others(side.word, side.found, weights, KEPT_BY_SIBLING * kept, PRIOR_PAIRS)
        return share.clip(NEVER_SURE, kept)


def rarity(offers_with: Array, offers: int) -> Array:
    """From 0 for what every offer of a long catalogue has, to 1 for what only one has."""
    found: Array = 1 - np.log(offers_with) / np.log(offers + SHORT_CATALOGUE)
    return found
