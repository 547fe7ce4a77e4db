"""The textbook's picture of the first rounds."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from adaboost_cpp import _core
from adaboost_cpp._explain import feature_names
from adaboost_cpp._input import targets
from adaboost_cpp._model import Model
from adaboost_cpp._plots.canvas import PLAIN, class_colours, legend_below, panels, shorten
from adaboost_cpp._types import Array, Floats, TableLike

_GRID = 300
_MARKERS = "os^DvP"


def first_rounds(
    estimator: Any,
    X: TableLike,
    y: Any,
    sample_weight: Any = None,
    *,
    rounds: int | list[int] = 4,
    figure: Figure | None = None,
) -> Figure:
    """Draw a panel per round for a classifier of two numeric features.

    A point's area is the weight that the round's tree was fitted on. Dashed lines are that tree's
    splits, and the shading is what all rounds so far predict.

    Parameters
    ----------
    estimator : fitted AdaBoostClassifier
    X, y, sample_weight :
        Those of the fit.
    rounds : int or list of int, default=4
        How many rounds to show, or which, counted from 1.
    figure : Figure, default=None

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier, plot
    >>> X, y = [[1, 2.1], [2, 1.1], [1.3, 1], [1, 1], [2, 1]], [1, 1, -1, -1, 1]
    >>> len(plot.first_rounds(AdaBoostClassifier().fit(X, y), X, y, rounds=3).axes)
    3
    """
    model = estimator._built_in("first_rounds")
    if model.classes is None or not hasattr(estimator, "row_weights"):
        raise TypeError(
            f"first_rounds is for an AdaBoostClassifier, not {type(estimator).__name__}."
        )
    if model.n_features != 2 or model._schema.kinds:
        raise ValueError(
            f"first_rounds needs exactly two features, both numeric, but the model has "
            f"{model.n_features}, of which {len(model._schema.kinds)} hold categories or times."
        )
    shown = _rounds_to_show(rounds, model.n_estimators)
    weights = estimator.row_weights(X, y, sample_weight, after=[count - 1 for count in shown])
    points = np.asarray(model._matrix(X.toarray() if hasattr(X, "tocsr") else X), dtype=float)
    labels = targets.positions_in(model.classes, targets.read_labels(y, len(points), "y"))
    drawn = np.isfinite(points).all(axis=1) & (weights[0] > 0)
    if not drawn.any():
        raise ValueError("X has no row with two finite values, so there is nothing to draw.")
    points, labels, weights = points[drawn], labels[drawn], weights[:, drawn]

    colours, names = class_colours(len(model.classes)), feature_names(model)
    ticks = [_grid(column) for column in points.T]
    area = min(1500, 450 / weights.max())
    figure, axes = panels(figure, len(shown), (2.7, 2.7), sharex=True, sharey=True)
    for ax, count, own in zip(axes, shown, weights, strict=True):
        _shade(ax, model, count, ticks, colours)
        _draw_splits(ax, model, count - 1, ticks)
        for k, colour in enumerate(colours):
            # The outline keeps the lightest points in sight.
            mine = labels == k
            ax.scatter(
                points[mine, 0],
                points[mine, 1],
                s=area * own[mine],
                color=colour,
                marker=_marker(k),
                alpha=0.75,
                linewidths=1,
                zorder=3,
            )
        error, alpha = (model.history[name][count - 1] for name in ("error", "alpha"))
        ax.set_title(f"round {count}: error {error:.2f}, alpha {alpha:.2f}", fontsize="medium")
        ax.set_xlabel(shorten(names[0]), **PLAIN)
        ax.set_ylabel(shorten(names[1]), **PLAIN)
        ax.label_outer()
    handles = [
        Line2D([], [], color=colour, marker=_marker(k), linestyle="")
        for k, colour in enumerate(colours)
    ]
    handles.append(Line2D([], [], color="0.15", linestyle="--", linewidth=1))
    legend_below(
        figure, handles, [*(shorten(str(label)) for label in model.classes), "this round's split"]
    )
    return figure


def _marker(position: int) -> str:
    return _MARKERS[position % len(_MARKERS)]


def _rounds_to_show(rounds: Any, last: int) -> list[int]:
    shown = (
        list(range(1, min(rounds, last) + 1)) if isinstance(rounds, int | np.integer) else rounds
    )
    if (
        np.ndim(shown) != 1
        or not 1 <= len(shown) <= 64
        or not all(count in range(1, last + 1) for count in shown)
    ):
        raise ValueError(
            f"rounds must be a number from 1 to 64, or a list of at most 64 rounds "
            f"from 1 to {last}, but it is {rounds!r:.80}."
        )
    return list(map(int, shown))


def _grid(values: Floats) -> Floats:
    room = 0.1 * np.ptp(values) or abs(values[0]) / 2 or 1
    return np.linspace(values.min() - room, values.max() + room, _GRID)


def _shade(ax: Axes, model: Model, count: int, ticks: list[Floats], colours: Floats) -> None:
    cells = np.column_stack([part.ravel() for part in np.meshgrid(*ticks)])
    predicted = (
        model.truncate(count)._predictor.predict(cells, _core.CLASS_INDEX, 0).reshape(_GRID, _GRID)
    )
    pale = 0.8 + 0.2 * colours
    extent = (ticks[0][0], ticks[0][-1], ticks[1][0], ticks[1][-1])
    ax.imshow(
        pale[predicted], extent=extent, origin="lower", aspect="auto", interpolation="nearest"
    )


def _draw_splits(ax: Axes, model: Model, tree: int, ticks: list[Floats]) -> None:
    trees = model._trees
    root = trees["tree_start"][tree]
    stack: list[tuple[int, Array]] = [(root, np.array([own[[0, -1]] for own in ticks]))]
    while stack:
        node, box = stack.pop()
        if (feature := trees["feature"][node]) < 0:
            continue
        cut = np.clip(trees["threshold"][node], *box[feature])
        line, left, right = box.copy(), box.copy(), box.copy()
        line[feature], left[feature, 1], right[feature, 0] = cut, cut, cut
        if box[feature, 0] < cut < box[feature, 1]:
            ax.plot(*line, "--", color="0.15", linewidth=1, scalex=False, scaley=False)
        stack += [(root + trees["left"][node], left), (root + trees["right"][node], right)]
