"""What the plots share: where to draw, colours, and text that stays text."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from adaboost_cpp._types import Floats

# Names and labels are the user's: a dollar sign in one starts no formula.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def axes_or_new(ax: Axes | None) -> Axes:
    return pyplot.subplots(figsize=(6, 4), layout="constrained")[1] if ax is None else ax


def panels(
    figure: Figure | None, count: int, size: tuple[float, float], **sharing: bool
) -> tuple[Figure, list[Axes]]:
    """`count` Axes, at most four in a row."""
    rows = math.ceil(count / 4)
    columns = math.ceil(count / rows)
    if figure is None:
        figure = pyplot.figure(
            figsize=(max(size[0] * columns, 4.5), size[1] * rows + 0.5), layout="constrained"
        )
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)  # type: ignore[call-overload]
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def class_colours(count: int) -> Floats:
    if count <= 10:
        return np.asarray(colormaps["tab10"](np.arange(count)))
    return np.asarray(colormaps["turbo"](np.linspace(0, 1, count)))


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    # The labels are set afterwards, because a legend drops one that starts with an underscore.
    place: Any = "outside lower center" if figure.get_layout_engine() else "lower center"
    legend = figure.legend(
        handles, ["-"] * len(labels), loc=place, ncols=min(len(labels), 6), frameon=False
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **PLAIN)


def shorten(text: str, length: int = 40) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
