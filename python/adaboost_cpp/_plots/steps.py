"""A model of stumps, one step function per feature."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from adaboost_cpp import _explain
from adaboost_cpp._inspect import readable, steps
from adaboost_cpp._inspect.categories import categories_of
from adaboost_cpp._inspect.steps import StepFunction
from adaboost_cpp._model import Model
from adaboost_cpp._plots.canvas import (
    PLAIN,
    axis_title,
    class_colours,
    panels,
    require_estimator,
    short_names,
)
from adaboost_cpp._scales import read_scale
from adaboost_cpp._support.types import Floats

_MOST_FEATURES = 12
_MOST_CATEGORIES = 15
_MOST_BARS = 4
_SHARE_COLOUR, _SHARE_HEIGHT, _SHARE_BINS = "0.86", 0.25, 24
_MICROSECONDS = {"days": 86400e6, "hours": 3600e6, "minutes": 60e6, "seconds": 1e6}


def step_functions(
    estimator: Any,
    features: Sequence[str | int] | None = None,
    *,
    classes: Sequence[Any] | None = None,
    scale: str = "raw",
    feature_names: Sequence[str] | None = None,
    figure: Figure | None = None,
) -> Figure:
    """Plot what each feature adds to the score of a model of stumps, as in `step_table`.

    Grey bars along the bottom show where the training rows lie.

    Parameters
    ----------
    estimator : fitted estimator or Model, of stumps
    features : list of names or positions, default=None
        None takes the 12 most important.
    classes : list of labels, default=None
        Of more than two classes, those whose scores to draw. None takes all.
    scale, feature_names :
        As for ``step_table``.
    figure : Figure, default=None

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier, plot
    >>> X, y = [[x] for x in range(10)], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    >>> plot.step_functions(AdaBoostClassifier().fit(X, y)).axes[0].get_xlabel()
    'x0'
    """
    if isinstance(estimator, Model):
        model = estimator
    else:
        require_estimator(estimator, "step_functions")
        model = estimator._built_in("step_functions")
    model, unit = model._named(feature_names), read_scale(model, scale)
    neutral = float(unit.multiplies)
    outputs = _choose_outputs(model, classes)
    used = steps.step_functions(model, unit)
    functions = [
        replace(function, scores=function.scores[:, outputs])
        for function in _choose(model, used, features, neutral)
    ]
    colours = class_colours(len(outputs))
    numeric = [not function.categorical for function in functions]
    legend = _legend(model, outputs, colours, with_missing=any(numeric))
    size = (3.0, 2.6 if all(numeric) else 3.3)
    figure, axes = panels(figure, len(functions), size, legend, sharey=True)
    for ax, function in zip(axes, functions, strict=True):
        ax.set_xlabel(axis_title(readable.name_of(model, function.feature)), **PLAIN)
        if function.categorical:
            _draw_categories(ax, model, function, colours, neutral)
        else:
            _draw_steps(ax, model, function, colours)
        ax.axhline(neutral, color="0.8", linewidth=0.8, zorder=0)
    if axes[0].collections:
        note: Any = {"transform": axes[0].transAxes, "fontsize": "x-small", "color": "0.35"}
        axes[0].text(0.98, 0.02, "training rows", ha="right", **note)
    low, high = axes[0].get_ylim()
    axes[0].set_ylim(low - (high - low) * _SHARE_HEIGHT / 2, high)
    if features is None and len(functions) < len(used):
        title = f"the {len(functions)} most important of {len(used)} features in use"
        figure.suptitle(title, fontsize="medium")
    two = model.classes is not None and len(model.classes) == 2
    toward = f" toward {short_names(np.asarray(model.classes), 24)[1]}" if two else ""
    title = "factor on the prediction" if unit.multiplies else unit.name
    figure.supylabel(f"{title}{toward}", fontsize="medium", **PLAIN)
    return figure


def _legend(
    model: Model, outputs: list[int], colours: Floats, *, with_missing: bool
) -> list[tuple[Any, str]]:
    names = short_names(_explain.output_names(model) or [], 30)
    legend = [
        (Line2D([], [], color=colour), names[k])
        for k, colour in zip(outputs, colours, strict=True)
        if names
    ]
    if with_missing:
        dotted = Line2D([], [], color="0.3" if names else colours[0], linestyle=":")
        legend.append((dotted, "if the value is missing"))
    return legend


def _choose_outputs(model: Model, classes: Sequence[Any] | None) -> list[int]:
    labels = [] if _explain.output_names(model) is None else list(np.asarray(model.classes))
    if classes is None:
        return list(range(len(labels) or 1))
    if not labels:
        raise ValueError("classes is for a model of more than two classes; this has one score.")
    wanted = [classes] if np.isscalar(classes) else list(classes)
    if not wanted or any(label not in labels for label in wanted):
        raise ValueError(
            f"classes must list some of the fitted classes, but it is {classes!r:.80}."
        )
    return list(map(labels.index, wanted))


def _choose(
    model: Model,
    functions: list[StepFunction],
    features: Sequence[str | int] | None,
    neutral: float,
) -> list[StepFunction]:
    if features is None:
        importances = model.feature_importances
        chosen = sorted(functions, key=lambda function: -importances[function.feature])[
            :_MOST_FEATURES
        ]
    else:
        chosen = []
        flat = np.full((2, len(model._explainer.base_values())), neutral)
        for feature in [features] if isinstance(features, str | int | np.integer) else features:
            k = readable.position_of(model, feature) if isinstance(feature, str) else feature
            if not isinstance(k, int | np.integer) or not 0 <= k < model.n_features:
                raise ValueError(
                    f"features has {feature!r}, which is neither the name of a feature nor a "
                    f"position below {model.n_features}."
                )
            own = [function for function in functions if function.feature == k]
            chosen += own or [StepFunction(int(k), False, np.empty(0), flat, np.full(2, np.nan))]
    if not chosen:
        raise ValueError(
            "There is nothing to plot: no feature was chosen, or the model has no split."
        )
    return chosen


def _draw_steps(ax: Axes, model: Model, function: StepFunction, colours: Floats) -> None:
    marks, scores = function.marks, function.scores
    first, last = np.searchsorted(marks, -np.inf, side="right"), np.searchsorted(marks, np.inf)
    inner = marks[first:last]
    edges: Any = np.array([0.0, 1.0])
    if len(inner):
        edges = _fit_axis(ax, model._schema.kinds.get(function.feature), inner)
    else:
        ax.set_xticks([0.5], ["any value"])
    for column, colour in zip(scores.T, colours, strict=True):
        ax.step(edges, [*column[first : last + 1], column[last]], where="post", color=colour)
        ax.axhline(column[-1], color=colour, linestyle=":", linewidth=1)
    ax.set_xlim(edges[0], edges[-1])
    if len(inner):
        # Steps differ in width, so their shares are spread over equal bins.
        places = date2num(edges) if edges.dtype.kind == "M" else edges  # type: ignore[no-untyped-call]
        bins = np.linspace(places[0], places[-1], _SHARE_BINS + 1)
        up_to = np.interp(
            bins, places, np.append([0], np.cumsum(function.shares[first : last + 1]))
        )
        _draw_shares(ax, bins[:-1], np.diff(bins), np.diff(up_to))


def _draw_shares(ax: Axes, lefts: Any, widths: Any, shares: Floats) -> None:
    """Behind the scores, on a scale of their own that changes no limit of the axes."""
    shares = np.nan_to_num(shares)
    if not shares.any():
        return
    heights = _SHARE_HEIGHT * shares / shares.max()
    boxes = [
        [(left, 0), (left, height), (left + width, height), (left + width, 0)]
        for left, width, height in np.broadcast(lefts, widths, heights)
    ]
    style: Any = {"color": _SHARE_COLOUR, "linewidth": 0, "zorder": -1, "label": "training rows"}
    bars = PolyCollection(boxes, transform=ax.get_xaxis_transform(), **style)
    ax.add_collection(bars, autolim=False)


def _fit_axis(ax: Axes, kind: str | None, thresholds: Floats) -> Any:
    """Returns the steps' edges in the axis's unit, with some room at both ends."""
    low, high = thresholds[[0, -1]]
    room = 0.12 * (high - low) or (_MICROSECONDS["days"] if kind == "datetime" else abs(low) or 1)
    edges = np.array([low - room, *thresholds, high + room])
    if kind == "datetime":
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))  # type: ignore[no-untyped-call]
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        return readable.as_time(edges)
    ax.locator_params(axis="x", nbins=4)
    if kind != "duration":
        return edges
    longest = np.abs(edges).max()
    unit = next((name for name, size in _MICROSECONDS.items() if longest >= 3 * size), "seconds")
    ax.xaxis.label.set_text(f"{ax.get_xlabel()} ({unit})")
    return edges / _MICROSECONDS[unit]


def _draw_categories(
    ax: Axes, model: Model, function: StepFunction, colours: Floats, neutral: float
) -> None:
    """Draw a bar per category; of many, the commonest, then the most unusual."""
    scores = function.scores
    categories = categories_of(model, function.feature, function.marks)
    distance = np.abs(scores[:-2] - scores[-2]).max(axis=1)
    shares = np.nan_to_num(function.shares[:-2])
    shown = np.lexsort((-distance, -shares))[:_MOST_CATEGORIES]
    ordered = model._schema.kinds.get(function.feature) == "ordinal"
    shown = shown[np.argsort(shown if ordered else scores[shown, 0], kind="stable")]
    labels = [*short_names((categories[k] for k in shown), 18), "(other)"]
    if len(shown) < len(categories):
        ax.set_title(f"{len(shown)} of {len(categories)} categories", fontsize="small")
        # The last bar does not stand for those that are left out.
        labels[-1] = "(unseen)"
    places, width = np.arange(len(labels)), 0.8 / len(colours)
    for k, (heights, colour) in enumerate(zip(scores[[*shown, -2]].T, colours, strict=True)):
        if len(colours) <= _MOST_BARS:
            ax.bar(
                places - 0.4 + (k + 0.5) * width, heights - neutral, width, neutral, color=colour
            )
        else:
            ax.plot(places, heights, ".", color=colour)
    rest = function.shares[-2:].sum() * (len(shown) == len(categories))
    _draw_shares(ax, places - 0.45, 0.9, np.append(shares[shown], [rest]))
    crowded = len(labels) * max(map(len, labels)) > 30
    slanted: Any = {"rotation": 60, "ha": "right", "rotation_mode": "anchor", "fontsize": "x-small"}
    ax.set_xticks(places, labels, **PLAIN | (slanted if crowded else {}))
