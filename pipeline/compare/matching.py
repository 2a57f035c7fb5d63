"""Links between the offers of every two shops, by their names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from pipeline.compare import RULES_VERSION
from pipeline.compare.arrays import Array
from pipeline.compare.evidence import FULL_CODE, Evidence, gather
from pipeline.compare.scoring import SHIPPED, as_matrix, contest, refit
from pipeline.compare.traits import Catalogue, Traits
from pipeline.compare.vetoes import veto
from pipeline.compare.words import SHORT_CATALOGUE
from pipeline.model.comparison import Link, Offer
from pipeline.model.record import digest_of

LEAST_SCORE = 0.02  # a less likely pair is not worth a look
SURE = 0.8  # with the checks below, 95% or more of such pairs have one barcode
STILL_SURE = 0.5  # a sale or a new sibling does not undo a merge unless it sinks below this
TELLING = 0.5  # a word that weighs this much, on one side only, may name another variant
USUAL_PRICES = np.log(1.5)  # most true pairs' prices are within this factor
WIDEST_PRICES = np.log(3)  # beyond this, one is more likely a multipack than a bargain
SHORT_CODE = 5.5 / FULL_CODE  # five characters may be `SPF50` or `1080p`, which many models share
MIN_LABELS = 30  # pairs with equal GTINs, from which two shops' own answers are learnt from
TRUST = 10.0  # in the shipped weights: about as much as in 50 doubtful pairs with answers


def find_links(catalogue: Catalogue, earlier: Iterable[Link] = ()) -> list[Link]:
    """Best first. `earlier` is what was found last time."""
    shops = defaultdict(list)
    for ref in sorted(catalogue.offers):
        shops[ref[0]].append(catalogue.offers[ref])
    merged = {link.sure for link in earlier if link.sure}
    links = [
        link
        for ours, theirs in combinations(shops.values(), 2)
        for link in _links(catalogue, ours + theirs, len(ours), merged)
    ]
    return sorted(links, key=lambda link: (-link.score, link.a, link.b))


def evidence_on(catalogue: Catalogue, offers: list[Offer], first: int) -> Evidence | None:
    prices = np.array([float(o.price) if o.price and o.price > 0 else np.nan for o in offers])
    return gather([catalogue.traits(offer.ref) for offer in offers], prices, first)


def _links(
    catalogue: Catalogue, offers: list[Offer], first: int, merged: set[str]
) -> Iterator[Link]:
    evidence = evidence_on(catalogue, offers, first)
    if evidence is None:
        return
    traits = [catalogue.traits(offer.ref) for offer in offers]
    scores = _scores(evidence, traits, first)
    # Short lists cannot show that a word is idle: two `Zero` drinks would vouch for each other.
    telling = TELLING * len(offers) / (len(offers) + SHORT_CATALOGUE)
    for pair in np.flatnonzero(scores >= LEAST_SCORE).tolist():
        a, b, chance = evidence.a[pair], evidence.b[pair], float(scores[pair])
        if traits[a].gtin and traits[b].gtin:  # they differ: at best a new barcode for an old thing
            if chance < SURE:
                continue
            chance /= 2
        doubt = veto(traits[a], traits[b]) or _own_words(evidence, pair, telling)
        if not doubt and _has_content(traits[a]) != _has_content(traits[b]):
            doubt = "only one gives a size"
        sure = None
        if not doubt and chance >= STILL_SURE:
            both = digest_of(RULES_VERSION, offers[a].description, offers[b].description)[:16]
            plain = chance >= SURE and not evidence.price_gap[pair] > WIDEST_PRICES
            sure = both if plain or both in merged else None
        why = doubt or ("the names agree" if sure else _weakness(evidence, pair))
        yield Link(offers[a].ref, offers[b].ref, round(chance, 3), why, sure)


def _scores(evidence: Evidence, traits: list[Traits], first: int) -> Array:
    """A pair scores 0, and is nobody's rival, if it shares no word or a GTIN has taken a side."""
    a, b, features = evidence.a, evidence.b, as_matrix(evidence.features)
    gtins = np.array([int(one.gtin or 0) for one in traits])
    weights = _calibrated(features, a, b, gtins)
    taken = (gtins > 0) & np.isin(gtins, np.intersect1d(gtins[:first], gtins[first:]))
    free = ~(taken[a] | taken[b]) & (evidence.features["words shared"] > 0)
    scores = np.zeros(len(a))
    scores[free] = contest(features[free] @ weights, a[free], b[free])
    return scores


def _calibrated(features: Array, a: Array, b: Array, gtins: Array) -> Array:
    known = (gtins[a] > 0) & (gtins[b] > 0)
    same = known & (gtins[a] == gtins[b])
    if same.sum() < MIN_LABELS or gtins.all():
        return SHIPPED
    return refit(SHIPPED, features, a, b, same, known.astype(float), TRUST)


def _has_content(traits: Traits) -> bool:
    return any(traits.sizes.of_kind("content"))


def _own_words(evidence: Evidence, pair: int, telling: float) -> str | None:
    """One wordier name is allowed for where the model number and the price agree."""
    sides = zip(evidence.own_words, evidence.own_weights, strict=True)
    words = [f'"{own[pair]}"' for own, weights in sides if weights[pair] >= telling]
    coded = evidence.features["same code"][pair] > SHORT_CODE
    vouched = coded and evidence.price_gap[pair] <= USUAL_PRICES
    if len(words) == 2:
        return f"one says {words[0]} and the other {words[1]}"
    if evidence.features["brands differ"][pair] == 1:
        return "the brands differ"
    return f"only one says {words[0]}" if words and not vouched else None


def _weakness(evidence: Evidence, pair: int) -> str:
    if evidence.price_gap[pair] > USUAL_PRICES:
        return f"one costs {np.exp(evidence.price_gap[pair]):.1f} times as much"
    if evidence.features["no word missing"][pair]:
        return "the names agree, but may fit other offers too"
    return "the names agree in part"
