"""A model of stumps as a short table of whole points."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._inspect import coarsening
from adaboost_cpp._inspect.categories import categories_of
from adaboost_cpp._inspect.readable import name_of, quote
from adaboost_cpp._inspect.steps import StepFunction, as_columns, split_functions, steps_in_words
from adaboost_cpp._model import Model
from adaboost_cpp._scales import log_odds_factor
from adaboost_cpp._support.types import Array, Floats, TableLike

_STEP_WIDTH = 44


class Scorecard:
    """A row's points are the base plus those of one step of each feature.

    `points`, `reasons` and `model` follow the printed table exactly. That table has fewer steps
    than the model that it came from, so check its accuracy on rows of your own.

    Attributes
    ----------
    table : dict of list
        The columns "feature", "step", "points" and "share" (of the training rows), for
        ``DataFrame(table)``. ``print(card)`` shows the same.
    model : Model
        Predicts the points. It saves and exports as any other does.
    good :
        The class that more points make more likely.

    Examples
    --------
    >>> from adaboost_cpp import GradientBoostingClassifier
    >>> X, y = [[20], [25], [30], [35], [50], [55], [60], [65]], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> model = GradientBoostingClassifier(max_depth=1, min_samples_leaf=4).fit(X, y)
    >>> card = model.scorecard(feature_names=["age"])
    >>> card.table["step"], card.table["points"]
    (['base', '<= 42.5', '> 42.5', 'missing'], [487, -32, 32, -32])
    >>> card.reasons([[30]])
    [['age = 30 lowers the points by 32']]
    """

    def __init__(
        self, table: dict[str, list[Any]], model: Model, good: Any, even: float, per_logit: float
    ) -> None:
        self.table, self.model, self.good = table, model, good
        self._even, self._per_logit = even, per_logit

    def points(self, X: TableLike) -> Array:
        """Return each row's total."""
        return self.model.predict(X).astype(np.int64)

    def probability(self, points: Any) -> Floats:
        """Return the probability of the good class that some totals stand for."""
        logits = (np.asarray(points, dtype=float) - self._even) / self._per_logit
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))

    def reasons(self, X: TableLike, count: int = 3) -> list[list[str]]:
        """Return, for each row, the features that cost it the most points against the average."""
        explanation = self.model.explain(X)
        explanation._subject = "the points"
        np.round(explanation._stored, out=explanation._stored)
        return explanation.reasons(count, direction="down")

    def __repr__(self) -> str:
        cells, last = [("feature", "step", "points", "share")], None
        for feature, step, points, share in zip(*self.table.values(), strict=True):
            first, *more = textwrap.wrap(step, _STEP_WIDTH, break_on_hyphens=False)
            # A line break in a name would pass for a line of the table.
            name = "" if feature == last else feature if feature.isprintable() else repr(feature)
            cells.append((name, first, str(points), "" if math.isnan(share) else f"{share:.1%}"))
            cells += [("", f" {line}", "", "") for line in more]
            last = feature
        wide = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join(
            f"{a:{wide[0]}}  {b:{wide[1]}}  {c:>{wide[2]}}  {d:>{wide[3]}}".rstrip()
            for a, b, c, d in cells
        )


class _Stump(NamedTuple):
    feature: int
    threshold: float
    categories: Any
    left: float
    right: float
    share: float
    """Of the rows that go left. Missing values go right."""


def make_scorecard(
    model: Model, max_steps: int, good: Any, points: float, odds: float, points_to_double: float
) -> Scorecard:
    labels = [] if model.classes is None else model.classes.tolist()
    if len(labels) != 2:
        raise ValueError("A scorecard is for two classes. step_table shows any model of stumps.")
    if good is not None and good not in labels:
        raise ValueError(f"good must be one of {labels!r:.200}, but it is {good!r:.80}.")
    if not isinstance(max_steps, Integral) or max_steps < 2:
        raise ValueError(f"max_steps must be an integer of at least 2, but it is {max_steps!r}.")
    for name, value in {
        "points": points,
        "odds": odds,
        "points_to_double": points_to_double,
    }.items():
        if not isinstance(value, Real) or not (-1e9 if name == "points" else 0) < value < 1e9:
            raise ValueError(f"{name} must be a positive number below 1e9, but it is {value!r}.")
    good = labels[1] if good is None else good
    per_logit = points_to_double / math.log(2)
    even = points - per_logit * math.log(odds)
    factor = per_logit * log_odds_factor(model) * (1 if good == labels[1] else -1)

    functions, importances = split_functions(model), model.feature_importances
    base = round(even + factor * model._explainer.base_values()[0])
    rows: list[tuple[str | None, str, int, float]] = [(None, "base", base, 1.0)]
    stumps: list[_Stump] = []
    for function in sorted(functions, key=lambda own: -importances[own.feature]):
        coarsen = _groups if function.categorical else _intervals
        steps, own = coarsen(model, replace(function, scores=function.scores * factor), max_steps)
        if any(score for _, score, _ in steps):
            name = name_of(model, function.feature)
            rows += [(name, step, int(score), float(share)) for step, score, share in steps]
            stumps += own
    table = as_columns(["feature", "step", "points", "share"], rows)
    return Scorecard(table, _model_of(model, base, stumps), good, even, per_logit)


