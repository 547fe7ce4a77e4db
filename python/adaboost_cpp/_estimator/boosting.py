"""What boosted estimators share, whatever they minimise."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._estimator import replay
from adaboost_cpp._estimator.base import BaseTrees
from adaboost_cpp._estimator.scoring import Accuracy, Classifies, Regresses, RSquared
from adaboost_cpp._fit import parameters, ranges
from adaboost_cpp._input import targets
from adaboost_cpp._support.types import Floats, TableLike


class BaseBoosting(BaseTrees):
    _ranges: ClassVar[ranges.Ranges] = {
        "max_depth": (ranges.one_of("auto"), *ranges.SHARED["max_depth"])
    }
    _progress_words = ("Boosting", "round")
    _auto_depth: ClassVar[int]
    """The depth that ``max_depth="auto"`` stands for."""

    def _own_tree(self, given: dict[str, Any]) -> dict[str, Any]:
        return parameters.own_tree(given, self._auto_depth)

    def _holds_out(self, given: dict[str, Any]) -> bool:
        """Whether a fit without ``X_val`` validates on some rows of X."""
        return bool(given.get("early_stopping"))

    def _is_random(self, given: dict[str, Any], tree: dict[str, Any] | None) -> bool:
        # The regressor's default resamples, but as every default fit, it is the same each time.
        fixed_draws = given.get("sampling") == "auto" and given["random_state"] is None
        return bool(
            tree is None
            or tree["max_features"] is not None
            or (given.get("sampling") and not fixed_draws)
            or given["subsample"] < 1
            or self._holds_out(given)
        )

    @property
    def stop_reason_(self) -> str:
        return self._fitted.stop_reason

    @property
    def history_(self) -> Mapping[str, Floats]:
        return self._fitted.history


class BoostingClassifier(Classifies, BaseBoosting):
    def raw_score(self, X: TableLike) -> Floats:
        """Return the sum of the learners' outputs, each times its weight.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, one score per row; a positive one means ``classes_[1]``.
        """
        return self._model_for(X).raw_score(X, n_jobs=self.n_jobs)

    def decision_function(self, X: TableLike) -> Floats:
        """Return `raw_score` on scikit-learn's scale, as a share of the learners' total weight."""
        return self._model_for(X).decision_function(X, n_jobs=self.n_jobs)

    def predict_proba(self, X: TableLike) -> Floats:
        """Return one probability per row and class. The largest is that of `predict`'s class."""
        return self._model_for(X).predict_proba(X, n_jobs=self.n_jobs)

    def predict_log_proba(self, X: TableLike) -> Floats:
        """Return the logarithm of `predict_proba`, which is finite for each class with weight."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def staged_raw_score(self, X: TableLike) -> Iterator[Floats]:
        """Yield `raw_score` after each round."""
        return self._model_for(X).staged_raw_score(X, n_jobs=self.n_jobs)

    def staged_decision_function(self, X: TableLike) -> Iterator[Floats]:
        """Yield `decision_function` after each round."""
        return self._model_for(X)._stages(X, _core.DECISIONS, self.n_jobs)

    def staged_predict_proba(self, X: TableLike) -> Iterator[Floats]:
        """Yield `predict_proba` after each round."""
        return self._model_for(X)._stages(X, _core.PROBABILITIES, self.n_jobs)

    def staged_score(self, X: TableLike, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """Yield the accuracy after each round."""
        stages = self._model_for(X)._stages(X, _core.CLASS_INDEX, self.n_jobs)
        first = next(stages)
        accuracy = Accuracy(self.classes_, y, sample_weight, len(first))
        yield from map(accuracy.of_positions, itertools.chain([first], stages))

    def margins(self, X: TableLike, y: Any) -> Floats:
        """Return each row's lead of its own class over the best other one.

        It is a share of the largest lead that the learners could give, so it lies in [-1, 1]. A
        negative margin is a wrong prediction.
        """
        model = self._model_for(X)
        scores = model.raw_score(X, n_jobs=self.n_jobs)
        labels = targets.read_labels(y, len(scores), "y")
        own = targets.known_positions(self.classes_, labels, "y")
        margins = replay.raw_margins(scores, own, self.n_classes_)
        return np.clip(margins / model._largest_lead(), -1.0, 1.0)


class BoostingRegressor(Regresses, BaseBoosting):
    def staged_score(self, X: TableLike, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """Yield R² after each round."""
        stages = self.staged_predict(X)
        first = next(stages)
        yield from map(RSquared(y, sample_weight, len(first)).of, itertools.chain([first], stages))
