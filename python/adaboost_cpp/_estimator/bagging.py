"""What the two random forests share."""

import math
from typing import Any, ClassVar, Self

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._estimator.base import BaseTrees, Fit
from adaboost_cpp._fit.out_of_bag import predict_out_of_bag
from adaboost_cpp._fit.parameters import forest_options
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, TableLike
from adaboost_cpp._support.warnings import warn_caller


class BaseForest(BaseTrees):
    _progress_words = ("Growing", "tree")
    _algorithm: ClassVar[str]

    oob_score: Any
    _out_of_bag: tuple[Floats, float] | None = None

    def _parameters(self) -> dict[str, Any]:
        given = super()._parameters()
        for name in ("oob_score", "max_samples"):
            if given[name] and not given["bootstrap"]:
                raise ValueError(f"{name}={given[name]!r} needs bootstrap=True.")
        return given

    def _options(self, given: dict[str, Any], seed: int, supervision: Supervision) -> _core.Options:
        return forest_options(given, self._algorithm, seed, supervision)

    def _is_random(self, given: dict[str, Any], tree: dict[str, Any] | None) -> bool:
        return True

    def _saved_parameters(self) -> dict[str, Any]:
        saved = super()._saved_parameters()
        # A metric is code, which a model file never holds.
        return saved | {"oob_score": bool(saved["oob_score"])}

    def _grow(self, X: TableLike, y: Any, sample_weight: Any) -> None:
        fit = self._train(X, y, sample_weight)
        out_of_bag = _score_out_of_bag(fit, X, self.oob_score) if self.oob_score else None
        self._adopt(fit)
        self._out_of_bag = out_of_bag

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
        return model._leaves(X, self.n_jobs)

    def truncate(self, n_estimators: int) -> Self:
        """Return a new fitted forest of the first trees, without out-of-bag results."""
        shorter = super().truncate(n_estimators)
        shorter._out_of_bag = None
        return shorter


def _score_out_of_bag(fit: Fit, X: TableLike, scorer: Any) -> tuple[Floats, float]:
    from sklearn.metrics import accuracy_score, r2_score

    model, rows, classes = fit.model, fit.supervision.training, fit.supervision.classes
    assert isinstance(model, Model)
    predictions = predict_out_of_bag(*model._as_trained(X), rows, fit.options)
    trained = np.ones(len(rows.y), dtype=bool) if rows.weights is None else rows.weights > 0
    scored = trained & ~np.isnan(predictions[:, 0])
    if missed := int(np.count_nonzero(trained & ~scored)):
        warn_caller(
            f"Some inputs do not have OOB scores: every tree drew {missed} of the rows, so "
            "oob_score_ leaves them out. Raise n_estimators."
        )
    predicted: Array
    if classes is None:
        predictions = predictions[:, 0]
        expected, predicted, default = rows.y[scored], predictions[scored], r2_score
    else:
        expected, predicted = rows.y[scored], predictions[scored].argmax(axis=1)
        default = accuracy_score
        if callable(scorer):
            expected, predicted = classes[expected], classes[predicted]
        predictions = _with_all_classes(predictions, classes, fit.supervision.all_classes)
    metric = scorer if callable(scorer) else default
    return predictions, float(metric(expected, predicted)) if scored.any() else math.nan


def _with_all_classes(probabilities: Floats, weighted: Array, in_y: Array | None) -> Floats:
    if in_y is None or len(in_y) == len(weighted):
        return probabilities
    # Rows without a result stay NaN throughout.
    wide = np.repeat(0 * probabilities[:, :1], len(in_y), axis=1)
    wide[:, np.searchsorted(in_y, weighted)] = probabilities
    return wide
