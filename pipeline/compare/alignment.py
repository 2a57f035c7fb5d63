"""For each word of each pair: how well the other offer has it, be it cut short or misspelt."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Prefix
from rapidfuzz.process import cpdist

from pipeline.compare.arrays import Array, expand, incidence, join, largest
from pipeline.compare.traits import Traits, is_number

# How far one word stands for another, from 0 to 1.
CUT_SHORT = np.array([0, 0.7, 0.9, 0.95, 0.95])  # `choc` of `chocolate`, by the letters left
CONTRACTED = np.array([0, 0, 0.4, 0.7, 0.7])  # `blk` of `black`, likewise
SAME_STEM = 0.7  # the first four letters agree, as in two endings of one word
MISSPELT_FROM = 0.75  # the share of common letters from which that share itself counts
RUN_TOGETHER = 0.9  # `fresh` in `aquafresh`, `ms` for `mountain spring`, or `8` for `8 pcs`
MISSING_BELOW = 0.4  # a word that is found less well than this is missing
MIN_PART = 3  # letters. A shorter word is inside others by chance, so it must stand alone
MIN_BRAND = 4  # letters
PAIRS_AT_ONCE = 40_000  # bounds the memory


class Side(NamedTuple):
    """One entry for each word of one shop's offer in each pair."""

    pair: Array
    word: Array  # its place in the vocabulary
    found: Array  # from 0 to 1
    in_name: Array  # or else in the brand
    in_head: Array  # of the brand: the rest may be a category, as in `Gordon's Gin`
    is_strength: Array  # a percentage, which a shop leaves out of a name as often as not


class Alignment(NamedTuple):
    vocabulary: list[str]
    offers_with: tuple[Array, Array]  # for each shop and word
    sides: tuple[Side, Side]


def align(traits: Sequence[Traits], first: int, a: Array, b: Array) -> Alignment:
    words, vocabulary = incidence(one.words + one.brand for one in traits)
    name_ends = words.indptr[:-1] + np.array([len(one.words) for one in traits])
    head_ends = name_ends + np.array([_head(one.brand) for one in traits])
    strengths = np.array([w in one.strengths for one in traits for w in one.words + one.brand])
    spellings = np.array(vocabulary, object)
    lengths = np.array([len(word) for word in vocabulary])
    # Only words with one initial are compared, and a number with itself alone.
    _, initials = np.unique([w if is_number(w) else w[0] for w in vocabulary], return_inverse=True)
    letters = [_letters(one) for one in traits]
    sought = np.array([f" {w} " if len(w) < MIN_PART else w for w in vocabulary], object)

    def side(offers: Array) -> Side:
        pair, places = expand(words.indptr[offers], words.indptr[offers + 1])
        found = np.zeros(len(pair), np.float32)
        in_name = places < name_ends[offers][pair]
        in_head = ~in_name & (places < head_ends[offers][pair])
        return Side(pair, words.indices[places], found, in_name, in_head, strengths[places])

    parts: tuple[list[Side], list[Side]] = [], []
    for start in range(0, len(a), PAIRS_AT_ONCE):
        offers = a[start : start + PAIRS_AT_ONCE], b[start : start + PAIRS_AT_ONCE]
        ours, theirs = side(offers[0]), side(offers[1])
        places = join(*(s.pair * len(vocabulary) + initials[s.word] for s in (ours, theirs)))
        alike = _alike(ours.word[places[0]], theirs.word[places[1]], spellings, lengths)
        for n, one in enumerate((ours, theirs)):
            found = largest(places[n], alike, len(one.pair))
            lost = np.flatnonzero(found < RUN_TOGETHER)
            asked = zip(sought[one.word[lost]], offers[1 - n][one.pair[lost]].tolist(), strict=True)
            inside = np.array([word in letters[other] for word, other in asked], bool)
            found[lost[inside]] = RUN_TOGETHER
            parts[n].append(one._replace(pair=(one.pair + start).astype(np.int32), found=found))

    counts = [
        np.bincount(shop.indices, minlength=len(vocabulary))
        for shop in (words[:first], words[first:])
    ]
    sides = [Side(*map(np.concatenate, zip(*part, strict=True))) for part in parts]
    return Alignment(vocabulary, (counts[0], counts[1]), (sides[0], sides[1]))


def _letters(traits: Traits) -> str:
    """Where another offer's word may hide: in words run together, in initials, or in the size."""
    initials = "".join(word[0] for word in traits.words if not is_number(word))
    twos = map("".join, pairwise(initials))
    return " ".join([traits.letters, "".join(traits.words), initials, *twos, *traits.counts, ""])


def _head(brand: tuple[str, ...]) -> int:
    """How many of its words tell it from others: `Dr` and `The` do not."""
    enough = (n for n in range(1, len(brand)) if len("".join(brand[:n])) >= MIN_BRAND)
    return next(enough, len(brand))


def _alike(ours: Array, theirs: Array, spellings: Array, lengths: Array) -> Array:
    count = len(spellings)
    pairs, places = np.unique(ours.astype(np.int64) * count + theirs, return_inverse=True)
    x, y = np.divmod(pairs, count)
    prefix = cpdist(spellings[x], spellings[y], scorer=Prefix.similarity)
    common = cpdist(spellings[x], spellings[y], scorer=LCSseq.similarity)
    shorter = np.minimum(lengths[x], lengths[y])
    left = np.minimum(shorter, len(CUT_SHORT) - 1)
    share = 2 * common / (lengths[x] + lengths[y])
    ways = [
        (prefix == shorter) * CUT_SHORT[left],
        (common == shorter) * CONTRACTED[left],
        (prefix >= len(CUT_SHORT) - 1) * SAME_STEM,
        (share >= MISSPELT_FROM) * share,
    ]
    alike: Array = np.maximum.reduce(ways).astype(np.float32)[places]
    return alike
