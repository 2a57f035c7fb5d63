"""Steps on arrays that the matcher repeats. It handles a million pairs, too many for a loop."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
T = TypeVar("T", bound=Hashable)


def incidence(rows: Iterable[Iterable[str]]) -> tuple[csr_array, list[str]]:
    """A matrix with a column for each distinct text, and those texts. Rows keep their order."""
    columns: dict[str, int] = {}
    found, ends = [], [0]
    for row in rows:
        found += [columns.setdefault(text, len(columns)) for text in row]
        ends.append(len(found))
    cells = np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends, np.int32)
    return csr_array(cells, shape=(len(ends) - 1, len(columns))), list(columns)


def expand(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every position in the ranges, after the number of the range that it is in."""
    counts = ends - starts
    owners = np.repeat(np.arange(len(starts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts - starts)[owners]


def join(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """The places in both arrays of every two equal keys."""
    order = np.argsort(theirs, kind="stable")
    keys = theirs[order]
    here, there = expand(np.searchsorted(keys, ours), np.searchsorted(keys, ours, "right"))
    return here, order[there]


def sum_of_group(keys: Array, values: Array) -> Array:
    """For each value, the sum of all that have its key."""
    _, groups = np.unique(keys, return_inverse=True)
    sums: Array = np.bincount(groups, values)[groups]
    return sums


def largest(groups: Array, values: Array, count: int) -> Array:
    """The largest value of each group, or 0."""
    found = np.zeros(count, values.dtype)
    np.maximum.at(found, groups, values)
    return found


def best_rival(groups: Array, values: Array) -> Array:
    """For each value, the largest of the others in its group, or 0."""
    count = groups.max(initial=0) + 1
    best = largest(groups, values, count)[groups]
    leads = values == best
    alone = leads & (np.bincount(groups, leads)[groups] == 1)
    return np.where(alone, largest(groups, values * ~leads, count)[groups], best)


def for_pairs(judge: Callable[[T, T], int], values: Sequence[T], a: Array, b: Array) -> Array:
    """`judge` of each pair's values, called once for each distinct two."""
    numbers, distinct = numbered(values), list(dict.fromkeys(values))
    count = len(distinct)
    pairs, places = np.unique(numbers[a] * count + numbers[b], return_inverse=True)
    judged = [judge(distinct[pair // count], distinct[pair % count]) for pair in pairs.tolist()]
    return np.array(judged, np.int8)[places]


def mean_of_others(
    groups: Array, values: Array, weights: Array, guess: Array | float, trust: float
) -> Array:
    """For each value, the mean of the rest of its group and of a guess that weighs `trust`."""
    total, weight = (
        np.bincount(groups, part)[groups] - part for part in (values * weights, weights)
    )
    mean: Array = (total + trust * guess) / (weight + trust)
    return mean


def numbered(values: Iterable[Hashable]) -> Array:
    """A number from 0 for each value, the same for equal ones."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)
