"""How the errors and the margins change with the rounds."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from sklearn import metrics

from adaboost_cpp import _core
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.replay import first_weights, read_rounds
from adaboost_cpp._estimator.scoring import Accuracy
from adaboost_cpp._input import targets
from adaboost_cpp._plots.canvas import PLAIN, axes_or_new, require_estimator
from adaboost_cpp._support.types import Array, Floats, TableLike

_MOST_STEPS = 2000


def error_by_round(
    estimator: Any,
    X: TableLike = None,
    y: Any = None,
    sample_weight: Any = None,
    *,
    X_test: TableLike = None,
    y_test: Any = None,
    metric: str = "error",
    ax: Axes | None = None,
) -> Axes:
    """Plot the error after each round, with the bound that theory puts on the training error.

    The error is the share of wrong labels, or the root mean squared error. Only AdaBoost's
    classifier has a bound, except for SAMME.R with many classes. The axis fits the errors, and
    shows only as much of the bound as falls within it. One that stays at 1 is left out.

    Parameters
    ----------
    estimator : fitted booster or forest
    X, y, sample_weight : default=None
        Those of the fit. Rows count with the weights that the fit started from, and the legend
        says so if those differ.
    X_test, y_test : default=None
        Other rows, which all count alike.
    metric : {"error", "loss"}, default="error"
        "loss" is the log loss of the probabilities, or the mean squared error. A regressor with
        another loss has that one, as scikit-learn's metrics give it.
    ax : Axes, default=None

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier, plot
    >>> X, y = [[x] for x in range(10)], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    >>> ax = plot.error_by_round(AdaBoostClassifier(n_estimators=3).fit(X, y), X, y)
    >>> ax.lines[0].get_ydata().round(2)
    array([0.3, 0.3, 0. ])
    """
    require_estimator(estimator, "error_by_round")
    if (X_test is None) != (y_test is None):
        raise ValueError("X_test and y_test go together.")
    if metric not in ("error", "loss"):
        raise ValueError(f"metric must be 'error' or 'loss', but it is {metric!r:.80}.")
    model, measure = estimator._fitted, _errors if metric == "error" else _losses
    curves = {} if X is None else _training_curve(measure, estimator, X, y, sample_weight)
    if X_test is not None:
        curves["test"] = measure(estimator, X_test, y_test, None)
    if metric == "error" and "validation_error" in model.history:
        label = "validation" if estimator.class_weight is None else "validation, weighted"
        curves[label] = model.history["validation_error"]
    if not curves:
        raise ValueError("There is nothing to plot. Pass X and y, or X_test and y_test.")

    ax = axes_or_new(ax)
    rounds = np.arange(1, model.n_estimators + 1)
    marker = "o" if len(rounds) <= 20 else ""
    for label, errors in curves.items():
        ax.plot(rounds, errors, marker=marker, label=label)
    # Fixed limits would cut off the curves of another model on the same Axes.
    ax.update_datalim([(1, 0)])
    ax.lines[-1].sticky_edges.y[:] = [0]
    bound = training_error_bound(model) if metric == "error" else None
    if bound is not None and bound.min() < 1:
        # Unlike a plotted line, an artist does not widen the axis.
        style: Any = {"linestyle": "--", "color": "0.4", "marker": marker}
        ax.add_artist(Line2D(rounds, bound, label="bound on the training error", **style))
    if model.classes is not None:
        title = "error rate" if metric == "error" else "log loss"
    else:
        title = "root mean squared error" if metric == "error" else _regression_loss(estimator)[0]
    ax.set(xlabel="trees" if model.form["aggregation"] == "mean" else "round", ylabel=title)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5], min_n_ticks=1))
    ax.legend(frameon=False)
    return ax


def loss_by_round(estimator: Any, *, ax: Axes | None = None) -> Axes:
    """Plot the losses that the fit recorded: on the training, out-of-bag and validation rows.

    Parameters
    ----------
    estimator : fitted gradient boosting, or AdaBoost with validation rows
    ax : Axes, default=None

    Examples
    --------
    >>> from adaboost_cpp import GradientBoostingRegressor, plot
    >>> X, y = [[x] for x in range(10)], [x * x for x in range(10)]
    >>> ax = plot.loss_by_round(GradientBoostingRegressor(subsample=0.5).fit(X, y))
    >>> [line.get_label() for line in ax.lines]
    ['training', 'out of bag']
    """
    require_estimator(estimator, "loss_by_round")
    model = estimator._fitted
    labels = {"train_loss": "training", "oob_loss": "out of bag", "validation_loss": "validation"}
    curves = {label: model.history[name] for name, label in labels.items() if name in model.history}
    if not curves:
        raise ValueError(f"This {type(estimator).__name__} recorded no loss. Use error_by_round.")
    ax = axes_or_new(ax)
    for label, losses in curves.items():
        ax.plot(
            np.arange(1, len(losses) + 1), losses, marker="o" * (len(losses) <= 20), label=label
        )
    ax.set_xlabel("round")
    ax.set_ylabel((model._loss or "loss").replace("_", " "), **PLAIN)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5], min_n_ticks=1))
    ax.legend(frameon=False)
    return ax


def _training_curve(
    measure: Callable[..., Floats], estimator: Any, X: TableLike, y: Any, weights: Any
) -> dict[str, Floats]:
    if hasattr(estimator, "row_weights"):
        weights = estimator.row_weights(X, y, weights, after=0)
    else:
        weights = first_weights(estimator, X, y, weights)
    errors = measure(estimator, X, y, weights)
    counted = np.ones(1) if weights is None else weights
    alike = np.allclose(counted[counted > 0], counted.max(), atol=0)
    return {"training" if alike else "training, weighted": errors}


def _stages(estimator: Any, X: TableLike, for_classes: int) -> tuple[Iterator[Array], int]:
    """That output, or a regression's predictions, after each round; and the number of rows."""
    model = estimator._model_for(X)
    stages = model._stages(
        X, _core.TARGETS if model.classes is None else for_classes, estimator.n_jobs
    )
    first = next(stages)
    return itertools.chain([first], stages), targets.require_rows(len(first), "X")


