"""What follows from an ensemble's raw scores, whichever learners gave them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._types import Array, Floats, TableLike

_Self = TypeVar("_Self", bound="Ensemble")


class Ensemble(ABC):
    """Immutable. Any number of threads may use one at the same time."""

    def __init__(self, history: _core.History, schema: Schema, classes: Array | None) -> None:
        self._schema = schema
        self._classes = classes
        self._algorithm = history.algorithm
        self._stop_reason = history.stop_reason
        self._rounds = history.arrays()

    @property
    def algorithm(self) -> str:
        """The boosting rule; "r2" for regression."""
        return self._algorithm

    @property
    def classes(self) -> Array | None:
        """The sorted labels; None for regression."""
        return None if self._classes is None else self._classes.copy()

    @property
    def n_features(self) -> int:
        return self._schema.count

    @property
    def feature_names(self) -> tuple[str | int, ...] | None:
        return self._schema.names

    @property
    def n_estimators(self) -> int:
        return len(self._rounds["alpha"])

    @property
    def stop_reason(self) -> str:
        return self._stop_reason

    @property
    def history(self) -> Mapping[str, Floats]:
        """Arrays with one entry per round."""
        return {
            name: array.copy()
            for name, array in self._rounds.items()
            if len(array) and name != "classes"
        }

    @property
    @abstractmethod
    def feature_importances(self) -> Floats: ...

    @abstractmethod
    def raw_score(self, X: TableLike, *, n_jobs: int | None = None) -> Floats:
        """The sum of alpha times each learner's output; for regression, the prediction.

        With two classes there is one score per row, and a positive one means the second class.
        """

    @abstractmethod
    def staged_raw_score(self, X: TableLike, *, n_jobs: int | None = None) -> Iterator[Floats]:
        """`raw_score` after each round."""

    @abstractmethod
    def truncate(self: _Self, n_estimators: int) -> _Self:
        """The ensemble of the first rounds."""

    def predict(self, X: TableLike, *, n_jobs: int | None = None) -> Array:
        """The label, or the target, of each row."""
        return self._predictions(self.raw_score(X, n_jobs=n_jobs))

    def predict_proba(self, X: TableLike, *, n_jobs: int | None = None) -> Floats:
        """One probability per row and class."""
        return self._probabilities(self.raw_score(X, n_jobs=n_jobs), self.n_estimators)

    def decision_function(self, X: TableLike, *, n_jobs: int | None = None) -> Floats:
        """The raw scores on scikit-learn's scale."""
        return self._decisions(self.raw_score(X, n_jobs=n_jobs), self.n_estimators)

    def _count_classes(self) -> int:
        if self._classes is None:
            raise TypeError("A regression model has no classes. Use predict.")
        return len(self._classes)

    def _largest_lead(self) -> float:
        """The most that all learners together could put one class ahead of another."""
        return float(self._rounds["alpha"].sum())

    def _check_rounds(self, count: Any) -> int:
        if isinstance(count, bool) or not isinstance(count, int | np.integer):
            raise TypeError(f"n_estimators must be an integer, but it is {count!r}.")
        if not 1 <= count <= self.n_estimators:
            raise ValueError(
                f"n_estimators must be from 1 to {self.n_estimators}, but it is {count}."
            )
        return int(count)

    def _predictions(self, scores: Floats) -> Array:
        if self._classes is None:
            return scores
        if scores.ndim == 2:
            return np.asarray(self._classes.take(scores.argmax(axis=1)))
        return self._classes.take(scores > 0, mode="clip")

    def _probabilities(self, scores: Floats, rounds: int) -> Floats:
        return _core.probabilities(
            scores, self._count_classes(), self._rounds["temperature"][rounds - 1]
        )

    def _decisions(self, scores: Floats, rounds: int) -> Floats:
        classes = self._count_classes()
        if classes == 1:
            return np.zeros((len(scores), 1))
        total = float(self._rounds["alpha"][:rounds].sum())
        if classes == 2 or self._algorithm != "samme":
            factor = 2 if classes == 2 else 2 * (classes - 1) if self._algorithm == "samme.r" else 1
            return scores * (factor / total)
        # Each row's votes add up to the total; dividing by their own sum keeps 1 exactly 1.
        share = scores / scores.sum(axis=1, keepdims=True)
        decisions: Floats = (share * classes - 1) / (classes - 1)
        return decisions
