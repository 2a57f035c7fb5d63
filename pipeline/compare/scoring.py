"""The chance that a pair is one product: a logistic model, then a contest among rival pairs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pipeline.compare.arrays import Array

# Log-odds for each feature of `evidence`. `python -m tests.benchmarks.matching --fit` gives them.
WEIGHTS = {
    "base": -0.68,
    "words shared": 2.09,
    "no word missing": 1.19,
    "words missing": -0.42,
    "rare word on each side": -0.47,
    "number on each side": -1.33,
    "a sibling has the word": -3.18,
    "brands differ": -3.41,
    "brand missing": -1.54,
    "sizes close": -0.75,
    "size missing": -0.83,
    "same code": 1.42,
    "sibling codes": -1.92,
    "models differ": -2.18,
    "price gap": -1.50,
}
SCALE = (-0.30, 1.09)  # the intercept and slope that turn the contest's log-odds into the score's
HEAD_START = 2.0  # of a pair over staying single, since the weights already allow for rivals
CONTEST_ROUNDS = 8  # the scores have settled by then
NEWTON_STEPS = 10
MAX_LOG_ODDS = 20


class Model(NamedTuple):
    weights: Array
    scale: Array


SHIPPED = Model(np.array(list(WEIGHTS.values())), np.array(SCALE))


def as_matrix(features: Mapping[str, Array]) -> Array:
    return np.stack([features[name] for name in WEIGHTS], axis=1, dtype=np.float32)


def score(model: Model, features: Array, a: Array, b: Array) -> Array:
    chances: Array = expit(_contest(features @ model.weights, a, b) @ model.scale)
    return chances


def refit(
    model: Model, features: Array, a: Array, b: Array, same: Array, counts: Array, trust: float
) -> Model:
    """The model, moved towards known answers. `counts` weighs each, and is 0 where none is known.

    `trust` is the precision of a normal prior around the model as it is.
    """
    known = counts > 0
    answers = same[known], counts[known], trust
    weights = _regress(model.weights, features[known], *answers)
    scale = _regress(model.scale, _contest(features @ weights, a, b)[known], *answers)
    return Model(weights, scale)


def _contest(log_odds: Array, a: Array, b: Array) -> Array:
    """Each pair's log-odds given that an offer has one partner at most, beside a column of ones.

    This is belief propagation on the bipartite graph of the pairs.
    """
    odds = np.exp(np.clip(log_odds + HEAD_START, -MAX_LOG_ODDS, MAX_LOG_ODDS))
    a_free = b_free = np.ones(len(odds))
    for _ in range(CONTEST_ROUNDS):
        a_free = _free(a, odds * b_free)
        b_free = _free(b, odds * a_free)
    return np.stack([np.ones(len(odds)), np.log(odds * a_free * b_free)], axis=1)


def _free(offers: Array, claims: Array) -> Array:
    """The chance that no other pair takes the offer."""
    chance: Array = 1 / (1 + np.bincount(offers, claims)[offers] - claims)
    return chance


def _regress(prior: Array, features: Array, same: Array, counts: Array, trust: float) -> Array:
    """Logistic regression by Newton's method, from zero, where its steps do not overshoot."""
    weights = np.zeros(len(prior))
    for _ in range(NEWTON_STEPS):
        chance = expit(features @ weights)
        slope = features.T @ (counts * (chance - same)) + trust * (weights - prior)
        curve = (features.T * (counts * chance * (1 - chance))) @ features
        weights -= np.linalg.solve(curve + trust * np.eye(len(prior)), slope)
    return weights