def _errors(estimator: Any, X: TableLike, y: Any, sample_weight: Any) -> Floats:
    model, (stages, rows) = estimator._fitted, _stages(estimator, X, _core.CLASS_INDEX)
    if model.classes is not None:
        accuracy = Accuracy(model.classes, y, sample_weight, rows)
        return np.array([1 - accuracy.of_positions(stage) for stage in stages])
    expected = targets.read_targets(y, rows, "y")
    weights = targets.read_weights(sample_weight, rows, "sample_weight")
    squares: Floats = np.array([np.average((s - expected) ** 2, weights=weights) for s in stages])
    return np.sqrt(squares)


def _losses(estimator: Any, X: TableLike, y: Any, sample_weight: Any) -> Floats:
    model, (stages, rows) = estimator._fitted, _stages(estimator, X, _core.PROBABILITIES)
    weights = targets.read_weights(sample_weight, rows, "sample_weight")
    if model.classes is None:
        loss, expected = _regression_loss(estimator)[1], targets.read_targets(y, rows, "y")
        return np.array([loss(expected, stage, sample_weight=weights) for stage in stages])
    labels = targets.read_labels(y, rows, "y")
    own = targets.known_positions(model.classes, labels, "y")
    # A forest can give the true class no chance. The floor is that of scikit-learn's log_loss.
    chances = (np.maximum(stage[np.arange(rows), own], np.finfo(float).eps) for stage in stages)
    return np.array([-np.average(np.log(chance), weights=weights) for chance in chances])


def _regression_loss(estimator: Any) -> tuple[str, Callable[..., float]]:
    loss = estimator._fitted._loss
    if loss in ("poisson", "gamma", "tweedie"):
        power = {"poisson": 1, "gamma": 2}.get(loss) or estimator.tweedie_power
        return f"mean {loss} deviance", partial(metrics.mean_tweedie_deviance, power=power)
    if loss == "quantile":
        return "mean pinball loss", partial(metrics.mean_pinball_loss, alpha=estimator.alpha)
    if loss in ("absolute_error", "huber"):
        return "mean absolute error", metrics.mean_absolute_error
    return "mean squared error", metrics.mean_squared_error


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
    estimator : fitted AdaBoostClassifier or GradientBoostingClassifier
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
    require_estimator(estimator, "margins")
    if not hasattr(estimator, "margins"):
        raise TypeError(f"Margins are for a boosted classifier, not {type(estimator).__name__}.")
    last = estimator.n_estimators_
    if after is None:
        after = sorted({math.ceil(last / part) for part in (1, 10, 100)})
    curves = [
        (count, np.sort(estimator.truncate(count).margins(X, y)))
        for count in read_rounds(after, "after", 1, last).ravel().tolist()
    ]
    rows = targets.require_rows(len(curves[0][1]), "X")
    ax = axes_or_new(ax)
    low = min(0, *(values[0] for _, values in curves))
    high = max(0, *(values[-1] for _, values in curves))
    for count, values in curves:
        # More steps than pixels only cost time. Those on both sides of 0 stay exact.
        evenly = np.linspace(0, rows - 1, min(rows, _MOST_STEPS)).round().astype(np.intp)
        at_zero = np.searchsorted(values, [0, np.nextafter(0, 1)])
        kept = np.union1d(evenly, np.clip([*(at_zero - 1), *at_zero], 0, rows - 1))
        ax.step(
            [low, *values[kept], high],
            [0, *((kept + 1) / rows), 1],
            where="post",
            label=f"after round {count}",
        )
    ax.axvline(0, color="0.7", linewidth=0.8, zorder=0)
    ax.set(xlabel="margin", ylabel="cumulative share of rows")
    ax.legend(frameon=False)
    return ax
