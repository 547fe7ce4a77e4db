"""How the errors and the margins change with the rounds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._input import targets
from adaboost_cpp._plots.canvas import axes_or_new
from adaboost_cpp._types import Floats, TableLike


def error_by_round(
    estimator: Any,
    X: TableLike,
    y: Any,
    sample_weight: Any = None,
    *,
    X_test: TableLike = None,
    y_test: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the error after each round, with the bound that theory puts on the training error.

    The error is the share of wrong labels, or the root mean squared error. Regression, forests
    and SAMME.R with many classes have no bound.

    Parameters
    ----------
    estimator : fitted AdaBoost or forest
    X, y, sample_weight :
        Those of the fit. Rows count with the weights that boosting started from.
    X_test, y_test : default=None
        Other rows, for a second curve.
    ax : Axes, default=None

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier, plot
    >>> X, y = [[x] for x in range(10)], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    >>> ax = plot.error_by_round(AdaBoostClassifier(n_estimators=3).fit(X, y), X, y)
    >>> ax.lines[0].get_ydata().round(2)
    array([0.3, 0.3, 0. ])
    """
    if (X_test is None) != (y_test is None):
        raise ValueError("X_test and y_test go together.")
    model = estimator._fitted
    if hasattr(estimator, "row_weights"):
        sample_weight = estimator.row_weights(X, y, sample_weight, after=0)
    curves = {"training": _errors(estimator, X, y, sample_weight)}
    if X_test is not None:
        curves["test"] = _errors(estimator, X_test, y_test, None)
    if "validation_error" in model.history:
        curves["validation"] = model.history["validation_error"]

    ax = axes_or_new(ax)
    rounds = np.arange(1, model.n_estimators + 1)
    marker = "o" if len(rounds) <= 20 else ""
    for label, errors in curves.items():
        ax.plot(rounds, errors, marker=marker, label=label)
    if (bound := training_error_bound(model)) is not None:
        ax.plot(
            rounds, bound, "--", color="0.4", marker=marker, label="bound on the training error"
        )
    regression = model.classes is None
    ax.set(
        xlabel="round" if "error" in model.history else "trees",
        ylabel="root mean squared error" if regression else "error rate",
        ylim=(0, None),
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False)
    return ax


def _errors(estimator: Any, X: TableLike, y: Any, sample_weight: Any) -> Floats:
    model = estimator._fitted
    errors: list[Any] = []
    for scores in estimator._model_for(X).staged_raw_score(X, n_jobs=estimator.n_jobs):
        if not errors:
            weights = targets.read_weights(sample_weight, len(scores), "sample_weight")
            if model.classes is None:
                expected = targets.read_targets(y, len(scores), "y")
            else:
                expected = targets.positions_in(
                    model.classes, targets.read_labels(y, len(scores), "y")
                )
        if model.classes is None:
            errors.append(math.sqrt(np.average((scores - expected) ** 2, weights=weights)))
        else:
            chosen = (
                scores.argmax(axis=1)
                if scores.ndim == 2
                else (scores > 0) * (len(model.classes) - 1)
            )
            errors.append(np.average(chosen != expected, weights=weights))
    return np.array(errors)


def training_error_bound(model: Ensemble) -> Floats | None:
    """The product of the normalizers is the training loss, as a share of that before round 1.

    Dividing it by the least such share that a wrongly classified row can have bounds the error.
    """
    if model.classes is None or "normalizer" not in model.history:
        return None
    classes = max(len(model.classes), 2)
    if model.algorithm == "samme.r" and classes > 2:
        return None
    factor = {
        "real": math.sqrt(classes - 1),
        "gentle": math.sqrt(classes - 1),
        "logit": math.log2(classes),
    }
    logarithms = np.cumsum(np.log(np.maximum(model.history["normalizer"], 1e-300)))
    return np.asarray(np.exp(np.minimum(logarithms + math.log(factor.get(model.algorithm, 1)), 0)))


def margins(
    estimator: Any,
    X: TableLike,
    y: Any,
    *,
    after: Sequence[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the cumulative distribution of the margins. Its height at 0 is the error rate.

    Parameters
    ----------
    estimator : fitted AdaBoostClassifier
    X, y :
        Any rows.
    after : list of int, default=None
        One curve for each of these numbers of rounds. None takes all rounds, a tenth of them
        and a hundredth.
    ax : Axes, default=None

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier, plot
    >>> X, y = [[x] for x in range(10)], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    >>> ax = plot.margins(AdaBoostClassifier().fit(X, y), X, y, after=[3, 50])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['after round 3', 'after round 50']
    """
    if not hasattr(estimator, "margins"):
        raise TypeError(f"Margins are for an AdaBoostClassifier, not {type(estimator).__name__}.")
    last = estimator.n_estimators_
    if after is None:
        after = sorted({math.ceil(last / part) for part in (1, 10, 100)})
    curves = [
        (count, np.sort(estimator.truncate(count).margins(X, y)))
        for count in np.ravel(after).tolist()
    ]
    if not curves or not len(curves[0][1]):
        raise ValueError("There is nothing to plot: after is empty, or X has no rows.")
    ax = axes_or_new(ax)
    low = min(0, *(values[0] for _, values in curves))
    high = max(0, *(values[-1] for _, values in curves))
    for count, values in curves:
        shares = np.arange(len(values) + 1) / len(values)
        ax.step([low, *values, high], [*shares, 1], where="post", label=f"after round {count}")
    ax.axvline(0, color="0.7", linewidth=0.8, zorder=0)
    ax.set(xlabel="margin", ylabel="cumulative share of rows")
    ax.legend(frameon=False)
    return ax
