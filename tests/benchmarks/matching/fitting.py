"""Fits the weights in `pipeline.compare.scoring`, on the tuning pairs alone."""

import random

import numpy as np

from pipeline.compare.matching import evidence_on
from pipeline.compare.scoring import WEIGHTS, as_matrix, refit
from pipeline.compare.traits import Catalogue
from tests.benchmarks.matching.sets import PAIRS

SHORT_LISTS = 50  # cut from each two catalogues, since many people watch a few dozen products
SOME_OFFERS = 800  # of one shop, set against all of the other
# Only barcodes give every answer. Abt and Buy were cut down to their matches, and many pairs of
# Walmart and Amazon were never labelled, so each has a base of its own, which is not shipped.
OWN_BASE = ("abt-buy", "walmart-amazon")


def examples(pair, first, second, answers):
    """Two lists of offers as (features, a, b, same, known), and the pairs themselves."""
    offers = first + second
    evidence = evidence_on(Catalogue(offers, {}), offers, len(first))
    if evidence is None:
        return None
    pairs = [(offers[a].ref, offers[b].ref) for a, b in zip(evidence.a, evidence.b, strict=True)]
    unlabelled = pair.unlabelled()
    same = np.array([found in answers for found in pairs])
    known = np.array([pair.is_tuned(found[0]) and unlabelled.isdisjoint(found) for found in pairs])
    return as_matrix(evidence.features), evidence.a, evidence.b, same, known


def short_lists(offers, whole, chance):
    """A few products and some of their closest siblings, which the other shop may lack."""
    features, a, b, same = (part[whole[4]] for part in whole[:4])
    likeness = features[:, list(WEIGHTS).index("words shared")]
    partner = dict(zip(a[same].tolist(), b[same].tolist(), strict=True))

    def closest(among, where):
        return among[where][np.argsort(-likeness[where])[: chance.choice([1, 1, 2, 4])]].tolist()

    for _ in range(SHORT_LISTS):
        ours, theirs = set(), set()
        for offer in chance.sample(sorted(partner), chance.choice([2, 5, 15, 40])):
            near = sorted({offer, *closest(a, b == partner[offer])})
            ours.update(n for n in near if chance.random() < 0.85)
            theirs.update(partner[n] for n in near if n in partner and chance.random() < 0.7)
            theirs.update(n for n in closest(b, a == offer) if chance.random() < 0.6)
        if ours and theirs:
            yield [offers[n] for n in sorted(ours)], [offers[n] for n in sorted(theirs)]


def families(pair, chance):
    """Lists of examples, each with its share of the fit and the set whose base it has."""
    (first, second), answers = pair.offers(), pair.answers()
    whole = examples(pair, first, second, answers)
    short = [examples(pair, *two, answers) for two in short_lists(first + second, whole, chance)]
    yield list(filter(None, short)), 0.4, None
    if pair.folder in OWN_BASE:
        yield [whole], 1, pair.folder
    else:
        yield [whole], 2, None
        yield [examples(pair, chance.sample(first, SOME_OFFERS), second, answers)], 0.2, None


def fit():
    chance, parts, start = random.Random(0), [], 0
    for pair in [pair for pair in PAIRS if pair.tuned]:
        for family, share, base in families(pair, chance):
            # A larger set counts for more, but far from in proportion.
            weight = share * (1000 / sum((part[3] & part[4]).sum() for part in family)) ** 0.7
            for features, a, b, same, known in family:
                bases = np.tile([base == name for name in OWN_BASE], (len(a), 1))
                parts.append((np.c_[features, bases], a + start, b + start, same, known * weight))
                start += b.max() + 1
    blank = np.zeros(len(WEIGHTS) + len(OWN_BASE))
    weights = refit(blank, *map(np.concatenate, zip(*parts, strict=True)), trust=1)
    for name, weight in zip(WEIGHTS, weights, strict=False):
        print(f'    "{name}": {weight:.2f},')
