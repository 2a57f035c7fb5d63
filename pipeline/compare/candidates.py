"""The pairs of two shops' offers that are worth a closer look: a search on letter trigrams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, diags_array
from sparse_dot_topn import sp_matmul_topn

from pipeline.compare.arrays import Array, best_rival, for_pairs, incidence
from pipeline.compare.sizes import Fit, fit
from pipeline.compare.traits import Traits
from pipeline.compare.vetoes import variant, variants_differ

NEIGHBOURS = 15  # of each offer. They hold 98% or more of the benchmark's true pairs
MIN_COSINE = 0.12
BEHIND_BEST = 0.25  # a pair is dropped where both offers have one that is so much more alike
# Trigrams that so many offers have would take most of the search's time, and tell few apart.
COMMON_SHARE, COMMON_FROM = 0.03, 1000
UNSEEN_OFFERS = 20  # added to the count, so that in a short list no trigram weighs nothing


class Candidates(NamedTuple):
    """Pairs, as positions in one list that has the first shop's offers and then the second's."""

    a: Array
    b: Array
    cosine: Array
    fit: Array
    counts: tuple[int, int]  # of each shop's offers


def find_candidates(traits: Sequence[Traits], first: int) -> Candidates:
    """`first` is the number of the first shop's offers. Plainly different pairs are left out."""
    vectors = _vectors(traits)
    ours, theirs = vectors[:first], vectors[first:]
    near = _nearest(ours, theirs).maximum(_nearest(theirs, ours).T).tocoo()
    a, b = near.row.astype(np.int64), near.col.astype(np.int64) + first
    fits = for_pairs(fit, [one.sizes for one in traits], a, b)
    apart = for_pairs(variants_differ, [variant(one) for one in traits], a, b)
    cosine = near.data * ((fits != Fit.DIFFERENT) & (apart == 0))
    rival = np.minimum(best_rival(a, cosine), best_rival(b, cosine))
    kept = (cosine > 0) & (cosine > rival - BEHIND_BEST)
    return Candidates(a[kept], b[kept], cosine[kept], fits[kept], (first, len(traits) - first))


def _vectors(traits: Sequence[Traits]) -> csr_matrix:
    """TF-IDF vectors of length 1."""
    words, vocabulary = incidence(map(_terms, traits))
    trigrams, _ = incidence(
        [f" {word} "[start : start + 3] for start in range(len(word))] for word in vocabulary
    )
    vectors = (words @ trigrams).tocsr()
    offers_with = np.bincount(vectors.indices)[vectors.indices]
    vectors.data = np.log1p((len(traits) + UNSEEN_OFFERS) / offers_with, dtype=np.float32)
    vectors.data[offers_with > max(COMMON_SHARE * len(traits), COMMON_FROM)] = 0
    vectors.eliminate_zeros()
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    return csr_matrix(diags_array(1 / np.maximum(lengths, 1e-9)) @ vectors)


def _terms(traits: Traits) -> tuple[str, ...]:
    """The size is searched for too, or a product's other sizes would crowd its neighbours."""
    size = traits.sizes.main
    return (*traits.words, *traits.brand, *traits.codes, *([f"{size.total:.0f}"] if size else []))


def _nearest(rows: csr_matrix, among: csr_matrix) -> csr_matrix:
    return sp_matmul_topn(rows, among.T.tocsr(), top_n=NEIGHBOURS, threshold=MIN_COSINE)
