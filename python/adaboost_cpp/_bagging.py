"""What the two random forests share."""

import math
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from adaboost_cpp import _core
from adaboost_cpp._base import (
    BaseTrees,
    check_continuation,
    draw_seed,
    progress,
    read_training_table,
    require_rows,
)
from adaboost_cpp._fit import native, parameters
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input import targets
from adaboost_cpp._model import Model
from adaboost_cpp._types import Floats, TableLike
from adaboost_cpp._warnings import warn_caller

_Self = TypeVar("_Self", bound="BaseForest")


class BaseForest(BaseTrees):
    _out_of_bag: tuple[Floats, float] | None = None

    def _parameters(self) -> dict[str, Any]:
        given = super()._parameters()
        for name in ("oob_score", "max_samples"):
            if given[name] and not given["bootstrap"]:
                raise ValueError(f"{name}={given[name]!r} needs bootstrap=True.")
        return given

    def _saved_parameters(self) -> dict[str, Any]:
        saved = super()._saved_parameters()
        # A metric is code, which a model file never holds.
        return saved | {"oob_score": bool(saved["oob_score"])}

    def _grow(self, X: TableLike, y: Any, sample_weight: Any) -> None:
        given = self._parameters()
        earlier = (
            self._built_in("warm_start")
            if given["warm_start"] and hasattr(self, "model_")
            else None
        )
        seed = draw_seed(given["random_state"]) if earlier is None else self._seed
        table = read_training_table(X)
        rows, features = table.shape
        require_rows(rows, "X")
        weights = targets.read_weights(sample_weight, rows, "sample_weight")
        supervision = self._supervise(given, y, weights, rows, None, seed)
        check_continuation(earlier, supervision, built_in=True)
        options = _options_for(given, seed, supervision, features)
        with progress(given) as on_tree:
            model = native.fit_trees(
                X,
                table,
                None,
                supervision,
                options,
                given["categorical_features"],
                earlier,
                on_tree,
            )
        out_of_bag = None
        if given["oob_score"]:
            data = supervision.training.data(model._schema.encode(table, "X"))
            predictions = _core.out_of_bag(model._predictor, data, options).reshape(rows, -1)
            out_of_bag = _score_out_of_bag(predictions, supervision, given["oob_score"])
        self.model_, self._seed, self._out_of_bag = model, seed, out_of_bag

    def _out_of_bag_part(self, index: int) -> Any:
        if self._out_of_bag is None:
            raise AttributeError("Out-of-bag results exist after a fit with oob_score=True.")
        return self._out_of_bag[index]

    @property
    def oob_score_(self) -> float:
        return float(self._out_of_bag_part(1))

    def apply(self, X: TableLike) -> Any:
        """Return the leaf that each row reaches in each tree."""
        model = self._model_for(X)
        assert isinstance(model, Model)
        matrix = model._matrix(X)
        trees = range(model.n_estimators)
        leaves = [model._predictor.apply(matrix, tree, self.n_jobs or 0) for tree in trees]
        return np.array(leaves, dtype=np.intp).T

    def truncate(self: _Self, n_estimators: int) -> _Self:
        """Return a new fitted forest of the first trees, without out-of-bag results."""
        shorter = super().truncate(n_estimators)
        shorter._out_of_bag = None
        return shorter


def _options_for(
    given: dict[str, Any], seed: int, supervision: Supervision, features: int
) -> _core.Options:
    rows, regression = supervision.training.count(), supervision.classes is None
    options = parameters.boosting_options(
        given | {"sampling": "bootstrap" if given["bootstrap"] else None}, seed
    )
    options.algorithm = "regression_forest" if regression else "forest"
    tree = given | {"criterion": "gini"} if regression else given
    parameters.set_tree_options(options, tree, rows, features)
    drawn = given["max_samples"] or 1.0
    if isinstance(drawn, Integral) and int(drawn) > rows:
        raise ValueError(f"max_samples must be at most the {rows} rows of X, but it is {drawn}.")
    options.subsample = int(drawn) / rows if isinstance(drawn, Integral) else drawn
    return options


def _score_out_of_bag(
    predictions: Floats, supervision: Supervision, scorer: Any
) -> tuple[Floats, float]:
    rows, classes = supervision.training, supervision.classes
    trained = np.ones(len(rows.y), dtype=bool) if rows.weights is None else rows.weights > 0
    scored = trained & ~np.isnan(predictions[:, 0])
    if missed := int(np.count_nonzero(trained & ~scored)):
        warn_caller(
            f"Some inputs do not have OOB scores: every tree drew {missed} of the rows, so "
            "oob_score_ leaves them out. Raise n_estimators."
        )
    if classes is None:
        predictions = predictions[:, 0]
        expected, predicted, default = rows.y[scored], predictions[scored], r2_score
    else:
        expected, predicted = rows.y[scored], predictions[scored].argmax(axis=1)
        default = accuracy_score
        if callable(scorer):
            expected, predicted = classes[expected], classes[predicted]
    metric = scorer if callable(scorer) else default
    return predictions, float(metric(expected, predicted)) if scored.any() else math.nan
