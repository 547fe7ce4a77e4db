"""A model of stumps, one step function per feature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from adaboost_cpp import _explain, _readable
from adaboost_cpp._model import Model
from adaboost_cpp._plots.canvas import PLAIN, class_colours, legend_below, panels, shorten
from adaboost_cpp._readable import StepFunction
from adaboost_cpp._types import Floats

_MOST_FEATURES = 12
_MOST_CATEGORIES = 15


def step_functions(
    estimator: Any, features: Sequence[str | int] | None = None, *, figure: Figure | None = None
) -> Figure:
    """Plot what each feature adds to the raw score of a model of stumps, as in `step_table`.

    Parameters
    ----------
    estimator : fitted estimator or Model, of stumps
    features : list of names or positions, default=None
        None takes the 12 most important.
    figure : Figure, default=None

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier, plot
    >>> X, y = [[x] for x in range(10)], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    >>> plot.step_functions(AdaBoostClassifier().fit(X, y)).axes[0].get_xlabel()
    'x0'
    """
    model = estimator if isinstance(estimator, Model) else estimator._built_in("step_functions")
    names, outputs = _explain.feature_names(model), _explain.output_names(model)
    functions = _choose(model, _readable.step_functions(model), features)
    colours = class_colours(functions[0].scores.shape[1])
    figure, axes = panels(figure, len(functions), (3.0, 2.6), sharey=True)
    for ax, function in zip(axes, functions, strict=True):
        (_draw_categories if function.categorical else _draw_steps)(ax, model, function, colours)
        ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
        ax.set_xlabel(shorten(names[function.feature]), **PLAIN)
    classes = model.classes
    toward = (
        f" toward {shorten(str(classes[1]))}" if classes is not None and len(classes) == 2 else ""
    )
    figure.supylabel(f"score{toward}", fontsize="medium", **PLAIN)
    handles = [Line2D([], [], color=colour) for colour in colours] if outputs else []
    labels = list(map(shorten, outputs or []))
    if not all(function.categorical for function in functions):
        handles.append(Line2D([], [], color="0.3" if outputs else colours[0], linestyle=":"))
        labels.append("if the value is missing")
    if handles:
        legend_below(figure, handles, labels)
    return figure


def _choose(
    model: Model, functions: list[StepFunction], features: Sequence[str | int] | None
) -> list[StepFunction]:
    if features is None:
        importances = model.feature_importances
        chosen = sorted(functions, key=lambda function: -importances[function.feature])[
            :_MOST_FEATURES
        ]
    else:
        names, chosen = _explain.feature_names(model), []
        flat = np.zeros((2, len(_explain.explainer_of(model).base_values())))
        for feature in [features] if isinstance(features, str | int) else features:
            if feature not in (names if isinstance(feature, str) else range(len(names))):
                raise ValueError(
                    f"features has {feature!r}, which is neither the name of a feature nor a "
                    f"position below {len(names)}."
                )
            k = names.index(feature) if isinstance(feature, str) else int(feature)
            own = [function for function in functions if function.feature == k]
            chosen += own or [StepFunction(k, False, np.empty(0), flat)]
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
        timed = model._schema.kinds.get(function.feature) == "datetime"
        room = 0.12 * (inner[-1] - inner[0]) or (86400e6 if timed else abs(inner[0]) / 2 or 1)
        edges = np.array([inner[0] - room, *inner, inner[-1] + room])
        ax.locator_params(axis="x", nbins=4)
        if timed:
            edges = _readable.as_time(model, function.feature, edges)
            ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))  # type: ignore[no-untyped-call]
            ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        ax.set_xticks([0.5], ["any value"])
    for column, colour in zip(scores.T, colours, strict=True):
        ax.step(edges, [*column[first : last + 1], column[last]], where="post", color=colour)
        ax.axhline(column[-1], color=colour, linestyle=":", linewidth=1)
    ax.set_xlim(edges[0], edges[-1])


def _draw_categories(ax: Axes, model: Model, function: StepFunction, colours: Floats) -> None:
    """Of many categories, those that differ most from an unseen one."""
    scores, categories = (
        function.scores,
        _readable.categories_of(model, function.feature, function.marks),
    )
    distance = np.abs(scores[:-2] - scores[-2]).max(axis=1)
    shown = np.argsort(-distance, kind="stable")[:_MOST_CATEGORIES]
    shown = shown[np.argsort(scores[shown, 0], kind="stable")]
    if len(shown) < len(categories):
        ax.set_title(f"{len(shown)} of {len(categories)} categories", fontsize="small")
    places, width = np.arange(len(shown) + 1), 0.8 / len(colours)
    for k, colour in enumerate(colours):
        ax.bar(places - 0.4 + (k + 0.5) * width, scores[[*shown, -2], k], width, color=colour)
    labels = [shorten(str(categories[k]), 18) for k in shown] + ["(other)"]
    ax.set_xticks(
        places, labels, rotation=60, ha="right", rotation_mode="anchor", fontsize="x-small", **PLAIN
    )
