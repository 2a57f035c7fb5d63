"""What speaks for and against each pair, as numbers that a model can weigh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.compare.arrays import Array, mean_of_others, numbered
from pipeline.compare.candidates import find_candidates
from pipeline.compare.sizes import Fit
from pipeline.compare.traits import Traits
from pipeline.compare.vetoes import models_differ, sibling_codes
from pipeline.compare.words import PRIOR_PAIRS, Wording, rarity

FULL_CODE = 9  # characters. A model number as long as this is as telling as one can be
USUAL_GAP, WIDEST_GAP = 0.1, 2.0  # between the logarithms of one product's two prices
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
    same_code, near_code, other_model = _codes(traits, a, b)
    wording = Wording(traits, first, pairs, same_code)
    ours, theirs = wording.words(0), wording.words(1)
    sizes = numbered((size := one.sizes.main) and round(size.total) for one in traits)
    sized = np.array([any(one.sizes) for one in traits])
    shops = (np.arange(len(traits)) >= first).astype(int)
    brands = 2 * numbered(one.brand[:1] for one in traits) + shops
    matched = np.add(*(np.bincount(offers, wording.rough, len(traits)) for offers in (a, b)))
    of_shop, of_brand = _by_brand(shops, brands, matched, np.ones(len(traits)), USUAL_OVERLAP)
    ratio = np.log(prices[a] / prices[b])
    seen = np.nan_to_num(ratio).clip(-SALE_GAP, SALE_GAP), wording.rough * ~np.isnan(ratio)
    _, usual = _by_brand(shops[a], brands[a], *seen, 0)
    gap = np.nan_to_num(np.minimum(np.abs(ratio - usual), WIDEST_GAP), nan=UNKNOWN_GAP)
    features = {
        "base": np.ones(len(a)),
        "lead over rivals": wording.lead,
        "words shared": np.log1p(np.minimum(ours.shared, theirs.shared)),
        "words for it": np.log1p(ours.for_it + theirs.for_it),
        "words against it": np.log1p(np.maximum(ours.against_it, theirs.against_it)),
        "no word missing": np.maximum(ours.own_weight, theirs.own_weight) == 0,
        "rare word on each side": np.log1p(np.minimum(ours.rarest_missing, theirs.rarest_missing)),
        "number on each side": np.log1p(np.minimum(ours.numbers_missing, theirs.numbers_missing)),
        "a sibling has the word": np.log1p(ours.in_sibling) + np.log1p(theirs.in_sibling),
        "brands differ": wording.brand_gap * wording.two_brands,
        "brand missing": wording.brand_gap * ~wording.two_brands,
        "range in both shops": np.log(np.maximum(of_brand[a], of_brand[b])),
        "brand in both shops": np.log(np.minimum(*((of_brand / of_shop)[n] for n in (a, b)))),
        "same rare size": rarity(np.bincount(sizes), len(sizes))[sizes[a]]
        * (pairs.fit == Fit.SAME),
        "size missing": sized[a] != sized[b],
        "same code": same_code,
        "sibling codes": near_code,
        "models differ": other_model,
        "price gap": np.log1p(gap / USUAL_GAP),
    }
    own = (ours.own_word, theirs.own_word), (ours.own_weight, theirs.own_weight)
    return Evidence(a, b, features, *own, np.abs(ratio))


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
