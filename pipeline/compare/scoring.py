"""The chance that a pair is one product: its log-odds, then a contest among rival pairs."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from pipeline.compare.arrays import Array

# Log-odds for each feature of `evidence`. `python -m tests.benchmarks.matching --fit` gives them.
WEIGHTS = {
    "base": -1.20,
    "lead over rivals": 7.10,
    "words shared": 2.81,
    "words for it": 0.65,
    "words against it": -0.49,
    "no word missing": 0.26,
    "words on each side": -1.01,
    "number on each side": -0.85,
    "brands differ": -3.43,
    "brand missing": -1.31,
    "range in both shops": 0.86,
    "brand in both shops": 0.26,
    "same rare size": 1.93,
    "size missing": -0.50,
    "same code": 1.83,
    "sibling codes": -1.13,
    "models differ": -1.04,
    "price gap": -0.98,
    "same price": 0.78,
}
SHIPPED = np.array(list(WEIGHTS.values()))
CONTEST_ROUNDS = 6  # the scores have settled by then
# Newton's method starts from zero, where it does not overshoot, and at first without the contest.
NEWTON_STEPS, STEPS_WITHOUT_CONTEST = 16, 4
MAX_LOG_ODDS = 20


def as_matrix(features: Mapping[str, Array]) -> Array:
    return np.stack([features[name] for name in WEIGHTS], axis=1, dtype=np.float32)


def contest(log_odds: Array, a: Array, b: Array) -> Array:
    """Each pair's chance, given that an offer has one partner at most.

    This is belief propagation on the bipartite graph of the pairs.
    """
    odds = np.exp(np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS), dtype=float)
    a_free = b_free = np.ones(len(odds))
    for _ in range(CONTEST_ROUNDS):
        a_free = _free(a, odds * b_free)
        b_free = _free(b, odds * a_free)
    chances: Array = expit(np.log(odds * a_free * b_free))
    return chances


def refit(
    prior: Array, features: Array, a: Array, b: Array, same: Array, counts: Array, trust: float
) -> Array:
    """The weights with which the contest gives the known answers, by logistic regression.

    `counts` weighs each answer, and is 0 where none is known. `trust` is the precision of a normal
    distribution of the weights around `prior`.
    """
    weights, known = np.zeros(len(prior)), counts > 0
    answered, same, counts = features[known], same[known], counts[known]
    for step in range(NEWTON_STEPS):
        log_odds, contested = features @ weights, step > STEPS_WITHOUT_CONTEST
        chance = (contest(log_odds, a, b) if contested else expit(log_odds))[known]
        slope = answered.T @ (counts * (chance - same)) + trust * (weights - prior)
        curve = (answered.T * (counts * chance * (1 - chance))) @ answered
        weights -= np.linalg.solve(curve + trust * np.eye(len(prior)), slope)
    return weights


def _free(offers: Array, claims: Array) -> Array:
    """The chance that no other pair takes the offer."""
    chance: Array = 1 / (1 + np.bincount(offers, claims)[offers] - claims)
    return chance
