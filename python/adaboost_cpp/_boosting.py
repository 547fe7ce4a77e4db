"""What the boosted classifier and regressor share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.utils import Tags, get_tags

from adaboost_cpp._base import (
    BaseTrees,
    check_continuation,
    draw_seed,
    progress,
    read_training_table,
    require_rows,
)
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._fit import foreign, native, parameters
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input import targets
from adaboost_cpp._input.table import read_table
from adaboost_cpp._inspection import Reweights
from adaboost_cpp._model import Model
from adaboost_cpp._types import Floats, TableLike
from adaboost_cpp._warnings import warn_caller


class BaseAdaBoost(Reweights, BaseTrees):
    estimator: Any
    learning_rate: float

    def _learning_rate_did_harm(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> bool:
        raise NotImplementedError

    def _fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> None:
        given = self._parameters()
        tree = parameters.tree_parameters(given, self._defaults())
        earlier = getattr(self, "model_", None) if given["warm_start"] else None
        seed = _seed_for(given, tree) if earlier is None else self._seed
        options = parameters.boosting_options(given, seed)
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val go together, and sample_weight_val needs them both.")

        table_val, rows_val = None, 0
        if tree is None:
            X, rows, schema = foreign.as_given(X)
            if X_val is not None:
                X_val, rows_val, schema_val = foreign.as_given(X_val)
                schema.check(schema_val.count, schema_val.names, "X_val")
        else:
            table = read_training_table(X)
            rows = table.shape[0]
            if X_val is not None:
                table_val = read_table(X_val, "X_val", check_precision=False)
                rows_val = table_val.shape[0]
        require_rows(rows, "X")
        if X_val is not None:
            require_rows(rows_val, "X_val")
        weights = targets.read_weights(sample_weight, rows, "sample_weight")
        weights_val = targets.read_weights(sample_weight_val, rows_val, "sample_weight_val")
        supervision = self._supervise(
            given, y, weights, rows, None if X_val is None else (y_val, weights_val, rows_val), seed
        )
        check_continuation(earlier, supervision, built_in=tree is not None)

        model: Ensemble
        with progress(given) as on_round:
            if tree is None:
                assert not isinstance(earlier, Model)
                model = foreign.fit_committee(
                    self.estimator, X, schema, X_val, supervision, options, earlier, on_round
                )
            else:
                assert not isinstance(earlier, foreign.Committee)
                counted = supervision.training.count()
                parameters.set_tree_options(options, tree, counted, table.shape[1])
                model = native.fit_trees(
                    X,
                    table,
                    table_val,
                    supervision,
                    options,
                    given["categorical_features"],
                    earlier,
                    on_round,
                )
        self._warn_of_learning_rate(model, X, supervision)
        self.model_, self._seed = model, seed

    def _warn_of_learning_rate(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> None:
        rate = f"learning_rate={self.learning_rate}"
        if model.stop_reason == "weight_overflow":
            message = (
                f"Sample weights have reached infinite values, in effect, so boosting stopped "
                f"after round {model.n_estimators}. Try a value below {rate}."
            )
        elif self.learning_rate > 1 and (
            _loss_has_grown(model) or self._learning_rate_did_harm(model, X, supervision)
        ):
            message = f"With {rate}, the rounds overshoot and spoil the fit. Try 1 or less."
        else:
            return
        warn_caller(message)

    @property
    def stop_reason_(self) -> str:
        return self._fitted.stop_reason

    @property
    def history_(self) -> Mapping[str, Floats]:
        return self._fitted.history

    @property
    def estimator_errors_(self) -> Floats:
        return self._fitted._rounds["error"].copy()

    @property
    def estimator_weights_(self) -> Floats:
        model = self._fitted
        return model._rounds["alpha"] * (2.0 if model.algorithm in ("samme", "r2") else 1.0)

    @property
    def estimator_(self) -> Any:
        """The learner that each round is like, unfitted."""
        own = super().estimator_
        return own if self.estimator is None else self.estimator

    @property
    def estimators_(self) -> Sequence[Any]:
        model = self._fitted
        return model.learners if isinstance(model, foreign.Committee) else super().estimators_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            own = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = own.sparse, own.allow_nan
        return tags


def _loss_has_grown(model: Ensemble) -> bool:
    """A classifier's training loss is the product of the normalizers, and should shrink."""
    if model.algorithm == "r2" or model.n_estimators == 1:
        return False
    with np.errstate(divide="ignore"):
        growth = np.log(model.history["normalizer"]).sum()
    if model.algorithm == "samme":
        # Among K classes the loss falls by exp(2 alpha (K - 1) / K) for a right vote, and rises by
        # exp(2 alpha / K) for a wrong one; the normalizer takes exp(alpha) for both.
        growth -= (1 - 2 / model._count_classes()) * model.history["alpha"].sum()
    return bool(growth > -1e-9)


def _seed_for(given: dict[str, Any], tree: dict[str, Any] | None) -> int:
    """A fit that involves no chance leaves NumPy's global generator alone."""
    state = given["random_state"]
    by_chance = (
        tree is None
        or tree["max_features"] is not None
        or given["sampling"]
        or given["subsample"] < 1
        or given.get("early_stopping")
    )
    return draw_seed(state) if by_chance or isinstance(state, int | np.integer) else 0
