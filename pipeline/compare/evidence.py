"""What speaks for and against each pair, as numbers that a model can weigh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.compare.alignment import align
from pipeline.compare.arrays import Array, mean_of_others, numbered
from pipeline.compare.candidates import Candidates, find_candidates
from pipeline.compare.scoring import SHIPPED, as_matrix, contest
from pipeline.compare.sizes import Fit
from pipeline.compare.synonyms import with_synonyms
from pipeline.compare.traits import Traits
from pipeline.compare.vetoes import models_differ, sibling_codes
from pipeline.compare.words import PRIOR_PAIRS, Wording, Words, rarity

CLEAR_LEAD = 0.2  # in likeness. A longer lead only says that a list has no siblings
ENOUGH_SHARED = 2.5  # rare words. They name a range, and long names of its variants share more
FULL_CODE = 9  # characters. A model number as long as this is as telling as one can be
USUAL_GAP, WIDEST_GAP = 0.1, 2.0  # between the logarithms of one product's two prices
SAME_PRICE = 0.03  # the gap within which two shops may both be charging a recommended price
UNKNOWN_GAP = 0.15  # taken where a price is missing
SALE_GAP = 0.7  # half price is a clearance, and no sign of how dear a shop is
USUAL_OVERLAP = 0.4  # the share of a shop's offers that another has, before any are counted
PRIOR_OFFERS = 10  # the weight of a guess about a whole shop


class Evidence(NamedTuple):
    a: Array
    b: Array
    features: dict[str, Array]
    own_words: tuple[Array, Array]  # each side's most telling word that the other lacks, or ""
    own_weights: tuple[Array, Array]  # how telling that is, from 0 to 1
    price_gap: Array  # NaN where a price is missing


def gather(traits: Sequence[Traits], prices: Array, first: int) -> Evidence | None:
    """The evidence on two shops' offers, of which the first shop has `first`. None if no pair."""
    if not any(one.words for one in traits):
        return None
    pairs = find_candidates(traits, first)
    a, b = pairs.a, pairs.b
    if not len(a):
        return None
    facts = _facts(traits, pairs)
    aligned = align(traits, first, a, b)
    shops = (np.arange(len(traits)) >= first).astype(int)
    brands = 2 * numbered(one.brand[:1] for one in traits) + shops
    ratio = np.log(prices[a] / prices[b])

    def weigh(wording: Wording) -> Evidence:
        ours, theirs = wording.words(0), wording.words(1)
        features = facts | _of_words(wording, ours, theirs)
        features |= _of_shops(pairs, wording.chances, shops, brands, ratio)
        own = (ours.own_word, theirs.own_word), (ours.own_weight, theirs.own_weight)
        return Evidence(a, b, features, *own, np.abs(ratio))

    # What is learnt from the catalogues is learnt again, from the better matching that it gives.
    rough = weigh(Wording(pairs, aligned, facts["same code"]))
    chances = contest(as_matrix(rough.features) @ SHIPPED, a, b)
    aligned = with_synonyms(aligned, pairs, chances)
    return weigh(Wording(pairs, aligned, facts["same code"], chances))


def _facts(traits: Sequence[Traits], pairs: Candidates) -> dict[str, Array]:
    """The features that need no matching."""
    a, b = pairs.a, pairs.b
    sizes = numbered((size := one.sizes.main) and round(size.total) for one in traits)
    rare_size = rarity(np.bincount(sizes), len(sizes))[sizes]
    sized = np.array([any(one.sizes) for one in traits])
    same_code, near_code, other_model = _codes(traits, a, b)
    return {
        "base": np.ones(len(a)),
        "same rare size": rare_size[a] * (pairs.fit == Fit.SAME),
        "size missing": sized[a] != sized[b],
        "same code": same_code,
        "sibling codes": near_code,
        "models differ": other_model,
    }


def _of_words(wording: Wording, ours: Words, theirs: Words) -> dict[str, Array]:
    return {
        "lead over rivals": np.minimum(wording.lead, CLEAR_LEAD),
        "words shared": np.log1p(np.minimum(ours.shared, theirs.shared).clip(max=ENOUGH_SHARED)),
        "words for it": np.log1p(ours.for_it + theirs.for_it),
        "words against it": np.log1p(np.maximum(ours.against_it, theirs.against_it)),
        "no word missing": np.maximum(ours.own_weight, theirs.own_weight) == 0,
        "words on each side": np.log1p(np.minimum(ours.against_it, theirs.against_it)),
        "number on each side": np.log1p(np.minimum(ours.numbers_missing, theirs.numbers_missing)),
        "brands differ": wording.brand_gap * wording.two_brands,
        "brand missing": wording.brand_gap * ~wording.two_brands,
    }


def _of_shops(
    pairs: Candidates, chances: Array, shops: Array, brands: Array, ratio: Array
) -> dict[str, Array]:
    """How much of a brand both shops carry, and how a pair's prices differ from what is usual."""
    a, b = pairs.a, pairs.b
    matched = np.bincount(a, chances, len(shops)) + np.bincount(b, chances, len(shops))
    of_shop, of_brand = _by_brand(shops, brands, matched, np.ones(len(shops)), USUAL_OVERLAP)
    carried = of_brand / of_shop
    seen = np.nan_to_num(ratio).clip(-SALE_GAP, SALE_GAP)
    _, usual = _by_brand(shops[a], brands[a], seen, chances * ~np.isnan(ratio), 0)
    gap = np.nan_to_num(np.minimum(np.abs(ratio - usual), WIDEST_GAP), nan=UNKNOWN_GAP)
    return {
        "range in both shops": np.log(np.maximum(of_brand[a], of_brand[b])),
        "brand in both shops": np.log(np.minimum(carried[a], carried[b])),
        "price gap": np.log1p(gap / USUAL_GAP),
        "same price": np.nan_to_num(np.exp(-np.abs(ratio) / SAME_PRICE)),
    }


def _by_brand(
    shops: Array, brands: Array, values: Array, weights: Array, guess: float
) -> tuple[Array, Array]:
    """What is usual in each one's shop, and for its brand there: an own label is never matched."""
    of_shop = mean_of_others(shops, values, weights, guess, PRIOR_OFFERS)
    return of_shop, mean_of_others(brands, values, weights, of_shop, PRIOR_PAIRS)


def _codes(traits: Sequence[Traits], a: Array, b: Array) -> Array:
    found = np.zeros((3, len(a)), np.float32)
    coded = np.array([bool(one.codes) for one in traits])
    for pair in np.flatnonzero(coded[a] & coded[b]):
        one, other = traits[a[pair]], traits[b[pair]]
        longest = max((len(code) for code in one.codes if code in other.codes), default=0)
        same = min(longest / FULL_CODE, 1)
        found[:, pair] = same, sibling_codes(one, other), models_differ(one, other)
    return found
