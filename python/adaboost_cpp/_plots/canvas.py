"""What the plots share: where to draw, colours, and text that stays text."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from adaboost_cpp._estimator.base import BaseTrees
from adaboost_cpp._support.types import Floats

# Names and labels are the user's: a dollar sign in one starts no formula.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}

Legend = Sequence[tuple[Any, str]]
"""Each entry's handle and text."""

# In inches, for the default font.
_LETTER, _LINE, _HANDLE = 0.08, 0.22, 0.7


def require_estimator(estimator: Any, function: str) -> None:
    if not isinstance(estimator, BaseTrees):
        kind = type(estimator)
        raise TypeError(
            f"{function} needs an estimator of adaboost_cpp, but it was given the {kind.__name__} "
            f"of {kind.__module__.partition('.')[0]}. Pass a search's best_estimator_, a "
            "pipeline's last step with the rows that reach it, or what adaboost_cpp.load returns."
        )


def axes_or_new(ax: Axes | None) -> Axes:
    return pyplot.subplots(figsize=(6, 4), layout="constrained")[1] if ax is None else ax


def panels(
    figure: Figure | None, count: int, size: tuple[float, float], legend: Legend, **sharing: bool
) -> tuple[Figure, list[Axes]]:
    """`count` Axes, at most four in a row, above a legend. A new figure has room for both."""
    rows = math.ceil(count / 4)
    columns = math.ceil(count / rows)
    width = max(size[0] * columns, 4.5) if figure is None else figure.bbox.width / figure.dpi
    entry = _HANDLE + _LETTER * max((len(text) for _, text in legend), default=0)
    abreast = max(1, int(width / entry))
    if figure is None:
        height = size[1] * rows + 0.3 + _LINE * math.ceil(len(legend) / abreast)
        figure = pyplot.figure(figsize=(width, height), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)  # type: ignore[call-overload]
    for spare in grid[count:]:
        spare.remove()
    if legend:
        _legend_below(figure, legend, abreast)
    return figure, grid[:count]


def _legend_below(figure: Figure, legend: Legend, abreast: int) -> None:
    place: Any = "outside lower center" if figure.get_layout_engine() else "lower center"
    handles, labels = zip(*legend, strict=True)
    # The labels are set afterwards, because a legend drops one that starts with an underscore.
    drawn = figure.legend(handles, ["-"] * len(labels), loc=place, ncols=abreast, frameon=False)
    for text, label in zip(drawn.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)


def class_colours(count: int) -> Floats:
    if count <= 10:
        return np.asarray(colormaps["tab10"](np.arange(count)))
    return np.asarray(colormaps["turbo"](np.linspace(0, 1, count)))


def short_names(values: Iterable[Any], length: int) -> list[str]:
    """Put each name on one line and cut out its middle, but keep different names distinct."""
    names = [" ".join(str(value).splitlines()) for value in values]
    for limit in range(length, 4 * length, 6):
        short = [
            name if len(name) <= limit else f"{name[: limit // 2]}…{name[1 - limit // 2 :]}"
            for name in names
        ]
        if len(set(short)) == len(set(names)):
            break
    return short


def axis_title(name: str) -> str:
    """Wrapped to the width of a panel."""
    return textwrap.fill(short_names([name], 84)[0], 28)