_Steps = tuple[list[tuple[str, float, float]], list[_Stump]]


def _intervals(model: Model, fine: StepFunction, most: int) -> _Steps:
    plain = fine.feature not in model._schema.kinds
    function = coarsening.coarse_intervals(fine, most, shorten=plain)
    points, words = function.scores[:, 0], steps_in_words(model, function)
    steps = [
        (step[0], score, share)
        for step, score, share in zip(words, points, function.shares, strict=True)
        if step is not None
    ]
    # A stump adds, to the values up to its threshold, their lead over those in the next step.
    leads, shares = -np.diff(points), np.cumsum(function.shares)
    stumps = [
        _Stump(fine.feature, threshold, (), leads[k], 0, shares[k])
        for k, threshold in enumerate(function.marks)
    ]
    missing = _Stump(fine.feature, math.inf, (), points[-2], points[-1], shares[-2])
    return steps, [*stumps, missing]


def _groups(model: Model, fine: StepFunction, most: int) -> _Steps:
    *groups, (others, rest, rest_share) = coarsening.coarse_groups(fine, most)

    def listed(codes: Floats) -> Iterator[str]:
        return map(quote, categories_of(model, fine.feature, codes))

    steps = [(", ".join(listed(codes)), score, share) for codes, score, share in groups]
    steps.append((", ".join([*listed(others), "any other, or missing"]), rest, rest_share))
    stumps = [
        _Stump(fine.feature, 0, codes, score - rest, 0, share) for codes, score, share in groups
    ]
    return steps, [*stumps, _Stump(-1, 0, (), rest, rest, 1)]


def _model_of(source: Model, base: int, stumps: list[_Stump]) -> Model:
    """A stump without a feature is a constant."""
    base += int(sum(stump.right for stump in stumps if stump.feature < 0))
    kept = [stump for stump in stumps if stump.feature >= 0] or [_Stump(0, math.inf, (), 0, 0, 1)]
    feature, threshold, categories, left, right, share = zip(*kept, strict=True)
    count, cover = len(kept), np.clip(np.nan_to_num(share, nan=0.5), 0, 1)

    def nodes(*parts: Any) -> Array:
        return np.column_stack([np.broadcast_to(part, count) for part in parts]).ravel()

    trees = {
        "tree_start": 3 * np.arange(count + 1),
        "feature": nodes(feature, -1, -1),
        "threshold": nodes(threshold, 0, 0),
        "left": nodes(1, -1, -1),
        "right": nodes(2, -1, -1),
        "value": nodes(0, left, right),
        "category_start": np.append([0], np.cumsum(nodes(list(map(len, categories)), 0, 0))),
        "categories": np.concatenate(categories),
        "gain": nodes(cover * (1 - cover) * np.subtract(left, right) ** 2, 0, 0),
        "class_start": np.zeros(3 * count + 1),
        **dict.fromkeys(("weight", "cover"), nodes(1, cover, 1 - cover)),
        **dict.fromkeys(("missing_left", "rows"), nodes(0, 0, 0)),
    }
    if not any(stump.feature >= 0 for stump in stumps):
        # A model needs a tree. Feature 0 may hold categories, so only one leaf of the stump stays.
        trees = {name: array[1:2] for name, array in trees.items()}
        trees |= {
            "tree_start": np.arange(2),
            "category_start": np.zeros(2),
            "class_start": np.zeros(2),
        }
    form = source.form | {"task": "regression", "leaf": "scalar", "link": "identity"}
    arrays = {"base_score": np.array([base]), "alpha": np.ones(count)}
    history = _core.History(
        "gradient_boosting", "n_estimators", arrays, form | {"decision_scale": "raw"}
    )
    return Model(_core.Model(source.n_features, history, _core.Trees(trees)), source._schema, None)
