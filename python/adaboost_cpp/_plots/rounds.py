"""The textbook's picture of the first rounds."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from adaboost_cpp import _core
from adaboost_cpp._estimator.replay import read_rounds
from adaboost_cpp._explain import feature_names
from adaboost_cpp._input import targets
from adaboost_cpp._input.table import sparse_rows
from adaboost_cpp._model import Model
from adaboost_cpp._plots.canvas import (
    PLAIN,
    axis_title,
    class_colours,
    panels,
    require_estimator,
    short_names,
)
from adaboost_cpp._support.types import Array, Floats, TableLike

_GRID = 300
_MOST_POINTS = 5000
_MOST_PANELS = 64
_MARKERS = "os^DvP"
_SPLIT_STYLE: dict[str, Any] = {"color": "0.15", "linestyle": "--", "linewidth": 1}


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
    splits, and the shading is what all rounds so far predict. Of more than 5,000 rows, a sample is
    drawn.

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
    require_estimator(estimator, "first_rounds")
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
    points = _points(model, X)
    labels = targets.positions_in(model.classes, targets.read_labels(y, len(points), "y"))
    rows = np.flatnonzero(np.isfinite(points).all(axis=1) & (weights[0] > 0))
    if not len(rows):
        raise ValueError("X has no row with two finite values, so there is nothing to draw.")
    if len(rows) > _MOST_POINTS:
        rows = np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False)

    colours = class_colours(len(model.classes))
    legend = _legend(model, colours, len(rows), int(np.count_nonzero(weights[0])))
    figure, axes = panels(figure, len(shown), (2.8, 2.8), legend, sharex=True, sharey=True)
    ticks = [_grid(column) for column in points[rows].T]
    weights = weights[:, rows] / weights[:, rows].sum(axis=1).max()
    areas = weights * min(1500, 450 / weights.max())
    for ax, count, own in zip(axes, shown, areas, strict=True):
        _shade(ax, model, count, ticks, colours)
        _draw_splits(ax, model, count - 1, ticks)
        _draw_points(ax, points[rows], labels[rows], own, colours)
        error, alpha = (model.history[name][count - 1] for name in ("error", "alpha"))
        ax.set_title(f"round {count}: error {error:.2g}, alpha {alpha:.2f}", fontsize="medium")
    _name_axes(axes, feature_names(model))
    return figure


def _rounds_to_show(rounds: Any, last: int) -> list[int]:
    is_count = isinstance(rounds, int | np.integer) and rounds >= 1
    shown = read_rounds(range(1, min(rounds, last) + 1) if is_count else rounds, "rounds", 1, last)
    if shown.size > _MOST_PANELS:
        raise ValueError(f"rounds asks for {shown.size} panels; the limit is {_MOST_PANELS}.")
    return list(map(int, shown.flat))


def _points(model: Model, X: TableLike) -> Floats:
    matrix = model._matrix(X)
    if not isinstance(matrix, np.ndarray):
        matrix = model._matrix(sparse_rows(X).toarray())
    return np.asarray(matrix, dtype=float)


def _legend(model: Model, colours: Floats, drawn: int, rows: int) -> list[tuple[Line2D, str]]:
    legend = [
        (Line2D([], [], color=colours[k], marker=_marker(k), linestyle=""), name)
        for k, name in enumerate(short_names(np.asarray(model.classes), 30))
    ]
    legend.append((Line2D([], [], **_SPLIT_STYLE), "this round's split"))
    if drawn < rows:
        legend.append((Line2D([], [], linestyle=""), f"{drawn:,} of {rows:,} rows"))
    return legend


def _marker(position: int) -> str:
    return _MARKERS[position % len(_MARKERS)]


def _draw_points(ax: Axes, points: Floats, labels: Array, areas: Floats, colours: Floats) -> None:
    for k in np.unique(labels):
        own = labels == k
        # The outline keeps the lightest points in sight.
        style: Any = {"color": colours[k], "marker": _marker(k), "alpha": 0.75, "linewidths": 1}
        ax.scatter(points[own, 0], points[own, 1], areas[own], zorder=3, **style)


def _name_axes(axes: list[Axes], names: list[str]) -> None:
    """Name the features left of each row of panels, and below the last panel of each column."""
    columns = axes[0].get_gridspec().ncols  # type: ignore[union-attr]
    for ax in axes[::columns]:
        ax.set_ylabel(axis_title(names[1]), **PLAIN)
    for ax in axes[-columns:]:
        ax.set_xlabel(axis_title(names[0]), **PLAIN)
        ax.tick_params(labelbottom=True)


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
            ax.plot(*line, scalex=False, scaley=False, **_SPLIT_STYLE)
        stack += [(root + trees["left"][node], left), (root + trees["right"][node], right)]
