"""Which rows train and which validate, with what targets and weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit.holdout import stratified_sample
from adaboost_cpp._input import targets
from adaboost_cpp._support.types import Array, Floats, Matrix, TableLike

# y_val as given, its weights, and the number of rows in X_val.
Validation = tuple[Any, Floats | None, int]

NO_CLASS_WEIGHT = "class_weight leaves every row with a weight of zero."
NO_VALIDATION_ROW = (
    "y_val has no row that counts: each has a sample_weight_val of zero, "
    "or is of a class without training weight."
)


@dataclass(frozen=True)
class Rows:
    y: Array
    """Positions in the classes, or a regression's targets."""
    weights: Floats | None
    initial_scores: Floats | None = None

    def count(self) -> int:
        """The number of rows that have weight."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    def data(self, x: Matrix | int) -> _core.Data:
        y = {"targets" if self.y.dtype.kind == "f" else "labels": self.y}
        return _core.Data(x, **y, weights=self.weights, initial_scores=self.initial_scores)


@dataclass(frozen=True)
class Supervision:
    """All that a fit needs besides the features: targets, weights and the validation split."""

    training: Rows
    classes: Array | None = None
    """Only those that have training weight."""
    validation: Rows | None = None
    held_out: Array | None = None
    """If the validation rows are some of X: which. Their training weight is zero."""
    all_classes: Array | None = None
    """Those in y, with or without weight."""
    sample_weight: Floats | None = None
    """As the user gave it."""

    @property
    def has_own_validation(self) -> bool:
        return self.validation is not None and self.held_out is None

    def weight_unit(self, class_weight: Any) -> float:
        """The user's weight that a training weight of 1 stands for. class_weight rescales them."""
        given, weights = self.sample_weight, self.training.weights
        if class_weight is None or weights is None:
            return 1.0
        largest = 1.0 if given is None else float(given.max())
        if isinstance(class_weight, Mapping):
            return largest
        # Balancing moves weight between the classes, and leaves the total as it is.
        total = (weights > 0) * (1.0 if given is None else given / largest)
        return largest * float(total.sum() / weights.sum())

    def holding_out(self, rows: Array) -> Supervision:
        y, weights = self.training.y, self.training.weights
        remaining = np.ones(len(y)) if weights is None else weights.copy()
        remaining[rows] = 0
        validation = Rows(y[rows], None if weights is None else weights[rows])
        return replace(self, training=Rows(y, remaining), validation=validation, held_out=rows)


def check_validation_arguments(X_val: TableLike, y_val: Any, sample_weight_val: Any) -> None:
    if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
        raise ValueError("X_val and y_val go together, and sample_weight_val needs them both.")


def supervise_targets(
    given: dict[str, Any],
    y: Any,
    weights: Floats | None,
    rows: int,
    validation: Validation | None,
    seed: int,
    X: TableLike = None,
) -> Supervision:
    whole = Supervision(Rows(targets.read_targets(y, rows, "y"), weights), sample_weight=weights)
    if validation is not None:
        y_val, weights_val, rows_val = validation
        held = Rows(targets.read_targets(y_val, rows_val, "y_val"), weights_val)
        return replace(whole, validation=held)
    if not given.get("early_stopping"):
        return whole
    if whole.training.count() < 2:
        raise ValueError("early_stopping needs more than 1 sample, or X_val and y_val.")
    one_class = np.zeros(rows, np.int32)
    return whole.holding_out(
        stratified_sample(X, one_class, weights, given["validation_fraction"], seed)
    )


def supervise_classes(
    given: dict[str, Any],
    y: Any,
    weights: Floats | None,
    rows: int,
    validation: Validation | None,
    seed: int,
    X: TableLike = None,
) -> Supervision:
    labels = targets.read_labels(y, rows, "y")
    factors = class_factors(given["class_weight"], labels, weights)
    sample_weight, weights = weights, _scaled(weights, factors, labels.codes)
    classes, codes = labels.classes, labels.codes
    if weights is not None:
        present = np.bincount(codes, weights > 0, len(classes)) > 0
        if not present.any():
            raise ValueError(NO_CLASS_WEIGHT)
        if not present.all():
            classes, codes = (
                classes[present],
                np.maximum(np.cumsum(present, dtype=np.int32) - 1, 0)[codes],
            )

    whole = Supervision(
        Rows(codes, weights), classes, all_classes=labels.classes, sample_weight=sample_weight
    )
    if validation is not None:
        held = _validation_rows(validation, labels.classes, classes, factors)
        return replace(whole, validation=held)
    if not given.get("early_stopping"):
        return whole
    return whole.holding_out(
        stratified_sample(X, codes, weights, given["validation_fraction"], seed)
    )


def _validation_rows(
    validation: Validation, in_y: Array, classes: Array, factors: Floats | None
) -> Rows:
    """`classes` are those of `in_y` that have training weight. Rows of the others do not count."""
    y_val, weights_val, rows_val = validation
    held = targets.read_labels(y_val, rows_val, "y_val")
    everywhere = targets.known_positions(in_y, held, "y_val")
    positions = targets.positions_in(classes, held)
    if weights_val is not None or factors is not None or (positions < 0).any():
        weights_val = _scaled(weights_val, factors, everywhere)
        weights_val = np.where(positions < 0, 0.0, 1.0 if weights_val is None else weights_val)
        if not weights_val.any():
            raise ValueError(NO_VALIDATION_ROW)
    return Rows(positions, weights_val)


def _scaled(weights: Floats | None, factors: Floats | None, codes: Array) -> Floats | None:
    if factors is None:
        return weights
    scaled: Floats = factors[codes] * (1.0 if weights is None else weights / weights.max())
    return scaled


def class_factors(
    class_weight: Any, labels: targets.Labels, weights: Floats | None
) -> Floats | None:
    if class_weight is None:
        return None
    if not isinstance(class_weight, Mapping):
        totals = np.bincount(labels.codes, None if weights is None else weights / weights.max())
        smallest = totals[totals > 0].min()
        return np.asarray(smallest / np.maximum(totals, smallest), dtype=np.float64)
    known = set(labels.classes)
    # As in scikit-learn, a fold may lack a class; but then every class that it has must be named.
    if (unknown := class_weight.keys() - known) and known - class_weight.keys():
        raise ValueError(f"class_weight has {unknown.pop()!r}, which is not a label in y.")
    for label, factor in class_weight.items():
        if not isinstance(factor, Real) or not 0 <= float(factor) < np.inf:
            raise ValueError(
                f"class_weight[{label!r}] must be finite and not negative, but it is {factor!r}."
            )
    return np.array([class_weight.get(label, 1) for label in labels.classes], dtype=np.float64)
