"""What speaks for and against each pair, as numbers that a model can weigh.

Nothing here knows a language. Which words matter is learnt from the two catalogues: a word that
the clearest pairs often have on one side only, such as a category or a kind of bottle, costs little
when it is missing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.compare.alignment import Alignment, Side, align
from pipeline.compare.arrays import Array, best_rival, largest
from pipeline.compare.candidates import Candidates, find_candidates
from pipeline.compare.sizes import Fit
from pipeline.compare.traits import Traits, is_number
from pipeline.compare.vetoes import models_differ, sibling_codes

CLEAR_FROM, CLEAR_LEAD = 0.6, 0.08  # the likeness of a clear pair, and its lead over any rival
RIVAL_WITHIN = 0.2  # of the best likeness, for a pair to count as a sibling product
MISSING_BELOW = 0.4  # a word that is found less well than this is missing
# The chance that the other shop writes a word too, before the clear pairs are counted: if it has
# the word anywhere, and if it has nothing like it. The latter says little of a short catalogue.
KEPT_IF_USED, KEPT_IF_UNUSED, SHORT_CATALOGUE = 0.8, 0.3, 200
PRIOR_PAIRS = 2  # the weight of that guess, in clear pairs
MOST_KEPT = 0.98  # any word is dropped now and then
FULL_CODE = 9  # characters. A model number as long as this is as telling as one can be
USUAL_GAP, WIDEST_GAP = 0.3, 2.0  # between the logarithms of one product's two prices
UNKNOWN_GAP = 0.15  # taken where a price is missing


class Evidence(NamedTuple):
    a: Array
    b: Array
    features: dict[str, Array]
    own_words: tuple[Array, Array]  # each side's most telling word that the other lacks, or ""
    own_weights: tuple[Array, Array]  # how telling that is, from 0 to 1
    price_gap: Array  # NaN where a price is missing


class _Words(NamedTuple):
    """What one side's words say about each pair."""

    shared: Array
    missing: Array
    rarest_missing: Array
    numbers_missing: Array
    in_sibling: Array
    brand: Array  # how well the other side has it; NaN without one
    own_word: Array
    own_weight: Array


def gather(traits: Sequence[Traits], prices: Array, first: int) -> Evidence | None:
    """The evidence on two shops' offers, of which the first shop has `first`. None if no pair."""
    if not any(one.words for one in traits):
        return None
    pairs = find_candidates(traits, first)
    a, b = pairs.a, pairs.b
    if not len(a):
        return None
    same_code, near_code, other_model = _codes(traits, a, b)
    catalogues = _Catalogues(traits, first, pairs, same_code)
    ours, theirs = catalogues.words(0), catalogues.words(1)
    brand_gap = np.nan_to_num(1 - np.fmax(ours.brand, theirs.brand))
    two_brands = ~np.isnan(ours.brand + theirs.brand)
    sized = np.array([any(one.sizes) for one in traits])
    price_gap = np.abs(np.log(prices[a] / prices[b]))
    gap = np.nan_to_num(np.minimum(price_gap, WIDEST_GAP), nan=UNKNOWN_GAP)
    features = {
        "base": np.ones(len(a)),
        "words shared": np.log1p(np.minimum(ours.shared, theirs.shared)),
        "no word missing": np.maximum(ours.own_weight, theirs.own_weight) == 0,
        "words missing": np.log1p(np.maximum(ours.missing, theirs.missing)),
        "rare word on each side": np.log1p(np.minimum(ours.rarest_missing, theirs.rarest_missing)),
        "number on each side": np.log1p(np.minimum(ours.numbers_missing, theirs.numbers_missing)),
        "a sibling has the word": np.log1p(ours.in_sibling) + np.log1p(theirs.in_sibling),
        "brands differ": brand_gap * two_brands,
        "brand missing": brand_gap * ~two_brands,
        "sizes close": pairs.fit == Fit.CLOSE,
        "size missing": sized[a] != sized[b],
        "same code": same_code,
        "sibling codes": near_code,
        "models differ": other_model,
        "price gap": np.log1p(gap / USUAL_GAP),
    }
    own = (ours.own_word, theirs.own_word), (ours.own_weight, theirs.own_weight)
    return Evidence(a, b, features, *own, price_gap)


def _codes(traits: Sequence[Traits], a: Array, b: Array) -> Array:
    found = np.zeros((3, len(a)), np.float32)
    coded = np.array([bool(one.codes) for one in traits])
    for pair in np.flatnonzero(coded[a] & coded[b]):
        one, other = traits[a[pair]], traits[b[pair]]
        longest = max((len(code) for code in one.codes if code in other.codes), default=0)
        same = min(longest / FULL_CODE, 1)
        found[:, pair] = same, sibling_codes(one, other), models_differ(one, other)
    return found


