"""Runs both matchers on every two catalogues, and prints their figures."""

import resource
import time
from collections import Counter
from itertools import combinations

import click

from pipeline.compare.grouping import group
from pipeline.compare.matching import find_links
from pipeline.compare.traits import Catalogue
from tests.benchmarks.matching import fitting
from tests.benchmarks.matching.sets import PAIRS, offers

CHAINS = ("konzum", "spar", "dm")


def grouped(listed):
    catalogue = Catalogue(listed, {})
    return group(catalogue, find_links(catalogue), (), {})


def winnow(first, second):
    """The merged pairs; those with the likely suggestions; those with each offer's best three."""
    found = grouped(first + second)

    def in_order(a, b):
        return (a, b) if a[0] == first[0].shop else (b, a)

    merged = {in_order(*refs) for refs in found.products if len(refs) == 2}
    likely, three, counts = set(merged), set(merged), Counter()
    for link in found.suggestions:
        pair = in_order(link.a, link.b)
        counts[pair[0]] += 1
        if link.score >= 0.5:
            likely.add(pair)
        if counts[pair[0]] <= 3:
            three.add(pair)
    return merged, likely, three


def baseline(first, second):
    from tests.benchmarks.matching.baseline import match  # its libraries would count as memory

    return match(first, second)


def figures(results, answers, scored):
    answers = set(filter(scored, answers))
    merged, likely, three = (set(filter(scored, pairs)) for pairs in results)
    right = len(merged & answers)
    return (
        f"merged {right / max(len(merged), 1):.3f} at {right / len(answers):.3f}   "
        f"F1 {2 * len(likely & answers) / (len(likely) + len(answers)):.3f}   "
        f"in three {len(three & answers) / len(answers):.3f}"
    )


def quality(pair, matchers):
    two, answers, unlabelled = pair.offers(), pair.answers(), pair.unlabelled()
    parts = {{0: "unfitted", 1: "fitted"}.get(pair.tuned, "all"): unlabelled.isdisjoint}
    if 0 < pair.tuned < 1:
        parts["unfitted"] = lambda found: not pair.is_tuned(found[0])
    for matcher in matchers:
        results = matcher(*two)
        for part, scored in parts.items():
            label = f"{pair.folder}: {pair.first}, {pair.second}"
            print(f"{label:33}{part:10}{matcher.__name__:10}{figures(results, answers, scored)}")


def speed():
    shops = [offers("hr-grocery", shop) for shop in CHAINS]
    start = time.process_time()
    grouped([offer for shop in shops for offer in shop])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"winnow    {time.process_time() - start:.1f} s of CPU, {peak:.0f} MB")
    start = time.process_time()
    for two in combinations(shops, 2):
        baseline(*two)
    print(f"baseline  {time.process_time() - start:.1f} s of CPU")


@click.command()
@click.argument("shops", nargs=-1)
@click.option("--speed", "timed", is_flag=True, help="Time the three grocery chains instead.")
@click.option("--fit", is_flag=True, help="Print new weights instead.")
@click.option("--alone", is_flag=True, help="Leave out the baseline.")
def main(shops, timed, fit, alone):
    """Score every two catalogues, or those that are among SHOPS."""
    if timed or fit:
        return speed() if timed else fitting.fit()
    for pair in PAIRS:
        if not shops or {pair.first, pair.second} <= set(shops):
            quality(pair, [winnow] if alone else [winnow, baseline])
    return None


if __name__ == "__main__":
    main()
