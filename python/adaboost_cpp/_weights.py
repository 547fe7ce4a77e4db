"""The rows' boosting weights, from the core's replay of a fit."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit import foreign, parameters
from adaboost_cpp._input import targets
from adaboost_cpp._model import Model
from adaboost_cpp._types import Array, Floats, TableLike

if TYPE_CHECKING:
    from adaboost_cpp._boosting import BaseAdaBoost

Watch = Callable[[int, Floats], None]


def row_weights(
    estimator: "BaseAdaBoost",
    X: TableLike,
    y: Any,
    sample_weight: Any,
    after: int | Sequence[int] | None,
) -> Floats:
    last = estimator.n_estimators_
    wanted = np.asarray(last if after is None else after)
    if wanted.dtype.kind not in "iu" or not wanted.size or wanted.min() < 0 or wanted.max() > last:
        raise ValueError(
            f"after must be a number of rounds from 0 to {last}, or a list of them, "
            f"but it is {after!r:.80}."
        )
    found = dict.fromkeys(wanted.ravel().tolist(), np.empty(0))

    def keep(rounds: int, weights: Floats) -> None:
        if rounds in found:
            found[rounds] = weights

    replay(estimator, X, y, sample_weight, keep)
    return np.array([found[rounds] for rounds in wanted.ravel().tolist()]).reshape(
        *wanted.shape, -1
    )


def hardest_rows(
    estimator: "BaseAdaBoost", X: TableLike, y: Any, sample_weight: Any, count: float
) -> Array:
    """By a row's mean weight over the rounds, relative to its first.

    The last weights tell less: deep trees end up fitting wrong labels, too.
    """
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
    first = total = np.empty(0)

    def add(rounds: int, weights: Floats) -> None:
        nonlocal first, total
        first, total = (
            (weights, np.zeros(len(weights))) if rounds == 0 else (first, total + weights)
        )

    replay(estimator, X, y, sample_weight, add)
    rows, model = np.flatnonzero(first), estimator._fitted
    if model.algorithm == "logit":
        # Its weights do not grow with the miss, so the mean lead of the row's own class stands in.
        own = targets.positions_in(
            np.asarray(model.classes), targets.read_labels(y, len(first), "y")
        )
        stages = model.staged_raw_score(X, n_jobs=estimator.n_jobs)
        hardness = -np.asarray(
            sum(leads(scores, own, model._count_classes()) for scores in stages)
        )[rows]
    else:
        hardness = total[rows] / first[rows]
    most = int(count) if whole else max(1, round(float(count) * len(rows)))
    return np.asarray(rows[np.argsort(-hardness, kind="stable")[:most]])


def leads(scores: Floats, own: Array, classes: int) -> Floats:
    """How far each row's own class is ahead of the best other one. Overwrites the scores."""
    if scores.ndim == 1:
        return np.where(own == classes - 1, scores, -scores)
    rows = np.arange(len(own))
    ahead = scores[rows, own]
    scores[rows, own] = -np.inf
    return np.asarray(ahead - scores.max(axis=1))


def replay(
    estimator: "BaseAdaBoost", X: TableLike, y: Any, sample_weight: Any, watch: Watch
) -> None:
    """`watch` may see the rounds from 0 twice; the second time counts."""
    model, given = estimator._model_for(X), estimator._parameters()
    options = parameters.boosting_options(given, estimator._seed)
    if isinstance(model, Model):
        matrix = model._matrix(X)
        rows = len(matrix) if isinstance(matrix, np.ndarray) else matrix[1][0]
        options.categorical_features = model._schema.categorical
    else:
        assert isinstance(model, foreign.Committee)
        outputs = list(model._outputs(X))
        rows = len(outputs[0])
    weights = targets.read_weights(sample_weight, rows, "sample_weight")

    # Early stopping held rows out of X unless it was given X_val, and a model does not say which.
    for holds_out in [True, False] if given.get("early_stopping") else [False]:
        supervision = estimator._supervise(
            given | {"early_stopping": holds_out}, y, weights, rows, None, estimator._seed
        )
        if not np.array_equal(np.asarray(supervision.classes), np.asarray(model.classes)):
            continue
        if isinstance(model, Model):
            same = _core.replay(supervision.training.data(matrix), model._core, options, watch)
        else:
            data = supervision.training.data(rows)
            same = _core.replay_learners(
                data, model._history(), outputs.__getitem__, options, watch
            )
        if same:
            return
    raise ValueError(
        "X, y and sample_weight must be those of the fit, and the parameters unchanged, but these "
        "do not give its errors. For other rows, use margins or the residuals."
    )
