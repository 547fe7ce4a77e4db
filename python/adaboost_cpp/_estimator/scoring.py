"""What makes an estimator a classifier or a regressor: its classes and its score.

scikit-learn's metrics give the same numbers, but their checks take far longer than a prediction.
"""

import math
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from adaboost_cpp._input import cells, targets
from adaboost_cpp._input.column import as_array
from adaboost_cpp._support.types import Array, Floats, TableLike


class Classifies(ClassifierMixin):  # type: ignore[misc]
    @property
    def classes_(self) -> Array:
        return np.asarray(self._fitted.classes)

    @property
    def n_classes_(self) -> int:
        return int(self._fitted._count_classes())

    def score(self, X: TableLike, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of `predict`. A label that the model lacks counts as an error."""
        predicted = self.predict(X)
        return Accuracy(self.classes_, y, sample_weight, len(predicted)).of_labels(predicted)


class Regresses(RegressorMixin):  # type: ignore[misc]
    def score(self, X: TableLike, y: Any, sample_weight: Any = None) -> float:
        """Return the coefficient of determination, R², of `predict`."""
        predicted = self.predict(X)
        return RSquared(y, sample_weight, len(predicted)).of(predicted)


class Accuracy:
    def __init__(self, classes: Array, y: Any, sample_weight: Any, rows: int) -> None:
        self._classes, self._weights = classes, _read_weights(sample_weight, rows)
        labels = targets.read_labels(_flat(y), rows, "y")
        given, fitted = labels.classes[0], classes[0]
        if _label_type(given) != _label_type(fitted):
            raise ValueError(
                f"y has the label {labels.classes.tolist()[0]!r:.80}, but the labels in fit were "
                f"of another type, such as {classes.tolist()[0]!r:.80}. Convert it."
            )
        self._expected = targets.positions_in(classes, labels)
        self._known = self._expected >= 0

    def of_positions(self, predicted: Array) -> float:
        return self._share(predicted == self._expected)

    def of_labels(self, predicted: Array) -> float:
        return self._share(predicted == self._classes.take(self._expected))

    def _share(self, matches: Array) -> float:
        right = matches & self._known
        if self._weights is None:
            return int(np.count_nonzero(right)) / len(right)
        return float(np.average(right, weights=self._weights))


class RSquared:
    def __init__(self, y: Any, sample_weight: Any, rows: int) -> None:
        self._weights = _read_weights(sample_weight, rows)
        y = read_scored_targets(y, rows)
        # Scaling by a power of two is exact, and keeps the squares in range whatever the unit.
        self._scale = 0.5 ** max(math.frexp(max(y.max(), -y.min()))[1], -1000)
        self._y = y * self._scale
        self._spread = self._sum_of_squares(self._y - np.average(self._y, weights=self._weights))

    def of(self, predicted: Floats) -> float:
        predicted = predicted * self._scale
        if not self._spread:
            from sklearn.metrics import r2_score

            # R² is undefined for a constant y, and scikit-learn has conventions for that.
            return float(r2_score(self._y, predicted, sample_weight=self._weights))
        return 1 - self._sum_of_squares(self._y - predicted) / self._spread

    def _sum_of_squares(self, residuals: Floats) -> float:
        squares = residuals * residuals
        return float((squares if self._weights is None else squares * self._weights).sum())


def read_scored_targets(y: Any, rows: int) -> Floats:
    return targets.read_targets(_flat(y), rows, "y")


def _read_weights(sample_weight: Any, rows: int) -> Floats | None:
    weights = targets.read_weights(sample_weight, targets.require_rows(rows, "X"), "sample_weight")
    return None if weights is None else weights / weights.max()


def _flat(y: Any) -> Any:
    """scikit-learn's metrics take a column without the warning that `fit` gives."""
    y = as_array(y) if isinstance(y, list | tuple) else y
    return as_array(y)[:, 0] if getattr(y, "shape", ())[1:] == (1,) else y


def _label_type(label: Any) -> tuple[str, bool]:
    return cells.kind_of(label), isinstance(label, bytes)