class _Catalogues:
    """Two shops' words: how rare each is, and which pairs are clear enough to learn from."""

    def __init__(
        self, traits: Sequence[Traits], first: int, pairs: Candidates, same_code: Array
    ) -> None:
        self.traits, self.offers = traits, (pairs.a, pairs.b)
        self.counts = first, len(traits) - first
        self.aligned: Alignment = align(traits, first, pairs.a, pairs.b)
        everything = len(traits) + SHORT_CATALOGUE
        self.rarity = np.log(everything / sum(self.aligned.offers_with)) / np.log(everything)
        self.numeric = np.array([is_number(word) for word in self.aligned.vocabulary])
        covered = sum(self._covered(side) for side in self.aligned.sides) / 2
        self.likeness = (covered + pairs.cosine) / 2 + same_code / 3
        self.rivals = [best_rival(offers, self.likeness) for offers in self.offers]
        lead = self.likeness - np.maximum(*self.rivals)
        self.clear = (self.likeness > CLEAR_FROM) & (lead > CLEAR_LEAD)

    def words(self, shop: int) -> _Words:
        side, count = self.aligned.sides[shop], len(self.likeness)
        weight = self.rarity[side.word] * side.in_name
        number, kept = self.numeric[side.word], self._kept(shop)
        cost = -np.log1p(-MOST_KEPT * kept) * (1 - side.found) * side.in_name
        telling = kept * weight * (side.found < MISSING_BELOW)
        own = telling * ~self._strengths(shop)
        own_weight = largest(side.pair, own, count)
        own_word = np.full(count, "", object)
        chosen = (own > 0) & (own == own_weight[side.pair])
        own_word[side.pair[chosen]] = np.array(self.aligned.vocabulary, object)[side.word[chosen]]
        brand = 1 - largest(side.pair, (1 - side.found) * side.in_head, count)
        return _Words(
            shared=self._sum(side, side.found * weight),
            missing=self._sum(side, cost * ~number),
            rarest_missing=largest(side.pair, telling * ~number, count),
            numbers_missing=self._sum(side, cost * number),
            in_sibling=self._sum(side, self._in_sibling(shop) * weight),
            brand=np.where(self._sum(side, side.in_head) > 0, brand, np.nan),
            own_word=own_word,
            own_weight=own_weight,
        )

    def _sum(self, side: Side, values: Array) -> Array:
        return np.bincount(side.pair, values, len(self.offers[0]))

    def _covered(self, side: Side) -> Array:
        weight = self.rarity[side.word] * side.in_name
        share: Array = self._sum(side, side.found * weight) / (self._sum(side, weight) + 1e-9)
        return share

    def _kept(self, shop: int) -> Array:
        """The chance that the other shop writes each word too. No pair vouches for itself."""
        side, size = self.aligned.sides[shop], len(self.rarity)
        used = np.where(
            self.aligned.offers_with[1 - shop], 1, largest(side.word, side.found, size)
        ).clip(min=SHORT_CATALOGUE / (SHORT_CATALOGUE + self.counts[1 - shop]))
        guess = KEPT_IF_UNUSED + (KEPT_IF_USED - KEPT_IF_UNUSED) * used
        seen = self.clear[side.pair]
        found = seen * side.found
        kept = (np.bincount(side.word, found, size) + PRIOR_PAIRS * guess)[side.word] - found
        share: Array = kept / (np.bincount(side.word, seen, size)[side.word] - seen + PRIOR_PAIRS)
        return share

    def _in_sibling(self, shop: int) -> Array:
        """How much better than here each word is found in a rival pair of the same offer."""
        side = self.aligned.sides[shop]
        closeness = np.clip(1 - (self.rivals[shop] - self.likeness) / RIVAL_WITHIN, 0, 1)
        keys = self.offers[shop][side.pair] * len(self.rarity) + side.word
        distinct, places = np.unique(keys, return_inverse=True)
        best = largest(places, side.found * closeness[side.pair], len(distinct))
        better: Array = np.maximum(best[places] - side.found, 0)
        return better

    def _strengths(self, shop: int) -> Array:
        """Which words are percentages, which a shop leaves out of a name as often as not."""
        side, size = self.aligned.sides[shop], len(self.rarity)
        places = {word: place for place, word in enumerate(self.aligned.vocabulary)}
        strengths = [
            offer * size + places[word]
            for offer, one in enumerate(self.traits)
            for word in one.strengths & set(one.words)
        ]
        return np.isin(self.offers[shop][side.pair] * size + side.word, strengths)
