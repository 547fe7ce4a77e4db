"""What AdaBoost's classifier and regressor share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, get_tags

from adaboost_cpp import _core
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator import replay
from adaboost_cpp._estimator.boosting import BaseBoosting
from adaboost_cpp._fit import foreign, parameters
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._support.types import Array, Floats, TableLike
from adaboost_cpp._support.warnings import warn_caller


class BaseAdaBoost(BaseBoosting):
    estimator: Any
    learning_rate: float

    @classmethod
    def _restored(cls, saved: dict[str, Any]) -> dict[str, Any]:
        # Release 0.2 saved the default depth as a number, which is an error beside `estimator`.
        if saved.get("estimator") is not None and saved.get("max_depth") == cls._auto_depth:
            return saved | {"max_depth": "auto"}
        return saved

    def _tree(self, given: dict[str, Any]) -> dict[str, Any] | None:
        if given["estimator"] is None:
            return self._own_tree(given)
        regression = isinstance(self, RegressorMixin)
        return parameters.tree_of_estimator(given, self._defaults(), regression=regression)

    def _options(self, given: dict[str, Any], seed: int, supervision: Supervision) -> _core.Options:
        algorithm = "r2" if isinstance(self, RegressorMixin) else given["algorithm"].lower()
        return parameters.core_options(given, algorithm, seed)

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
        """`did_harm` reads the training rows again, so it is called last."""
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

    def row_weights(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
        *,
        after: int | Sequence[int] | None = None,
    ) -> Floats:
        """Return the training rows' boosting weights, by running through the rounds again.

        Parameters
        ----------
        X, y, sample_weight :
            Those of the fit.
        after : int or list of int, default=None
            The number of rounds that have run: 0 gives the first weights, and None the last.

        Returns
        -------
        ndarray of shape (n_samples,), or (len(after), n_samples) for a list
            Each set adds up to 1.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> X, y = [[1, 2.1], [2, 1.1], [1.3, 1], [1, 1], [2, 1]], [1, 1, -1, -1, 1]
        >>> AdaBoostClassifier().fit(X, y).row_weights(X, y, after=1)
        array([0.5  , 0.125, 0.125, 0.125, 0.125])
        """
        return replay.row_weights(self, X, y, sample_weight, after)

    def hardest_rows(
        self, X: TableLike, y: Any, sample_weight: Any = None, *, count: float = 10
    ) -> Array:
        """Return the positions of the rows that boosting struggled with, the hardest first.

        Wrong labels and outliers are usually among them. If no row was harder than another, as
        when the first tree makes no error, there are none.

        Parameters
        ----------
        X, y, sample_weight :
            Those of the fit.
        count : int or float, default=10
            The most rows to return, or a fraction of those that the model was fitted on.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> X, y = [[x] for x in range(10)], [0, 0, 1, 0, 0, 0, 1, 1, 1, 1]
        >>> AdaBoostClassifier().fit(X, y).hardest_rows(X, y, count=1)
        array([2])
        """
        return replay.hardest_rows(self, X, y, sample_weight, count)

    @property
    def estimator_errors_(self) -> Floats:
        return self._fitted._rounds["error"].copy()

    @property
    def estimator_weights_(self) -> Floats:
        model = self._fitted
        return model._rounds["alpha"] * (2.0 if model.algorithm in ("samme", "r2") else 1.0)

    @property
    def estimator_(self) -> Any:
        """The unfitted learner of which each round fits a copy."""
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
