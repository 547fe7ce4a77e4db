"""What the boosted classifier and regressor share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.utils import Tags, get_tags

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.base import BaseTrees
from adaboost_cpp._estimator.inspection import Reweights
from adaboost_cpp._fit import foreign
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._support.types import Floats, TableLike
from adaboost_cpp._support.warnings import warn_caller


class BaseAdaBoost(Reweights, BaseTrees):
    estimator: Any
    learning_rate: float

    def _learning_rate_did_harm(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> bool:
        raise NotImplementedError

    def _boost(self, X: TableLike, *targets_and_validation: Any) -> None:
        fit = self._train(X, *targets_and_validation)
        self._warn_of_learning_rate(
            fit.model, lambda: self._learning_rate_did_harm(fit.model, X, fit.supervision)
        )
        self._adopt(fit)

    def _warn_of_learning_rate(self, model: Ensemble, did_harm: Callable[[], bool]) -> None:
        """`did_harm` reads the training rows again, so it is called only if it must be."""
        rate = f"learning_rate={self.learning_rate}"
        if model.stop_reason == "weight_overflow":
            message = (
                f"Sample weights have reached infinite values, in effect, so boosting stopped "
                f"after round {model.n_estimators}. Try a value below {rate}."
            )
        elif self.learning_rate > 1 and (_loss_has_grown(model) or did_harm()):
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
