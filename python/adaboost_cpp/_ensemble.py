"""What follows from an ensemble's raw scores, whichever learners gave them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._support.types import Array, Floats, TableLike

# The arrays of a history that do not have one entry per round.
CLASS_ARRAYS = ("classes", "weightless", "base_score")


class Ensemble(ABC):
    """Immutable. Any number of threads may use one at the same time."""

    def __init__(self, history: _core.History, schema: Schema, classes: Array | None) -> None:
        self._schema = schema
        self._classes = classes
        self._algorithm = history.algorithm
        self._form, self._loss = history.form, history.loss
        self._stop_reason = history.stop_reason
        self._rounds = history.arrays()

    @property
    def algorithm(self) -> str:
        """The name of what trained the model. No prediction depends on it."""
        return self._algorithm

    @property
    def form(self) -> dict[str, str]:
        """The "task", "leaf", "aggregation", "link" and "decision_scale", as in the model file."""
        return dict(self._form)

    @property
    def _has_votes(self) -> bool:
        """Whether a leaf's value is the position of a class."""
        return self._form["leaf"] in ("vote", "shares")

    @property
    def _trees_per_round(self) -> int:
        classes = len(self._rounds["classes"])
        return classes if self._form["leaf"] == "scalar" and classes > 2 else 1

    @property
    def classes(self) -> Array | None:
        """The sorted labels; None for regression."""
        return None if self._classes is None else self._classes.copy()

    @property
    def n_features(self) -> int:
        """The number of columns that X must have."""
        return self._schema.count

    @property
    def feature_names(self) -> tuple[str | int, ...] | None:
        """The names of the columns in the fit; None if they had none."""
        return self._schema.names

    @property
    def n_estimators(self) -> int:
        """The number of rounds."""
        return len(self._rounds["alpha"])

    @property
    def stop_reason(self) -> str:
        """Why training ended, such as "n_estimators" or "early_stopping"."""
        return self._stop_reason

    @property
    def history(self) -> Mapping[str, Floats]:
        """Arrays with one entry per round."""
        return {
            name: array.copy()
            for name, array in self._rounds.items()
            if len(array) and name not in CLASS_ARRAYS
        }

    @property
    @abstractmethod
    def feature_importances(self) -> Floats: ...

    @abstractmethod
    def truncate(self, n_estimators: int) -> Self:
        """The ensemble of the first rounds."""

    @abstractmethod
    def _with_classes(self, classes: Array, weightless: list[int]) -> Self:
        """The same ensemble, with its weighted classes at the positions that are not listed."""

    @property
    def _has_weight(self) -> Array:
        """Whether each class had training weight."""
        flags = np.ones(self._count_classes(), dtype=bool)
        flags[self._rounds["weightless"]] = False
        return flags

    def _with_all_classes(self, in_y: Array | None) -> Self:
        """Add the classes of y that training did not see, because they have no weight."""
        if in_y is None or self._classes is None or len(in_y) == len(self._classes):
            return self
        weighted = set(self._classes)
        return self._with_classes(in_y, [k for k, own in enumerate(in_y) if own not in weighted])

    def _without_weightless_classes(self) -> Self:
        """The ensemble as training saw it."""
        if self._classes is None or self._has_weight.all():
            return self
        return self._with_classes(self._classes[self._has_weight], [])

    @abstractmethod
    def _compute(self, X: TableLike, output: int, n_jobs: int | None) -> Array:
        """One of the core's outputs."""

    @abstractmethod
    def _stages(self, X: TableLike, output: int, n_jobs: int | None) -> Iterator[Array]:
        """The same after each round."""

    def raw_score(self, X: TableLike, *, n_jobs: int | None = None) -> Floats:
        """The base score plus the aggregate of the learners' outputs, before the link.

        With two classes there is one score per row, and a positive one means the second class.
        """
        return self._compute(X, _core.RAW_SCORE, n_jobs)

    def staged_raw_score(self, X: TableLike, *, n_jobs: int | None = None) -> Iterator[Floats]:
        """`raw_score` after each round."""
        return self._stages(X, _core.RAW_SCORE, n_jobs)

    def predict(self, X: TableLike, *, n_jobs: int | None = None) -> Array:
        """The label, or the target, of each row."""
        if self._classes is None:
            return self._compute(X, _core.TARGETS, n_jobs)
        labels: Array = self._classes[self._compute(X, _core.CLASS_INDEX, n_jobs)]
        return labels

    def staged_predict(self, X: TableLike, *, n_jobs: int | None = None) -> Iterator[Array]:
        """`predict` after each round."""
        if self._classes is None:
            return self._stages(X, _core.TARGETS, n_jobs)
        return self._staged_labels(X, self._classes, n_jobs)

    def _staged_labels(self, X: TableLike, classes: Array, n_jobs: int | None) -> Iterator[Array]:
        return (classes.take(index) for index in self._stages(X, _core.CLASS_INDEX, n_jobs))

    def predict_proba(self, X: TableLike, *, n_jobs: int | None = None) -> Floats:
        """One probability per row and class."""
        self._count_classes()
        return self._compute(X, _core.PROBABILITIES, n_jobs)

    def decision_function(self, X: TableLike, *, n_jobs: int | None = None) -> Floats:
        """The raw scores on scikit-learn's scale."""
        self._count_classes()
        return self._compute(X, _core.DECISIONS, n_jobs)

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
