"""Each training row's prediction from trees that never saw it."""

import math

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit.rows import Rows
from adaboost_cpp._support.types import Array, Floats, Matrix

_FOLDS = 5
# A row is heavy if a tree draws it more often than this on average, and too few trees miss it.
_MOST_DRAWS = 2
_FEWEST_TREES = 10


def predict_out_of_bag(
    forest: _core.Model, matrix: Matrix, rows: Rows, options: _core.Options
) -> Floats:
    """One line of probabilities, or one target, per row; NaN where every tree drew the row.

    Nearly every tree draws a heavy row, such as one of a rare class under balanced weights, and a
    score without those rows would be far off. So they are cross-validated: each fold of them is
    predicted by extra trees, as many as miss a usual row, that are grown on all the other rows.
    """
    count, trees = len(rows.y), options.n_estimators
    predictions = _core.out_of_bag(_core.Predictor(forest), rows.data(matrix), options).reshape(
        count, -1
    )
    weights = np.ones(count) if rows.weights is None else rows.weights / rows.weights.max()
    draws = weights * (options.subsample * rows.count() / weights.sum())
    heavy = np.flatnonzero((draws > _MOST_DRAWS) & (trees * np.exp(-draws) < _FEWEST_TREES))
    output = _core.TARGETS if forest.history.form["task"] == "regression" else _core.PROBABILITIES
    options.n_estimators = math.ceil(trees / math.e)
    try:
        for fold in _stratified_folds(heavy, rows.y, options.random_state):
            others = _without(fold, heavy, rows.y, weights)
            if others.count():
                extra = _core.Predictor(_core.train(others.data(matrix), options, None, None, None))
                found = extra.predict(matrix, output, options.n_jobs)
                predictions[fold] = found.reshape(count, -1)[fold]
    finally:
        options.n_estimators = trees
    return predictions


def _stratified_folds(chosen: Array, y: Array, seed: int) -> list[Array]:
    """Folds that each have their share of every class, or of every range of targets."""
    shuffled = np.random.default_rng(seed).permutation(chosen)
    ordered = shuffled[np.argsort(y[shuffled], kind="stable")]
    return [ordered[k::_FOLDS] for k in range(min(_FOLDS, len(ordered)))]


def _without(fold: Array, heavy: Array, y: Array, weights: Floats) -> Rows:
    """A class's other heavy rows take over the fold's weight, so that the balance stays."""
    rest = weights.copy()
    rest[fold] = 0
    groups = np.zeros(len(heavy), dtype=np.intp) if y.dtype.kind == "f" else y[heavy]
    before, after = (np.bincount(groups, each[heavy]) for each in (weights, rest))
    rest[heavy] *= (before / np.where(after > 0, after, 1))[groups]
    return Rows(y, rest)
