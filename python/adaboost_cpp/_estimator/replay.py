"""The rows' boosting weights, from the core's replay of a fit."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._estimator.base import BaseTrees
from adaboost_cpp._fit import foreign
from adaboost_cpp._input import targets
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, TableLike

WeightsCallback = Callable[[int, Floats], None]


def read_rounds(rounds: Any, argument: str, least: int, most: int) -> Array:
    wanted = np.asarray(rounds)
    valid = wanted.dtype.kind in "iu" and wanted.size
    if not (valid and least <= wanted.min() and wanted.max() <= most):
        raise ValueError(
            f"{argument} must be a number of rounds from {least} to {most}, or a list of them, "
            f"but it is {rounds!r:.80}."
        )
    return wanted


def row_weights(
    estimator: BaseTrees,
    X: TableLike,
    y: Any,
    sample_weight: Any,
    after: int | Sequence[int] | None,
) -> Floats:
    last = estimator.n_estimators_
    wanted = read_rounds(last if after is None else after, "after", 0, last)
    found = dict.fromkeys(wanted.ravel().tolist(), np.empty(0))

    def keep(rounds: int, weights: Floats) -> None:
        if rounds in found:
            found[rounds] = weights

    replay(estimator, X, y, sample_weight, keep)
    return np.array([found[rounds] for rounds in wanted.ravel().tolist()]).reshape(
        *wanted.shape, -1
    )


def first_weights(estimator: BaseTrees, X: TableLike, y: Any, sample_weight: Any) -> Floats | None:
    """The rows' sample weights times their class weights, and 0 for those that were held out."""
    given, rows = estimator._parameters(), len(estimator._fitted.predict(X))
    if estimator._had_validation_rows:
        given |= {"early_stopping": False, "n_iter_no_change": None}
    weights = targets.read_weights(sample_weight, targets.require_rows(rows, "X"), "sample_weight")
    return estimator._supervise(given, y, weights, rows, None, estimator._seed, X).training.weights


def hardest_rows(
    estimator: BaseTrees, X: TableLike, y: Any, sample_weight: Any, count: float
) -> Array:
    whole = isinstance(count, Integral)
    if (
        isinstance(count, bool)
        or not isinstance(count, Real)
        or not 0 < float(count) <= (np.inf if whole else 1)
    ):
        raise ValueError(
            f"count must be at least 1, or a fraction above 0 and up to 1.0, "
            f"but it is {count!r:.80}."
        )
    rows, hardness = _hardness(estimator, X, y, sample_weight)
    if np.allclose(hardness, hardness[0], rtol=1e-9, atol=0):
        # As after a first tree without error. Any ranking would be arbitrary.
        return rows[:0]
    most = int(count) if whole else max(1, round(float(count) * len(rows)))
    return np.asarray(rows[np.argsort(-hardness, kind="stable")[:most]])


def _hardness(
    estimator: BaseTrees, X: TableLike, y: Any, sample_weight: Any
) -> tuple[Array, Floats]:
    """The rows that have weight, and their mean weight over the rounds, relative to their first.

    The last weights tell less: deep trees end up fitting wrong labels, too.
    """
    first = total = np.empty(0)

    def add(rounds: int, weights: Floats) -> None:
        nonlocal first, total
        if rounds == 0:
            first, total = weights, np.zeros(len(weights))
        else:
            total += weights

    replay(estimator, X, y, sample_weight, add)
    rows, model = np.flatnonzero(first), estimator._fitted
    if model.algorithm != "logit":
        return rows, total[rows] / first[rows]
    # LogitBoost's weights do not grow with a row's error, so its mean margin is used instead.
    classes = np.asarray(model.classes)
    own = targets.positions_in(classes, targets.read_labels(y, len(first), "y"))
    stages = model.staged_raw_score(X, n_jobs=estimator.n_jobs)
    return rows, -np.asarray(sum(raw_margins(scores, own, len(classes)) for scores in stages))[rows]


def raw_margins(scores: Floats, own: Array, classes: int) -> Floats:
    """How far each row's own class is ahead of the best other one. Overwrites the scores."""
    if scores.ndim == 1:
        return np.where(own == classes - 1, scores, -scores)
    rows = np.arange(len(own))
    ahead = scores[rows, own]
    scores[rows, own] = -np.inf
    return np.asarray(ahead - scores.max(axis=1))


def replay(
    estimator: BaseTrees, X: TableLike, y: Any, sample_weight: Any, on_weights: WeightsCallback
) -> None:
    """Call `on_weights` with the rows' weights before the first round, and after each.

    Several validation splits may be tried. Each starts again at round 0, and the last one counts.
    """
    model, given = estimator._model_for(X)._without_weightless_classes(), estimator._parameters()
    if isinstance(model, Model):
        core, matrix = model._as_trained(X)
        rows = len(matrix) if isinstance(matrix, np.ndarray) else matrix[1][0]
    else:
        assert isinstance(model, foreign.Committee)
        outputs = list(model._outputs(X))
        rows = len(outputs[0])
    weights = targets.read_weights(sample_weight, rows, "sample_weight")

    # Early stopping held rows out of X unless it was given X_val, and a model does not say which.
    # Nor does it say whether its split kept copies of a row together, as those of 0.2.0 did not.
    splits = [(True, X), (False, None), (True, None)]
    for holds_out, features in splits if given.get("early_stopping") else [(False, None)]:
        supervision = estimator._supervise(
            given | {"early_stopping": holds_out}, y, weights, rows, None, estimator._seed, features
        )
        if not np.array_equal(np.asarray(supervision.classes), np.asarray(model.classes)):
            continue
        options = estimator._options(given, estimator._seed, supervision)
        if isinstance(model, Model):
            options.categorical_features = model._schema.categorical
            same = _core.replay(supervision.training.data(matrix), core, options, on_weights)
        else:
            data = supervision.training.data(rows)
            same = _core.replay_learners(
                data, model._history(), outputs.__getitem__, options, on_weights
            )
        if same:
            return
    raise ValueError(
        "X, y and sample_weight must be those of the fit, and the parameters unchanged, but these "
        "do not give its errors. For other rows, use margins, the residuals, or a plot's "
        "X_test."
    )
