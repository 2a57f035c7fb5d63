"""Words that two shops use for one thing, learnt from their likely pairs: `lemon` and `limun`."""

import numpy as np

from pipeline.compare.alignment import MISSING_BELOW, Alignment
from pipeline.compare.arrays import Array, join, largest, sum_of_group
from pipeline.compare.candidates import Candidates

# In a shorter list, one shop's shampoos and the other's conditioners would vouch for each other.
MIN_OFFERS = 1000
LEAST_CHANCE = 0.001  # a less likely pair teaches nothing, and one word would not save it
UNSEEN_PAIRS = 1  # added to a word's count, so that one coincidence proves little
FULL_FROM = 0.5  # a word is a synonym if it stands in for another in this share of its pairs
AT_MOST = 0.9  # as good as a word that is cut short


def with_synonyms(aligned: Alignment, pairs: Candidates, chances: Array) -> Alignment:
    """A missing word counts as found, as far as other offers swap it for one that is left here."""
    if min(pairs.counts) < MIN_OFFERS:
        return aligned
    ours, theirs = sides = aligned.sides
    lost = [
        np.flatnonzero((side.found < MISSING_BELOW) & (chances[side.pair] > LEAST_CHANCE))
        for side in sides
    ]
    # A swap is a lost word of ours beside a lost word of theirs, in one pair.
    here, there = join(ours.pair[lost[0]], theirs.pair[lost[1]])
    places = lost[0][here], lost[1][there]
    pair, size = ours.pair[places[0]], len(aligned.vocabulary)
    chance, words = chances[pair], (ours.word[places[0]], theirs.word[places[1]])
    _, swap = np.unique(words[0].astype(np.int64) * size + words[1], return_inverse=True)

    # No offer vouches for itself, through this pair or another.
    by_a, by_b = (sum_of_group(n[pair] * len(swap) + swap, chance) for n in (pairs.a, pairs.b))
    swapped = (sum_of_group(swap, chance) - (by_a + by_b - chance)).clip(min=0)

    def times_lost(shop: int) -> Array:
        side, where = sides[shop], lost[shop]
        counts = np.bincount(side.word[where], chances[side.pair[where]], size)
        times: Array = np.maximum(counts[words[shop]] - chance, swapped)
        return times

    share = swapped / (np.sqrt(times_lost(0) * times_lost(1)) + UNSEEN_PAIRS)
    alike = np.minimum(share / FULL_FROM, AT_MOST).astype(np.float32)
    ours, theirs = (
        side._replace(found=np.maximum(side.found, largest(place, alike, len(side.pair))))
        for side, place in zip(sides, places, strict=True)
    )
    return aligned._replace(sides=(ours, theirs))
