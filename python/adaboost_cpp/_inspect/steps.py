"""A model of stumps as one step function per feature, and as a table of their steps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from adaboost_cpp import _explain
from adaboost_cpp._inspect.categories import categories_of, level_shares
from adaboost_cpp._inspect.readable import name_of, quote, spell
from adaboost_cpp._model import Model
from adaboost_cpp._scales import Scale
from adaboost_cpp._support.types import Floats


@dataclass(frozen=True)
class StepFunction:
    """`scores` has a row for each mark, then one for all other values, then one for missing."""

    feature: int
    categorical: bool
    marks: Floats
    """The thresholds, ascending, or the codes of the categories."""
    scores: Floats
    shares: Floats
    """Of the training rows, for each row of `scores`. NaN where the model does not know."""


def split_functions(model: Model) -> list[StepFunction]:
    """As the stumps split the features, which for ordered categories is by rank."""
    explainer = model._explainer
    if (largest := int(np.diff(model._trees["tree_start"]).max())) > 3:
        raise ValueError(
            f"Only a model of stumps is one step function per feature, but this one has a tree of "
            f"{largest // 2 + 1} leaves. Fit with max_depth=1, or use explain or to_text."
        )
    return [
        StepFunction(
            feature,
            categorical,
            marks,
            scores.reshape(len(marks) + 2, -1),
            (_category_shares if categorical else _interval_shares)(model, feature, marks),
        )
        for feature, categorical, marks, scores in explainer.step_functions()
    ]


def step_functions(model: Model, scale: Scale) -> list[StepFunction]:
    return [
        _by_level(model, replace(function, scores=_shown(function.scores, scale)))
        for function in split_functions(model)
    ]


def _shown(scores: Floats, scale: Scale) -> Floats:
    return np.exp(scores) if scale.multiplies else scores * scale.factor


def _category_shares(model: Model, feature: int, marks: Floats) -> Floats:
    known = level_shares(model, feature)
    if not known:
        return np.full(len(marks) + 2, np.nan)
    own = [known.get(int(code), math.nan) for code in marks]
    missing = known.get(-1, 0)
    # The core counts categories in fixed point, to about seven digits.
    rest = 1 - np.nansum(own) - missing
    return np.array([*own, rest * (rest > 1e-6), missing])


def _interval_shares(model: Model, feature: int, marks: Floats) -> Floats:
    """A stump's left cover, less any missing values in it, is the share up to its threshold."""
    trees, missing = model._trees, level_shares(model, feature).get(-1)
    if missing is None:
        return np.full(len(marks) + 2, np.nan)
    roots = np.flatnonzero(trees["feature"] == feature)
    up_to = np.zeros(len(marks))
    up_to[np.searchsorted(marks, trees["threshold"][roots])] = (
        trees["cover"][roots + trees["left"][roots]] - missing * trees["missing_left"][roots]
    )
    # The stumps of a warm start may have seen other rows.
    edges = np.minimum(np.maximum.accumulate([0, *up_to, 1]), 1 - missing)
    return np.append(np.diff(edges), [missing])


def _by_level(model: Model, function: StepFunction) -> StepFunction:
    """Gives each of an ordered feature's levels a step. Any other value counts as missing."""
    if model._schema.kinds.get(function.feature) != "ordinal":
        return function
    ranks = np.arange(len(model._schema.categories[function.feature]), dtype=float)
    steps = np.searchsorted(function.marks, ranks)
    # Levels that no stump parts have a share only together.
    shares = np.where(np.bincount(steps)[steps] == 1, function.shares[steps], np.nan)
    missing = function.shares[-1]
    scores = function.scores[[*steps, -1, -1]]
    return StepFunction(
        function.feature, True, ranks, scores, np.append(shares, [0 * missing, missing])
    )


def step_table(model: Model, scale: Scale) -> dict[str, list[Any]]:
    functions = step_functions(model, scale)
    base = _shown(model._explainer.base_values(), scale).tolist()
    rows = [(None, "base", math.nan, math.nan, None, *base, 1.0)]
    for function in functions:
        numbers = np.column_stack([function.scores, function.shares]).tolist()
        for step, own in zip(steps_in_words(model, function), numbers, strict=True):
            if step is not None:
                rows.append((name_of(model, function.feature), *step, *own))
    outputs, title = _explain.output_names(model), "factor" if scale.multiplies else "score"
    scores = [title] if outputs is None else [f"{title}_{name}" for name in outputs]
    return as_columns(["feature", "step", "above", "up_to", "category", *scores, "share"], rows)


def as_columns(names: list[str], rows: list[Any]) -> dict[str, list[Any]]:
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def steps_in_words(
    model: Model, function: StepFunction
) -> Iterator[tuple[str, float, float, str | None] | None]:
    """None stands for a step that no value reaches."""
    feature, nan = function.feature, math.nan
    if function.categorical:
        for category in categories_of(model, feature, function.marks):
            yield f"is {quote(category)}", nan, nan, str(category)
        yield "other", nan, nan, None
    else:
        edges = [-math.inf, *function.marks.tolist(), math.inf]
        texts = [spell(model, feature, edge) for edge in edges]
        for k in range(1, len(edges)):
            bounds = [f"> {texts[k - 1]}"] * (k > 1) + [f"<= {texts[k]}"] * (edges[k] < math.inf)
            step = " and ".join(bounds) or "not missing"
            yield (step, edges[k - 1], edges[k], None) if edges[k - 1] < math.inf else None
    yield "missing", nan, nan, None
