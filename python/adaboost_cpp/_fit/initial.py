"""Gradient boosting that starts from the predictions of another estimator: ``init``."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from adaboost_cpp import _core
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._fit import native
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._model import Model
from adaboost_cpp._support.links import link_factor
from adaboost_cpp._support.types import Array, Floats, TableLike


class ModelWithInit(Ensemble):
    """Trees whose raw scores are added to those of a fitted estimator."""

    def __init__(self, trees: Model, init: Any) -> None:
        super().__init__(trees._core.history, trees._schema, trees._classes)
        self.trees, self.init = trees, init

    def __getstate__(self) -> dict[str, Any]:
        return {"trees": self.trees, "init": self.init}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(ModelWithInit(**state)))

    @property
    def feature_importances(self) -> Floats:
        return self.trees.feature_importances

    def truncate(self, n_estimators: int) -> ModelWithInit:
        return ModelWithInit(self.trees.truncate(n_estimators), self.init)

    def _with_classes(self, classes: Array, weightless: list[int]) -> ModelWithInit:
        return ModelWithInit(self.trees._with_classes(classes, weightless), self.init)

    def _largest_lead(self) -> float:
        raise TypeError("Margins are shares of the largest lead, and that of init has no bound.")

    def _compute(self, X: TableLike, output: int, n_jobs: int | None) -> Array:
        scores = self.trees.raw_score(X, n_jobs=n_jobs)
        return self._output(output, scores, self._offsets(X, len(scores)))

    def _stages(self, X: TableLike, output: int, n_jobs: int | None) -> Iterator[Array]:
        offsets = None
        for scores in self.trees.staged_raw_score(X, n_jobs=n_jobs):
            offsets = self._offsets(X, len(scores)) if offsets is None else offsets
            yield self._output(output, scores, offsets)

    def _output(self, output: int, scores: Floats, offsets: Floats) -> Array:
        sums = scores.reshape(offsets.shape) + offsets
        return _core.output_of_sums(self._history_without_base, 1, output, sums)

    @cached_property
    def _history_without_base(self) -> _core.History:
        arrays = {name: own for name, own in self._rounds.items() if name != "base_score"}
        return _core.History(self.algorithm, self.stop_reason, arrays, self.form, self._loss)

    def _offsets(self, X: TableLike, rows: int) -> Floats:
        """`init` knows only the classes that had weight."""
        if not rows:
            return np.zeros((0, self._trees_per_round))
        weighted = () if self._classes is None else np.flatnonzero(self._has_weight)
        scores = initial_scores(self.init, X, rows, len(weighted), self._form["link"])
        if scores.shape[1] == self._trees_per_round:
            return scores
        offsets = np.zeros((rows, self._trees_per_round))
        offsets[:, weighted[-scores.shape[1] :]] = scores
        return offsets


class Trainer(native.Trainer):
    """As in scikit-learn, a warm start keeps the first fit's ``init``."""

    def fit(
        self,
        supervision: Supervision,
        options: _core.Options,
        earlier: Ensemble | None,
        on_round: Callable[[], object] | None,
    ) -> Ensemble:
        classes = supervision.classes
        if classes is not None and len(classes) < 2:
            trimmed = supervision.all_classes is not None and len(supervision.all_classes) > 1
            raise ValueError(
                "y contains 1 class"
                + " after sample_weight trimmed classes with zero weights" * trimmed
                + ", while a minimum of 2 classes are required."
            )
        init = self._given["init"] if earlier is None else None
        if isinstance(earlier, ModelWithInit):
            init, earlier = earlier.init, earlier.trees
        elif not isinstance(init, str | None):
            init = self._fit_init(init, supervision)
        if init is not None:
            supervision = self._with_scores(init, supervision, options.gradient_loss)
        trees = super().fit(supervision, options, earlier, on_round)
        assert isinstance(trees, Model)
        return trees if isinstance(init, str | None) else ModelWithInit(trees, init)

    def _fit_init(self, init: Any, supervision: Supervision) -> Any:
        X, y, weights = _indexable(self._X), supervision.training.y, supervision.training.weights
        init = clone(init, safe=False)
        if weights is not None:
            # A penalty, such as a logistic regression's, is relative to the weights' unit.
            weights = weights * supervision.weight_unit(self._given.get("class_weight"))
        if weights is not None and not weights.all():
            rows = np.flatnonzero(weights)
            X, y, weights = _safe_indexing(X, rows), y[rows], weights[rows]
            # Such weights only mark the rows that are held out.
            weights = None if (weights == 1).all() else weights
        try:
            init.fit(X, y, **({} if weights is None else {"sample_weight": weights}))
        except (TypeError, ValueError) as error:
            if weights is None or "sample_weight" not in str(error):
                raise
            raise ValueError(
                f"The initial estimator {type(init).__name__} does not support sample weights."
            ) from error
        return init

    def _with_scores(self, init: Any, supervision: Supervision, loss: str) -> Supervision:
        classes = 0 if supervision.classes is None else len(supervision.classes)
        link, validation = _core.link_of_loss(loss), supervision.validation
        scores = initial_scores(init, self._X, self.rows, classes, link)
        if validation is not None:
            held = (
                initial_scores(init, self._X_val, self.rows_val, classes, link)
                if supervision.held_out is None
                else scores[supervision.held_out]
            )
            validation = replace(validation, initial_scores=held)
        training = replace(supervision.training, initial_scores=scores)
        return replace(supervision, training=training, validation=validation)


def initial_scores(init: Any, X: TableLike, rows: int, classes: int, link: str) -> Floats:
    """The link of `init`'s predictions, with a column for each of a round's trees."""
    if isinstance(init, str):
        return np.zeros((rows, classes if classes > 2 else 1))
    method = "predict_proba" if classes else "predict"
    values = np.asarray(getattr(init, method)(_indexable(X)), dtype=np.float64)
    if values.size != rows * (classes or 1):
        raise ValueError(
            f"init.{method} should give {classes or 1} value(s) for each of {rows} rows, but its "
            f"result has the shape {values.shape}."
        )
    values = values.reshape(rows, -1)
    usable = np.isfinite(values) & (values > 0 if link == "log" else True)
    if not usable.all():
        row, column = np.argwhere(~usable)[0]
        raise ValueError(
            f"init.{method} gives {values[row, column]} for row {row}, but this loss needs a "
            f"finite number{' above 0' * (link == 'log')}."
        )
    if not classes:
        return np.log(values) if link == "log" else values
    eps = np.finfo(np.float64).eps
    values = np.clip(values, eps, 1 - eps)
    logs = np.log(values)
    if classes > 2:
        return np.asarray(logs - logs.mean(axis=1, keepdims=True))
    return np.asarray((logs - np.log1p(-values))[:, 1:] / link_factor(link))


def _indexable(X: TableLike) -> TableLike:
    return X.tocsr() if hasattr(X, "tocsr") else X
