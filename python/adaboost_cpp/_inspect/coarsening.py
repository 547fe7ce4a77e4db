"""Step functions with few steps, as close as they can be to the model's own."""

import math
from dataclasses import replace

import numpy as np

from adaboost_cpp._inspect.steps import StepFunction
from adaboost_cpp._support.types import Array, Floats


def best_runs(values: Floats, weights: Floats, most: int) -> Array:
    """The starts of at most `most` runs whose means have the least weighted squared error.

    This is Fisher's (1958) dynamic programme. Values in order give means in order.
    """
    count = len(values)
    mass, total = (np.append([0], np.cumsum(own)) for own in (weights, weights * values))
    # The error is least where the sum of total**2 / mass over the runs is greatest.
    gains = np.full((min(most, count) + 1, count + 1), -np.inf)
    gains[0, 0], previous = 0, np.zeros(gains.shape, np.intp)
    for end in range(1, count + 1):
        options = gains[:-1, :end] + (total[end] - total[:end]) ** 2 / (mass[end] - mass[:end])
        gains[1:, end], previous[1:, end] = options.max(axis=1), options.argmax(axis=1)
    starts = [count]
    for runs in range(len(gains) - 1, 0, -1):
        starts.append(int(previous[runs, starts[-1]]))
    return np.array(starts[:0:-1])


def _merge(values: Floats, shares: Floats, most: int) -> tuple[Array, Floats]:
    """The starts of runs and their whole points, which differ between neighbours."""
    # A step without known rows still belongs with the nearest points.
    weights = np.nan_to_num(shares) + 1e-9
    starts = best_runs(values, weights, most)
    points = np.round(np.add.reduceat(weights * values, starts) / np.add.reduceat(weights, starts))
    differs = np.append([True], np.diff(points) != 0)
    return starts[differs], points[differs]


def coarse_intervals(function: StepFunction, most: int, *, shorten: bool) -> StepFunction:
    """At most `most` intervals of whole points, besides the step of missing values."""
    finite = int(np.searchsorted(function.marks, np.inf))
    scores, shares = function.scores[: finite + 1, 0], function.shares[: finite + 1]
    starts, points = _merge(scores, shares, most)
    marks = function.marks[starts[1:] - 1]
    return replace(
        function,
        marks=_shortened(marks) if shorten and np.isfinite(marks).all() else marks,
        scores=np.append(points, np.round(function.scores[-1]))[:, None],
        shares=np.append(np.add.reduceat(shares, starts), function.shares[-1]),
    )


def _shortened(marks: Floats) -> Floats:
    """Drops decimals that move a threshold by under 0.1% of its size and of the gap below it."""
    short = marks.copy()
    room = np.minimum(np.abs(marks), np.diff(marks, prepend=-np.inf)) / 1000
    for k in np.flatnonzero(np.abs(marks) < 1e15):
        floors = (math.floor(marks[k] * 10**digits) / 10**digits for digits in range(16))
        short[k] = next((own for own in floors if 0 <= marks[k] - own <= room[k]), marks[k])
    return short


def coarse_groups(function: StepFunction, most: int) -> list[tuple[Floats, float, float]]:
    """At most `most` groups of categories, each with its whole points and its share.

    The last one also takes missing values, and all categories that are rare or unseen.
    """
    known = ~np.isnan(function.shares[:-2]) | np.isnan(function.shares[-1])
    codes = np.append(function.marks[known], [-1])
    scores = function.scores[:-1, 0][np.append(known, [True])]
    shares = np.append(function.shares[:-2][known], function.shares[-2:].sum())
    order = np.argsort(scores, kind="stable")
    starts, points = _merge(scores[order], shares[order], most)
    groups = [
        (np.sort(codes[own]), float(score), float(shares[own].sum()))
        for own, score in zip(np.split(order, starts[1:]), points, strict=True)
    ]
    rest = next(group for group in groups if group[0][0] < 0)
    return [*(group for group in groups if group is not rest), (rest[0][1:], *rest[1:])]
