"""A model of stumps, one step function per feature."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from adaboost_cpp import _explain
from adaboost_cpp._inspect import readable
from adaboost_cpp._inspect.categories import categories_of, common_levels
from adaboost_cpp._inspect.readable import StepFunction
from adaboost_cpp._model import Model
from adaboost_cpp._plots.canvas import (
    PLAIN,
    axis_title,
    class_colours,
    panels,
    require_estimator,
    short_names,
)
from adaboost_cpp._support.types import Floats

_MOST_FEATURES = 12
_MOST_CATEGORIES = 15
_MOST_BARS = 4
_MICROSECONDS = {"days": 86400e6, "hours": 3600e6, "minutes": 60e6, "seconds": 1e6}


def step_functions(
    estimator: Any,
    features: Sequence[str | int] | None = None,
    *,
    classes: Sequence[Any] | None = None,
    figure: Figure | None = None,
) -> Figure:
    """Plot what each feature adds to the raw score of a model of stumps, as in `step_table`.

    Parameters
    ----------
    estimator : fitted estimator or Model, of stumps
    features : list of names or positions, default=None
        None takes the 12 most important.
    classes : list of labels, default=None
        Of more than two classes, those whose scores to draw. None takes all.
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
    outputs = _choose_outputs(model, classes)
    used = readable.step_functions(model)
    functions = [
        replace(function, scores=function.scores[:, outputs])
        for function in _choose(model, used, features)
    ]
    colours = class_colours(len(outputs))
    numeric = [not function.categorical for function in functions]
    legend = _legend(model, outputs, colours, with_missing=any(numeric))
    size = (3.0, 2.6 if all(numeric) else 3.3)
    figure, axes = panels(figure, len(functions), size, legend, sharey=True)
    for ax, function in zip(axes, functions, strict=True):
        ax.set_xlabel(axis_title(readable.name_of(model, function.feature)), **PLAIN)
        (_draw_categories if function.categorical else _draw_steps)(ax, model, function, colours)
        ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
    if features is None and len(functions) < len(used):
        title = f"the {len(functions)} most important of {len(used)} features in use"
        figure.suptitle(title, fontsize="medium")
    two = model.classes is not None and len(model.classes) == 2
    toward = f" toward {short_names(np.asarray(model.classes), 24)[1]}" if two else ""
    figure.supylabel(f"score{toward}", fontsize="medium", **PLAIN)
    return figure


def _legend(
    model: Model, outputs: list[int], colours: Floats, *, with_missing: bool
) -> list[tuple[Line2D, str]]:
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
    model: Model, functions: list[StepFunction], features: Sequence[str | int] | None
) -> list[StepFunction]:
    if features is None:
        importances = model.feature_importances
        chosen = sorted(functions, key=lambda function: -importances[function.feature])[
            :_MOST_FEATURES
        ]
    else:
        chosen = []
        flat = np.zeros((2, len(model._explainer.base_values())))
        for feature in [features] if isinstance(features, str | int | np.integer) else features:
            k = readable.position_of(model, feature) if isinstance(feature, str) else feature
            if not isinstance(k, int | np.integer) or not 0 <= k < model.n_features:
                raise ValueError(
                    f"features has {feature!r}, which is neither the name of a feature nor a "
                    f"position below {model.n_features}."
                )
            own = [function for function in functions if function.feature == k]
            chosen += own or [StepFunction(int(k), False, np.empty(0), flat)]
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


def _draw_categories(ax: Axes, model: Model, function: StepFunction, colours: Floats) -> None:
    """Draw a bar per category; of many, the commonest, then the most unusual."""
    scores = function.scores
    categories = categories_of(model, function.feature, function.marks)
    distance = np.abs(scores[:-2] - scores[-2]).max(axis=1)
    common = common_levels(model, function.feature)
    shares = np.array([common.get(int(code), 0) for code in function.marks])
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
            ax.bar(places - 0.4 + (k + 0.5) * width, heights, width, color=colour)
        else:
            ax.plot(places, heights, ".", color=colour)
    crowded = len(labels) * max(map(len, labels)) > 30
    slanted: Any = {"rotation": 60, "ha": "right", "rotation_mode": "anchor", "fontsize": "x-small"}
    ax.set_xticks(places, labels, **PLAIN | (slanted if crowded else {}))
