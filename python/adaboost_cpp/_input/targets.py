"""y and the rows' weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import DataConversionWarning

from adaboost_cpp import _core
from adaboost_cpp._input import cells, series
from adaboost_cpp._input.column import Column, as_array, column_of_array
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp._support.warnings import warn_caller


@dataclass(frozen=True)
class Labels:
    classes: Array
    """Sorted, and of the type that the labels came in."""
    codes: Array
    """Each row's position in `classes`."""


def require_rows(rows: int, argument: str) -> int:
    if not rows:
        raise ValueError(f"{argument} has 0 sample(s) while a minimum of 1 is required.")
    return rows


def read_labels(y: Any, rows: int, argument: str) -> Labels:
    column = _read_vector(y, rows, argument)
    values, codes = column.values, column.codes
    _refuse_missing(column, argument)
    if values.dtype == object:
        values = _typed_labels(column, y)
    if values.dtype.kind == "f":
        odd = values[~np.isfinite(values) | (values != np.floor(values))]
        if len(odd):
            raise ValueError(
                f"Unknown label type: continuous. {argument} has {odd[0]}, which is no class. "
                "For such a target, use a regressor, such as AdaBoostRegressor."
            )
    try:
        classes, positions = _unique(values)
    except TypeError as error:
        raise TypeError(f"{argument} mixes labels that cannot be sorted: {error}.") from error
    if len(classes) > _core.MAX_CLASSES:
        raise ValueError(
            f"{argument} has {len(classes):,} classes; the limit is {_core.MAX_CLASSES:,}. "
            "For a numeric target, use a regressor, such as AdaBoostRegressor."
        )
    return Labels(classes, positions if codes is None else positions[codes])


def _typed_labels(column: Column, y: Any) -> Array:
    """Numbers get a numeric type; text keeps that of its array, or has NumPy's for a list."""
    labels = column.values.tolist()
    if column.kind == "number":
        numbers = np.array(labels)
        return numbers if numbers.tolist() == labels else column.values
    if isinstance(y, np.ndarray):
        return column.values.astype(y.dtype)
    is_text = any(isinstance(label, str | bytes) for label in labels)
    return np.array(labels) if is_text and isinstance(y, list | tuple) else column.values


def _unique(values: Array) -> tuple[Array, Array]:
    """As np.unique with the inverse, but without sorting every row where labels are small."""
    if values.dtype.kind in "biuf" and len(values):
        low, high = int(values.min()), int(values.max())
        if -(2**15) < low <= high < 2**15:
            offsets = values.astype(np.int32)
            offsets -= low
            seen = (
                np.ones(high - low + 1, dtype=bool) if high - low < 2 else np.bincount(offsets) > 0
            )
            positions = offsets if seen.all() else (np.cumsum(seen, dtype=np.int32) - 1)[offsets]
            return (np.flatnonzero(seen) + low).astype(values.dtype), positions
    classes, inverse = np.unique(values, return_inverse=True)
    return classes, inverse.astype(np.int32)


def positions_in(classes: Array, labels: Labels) -> Array:
    """Each row's position in other classes, or -1."""
    position = {label: k for k, label in enumerate(classes)}
    found = [position.get(label, -1) for label in labels.classes]
    positions: Array = np.array(found, dtype=np.int32)[labels.codes]
    return positions


def known_positions(classes: Array, labels: Labels, argument: str) -> Array:
    """As `positions_in`, but it raises for a label that `classes` lacks."""
    positions = positions_in(classes, labels)
    if (positions < 0).any():
        label = labels.classes.tolist()[labels.codes[np.argmin(positions)]]
        raise ValueError(
            f"{argument} has the label {label!r}, which is not among the fitted classes."
        )
    return positions


def read_targets(y: Any, rows: int, argument: str) -> Floats:
    column = _read_vector(y, rows, argument)
    _refuse_missing(column, argument)
    return _finite_numbers(column, argument)


def read_weights(weights: Any, rows: int, argument: str) -> Floats | None:
    if weights is None:
        return None
    if np.isscalar(weights):
        weights = np.full(rows, weights)
    # A copy stays as it was checked, even if another thread writes to the weights.
    given = np.asanyarray(weights).copy()
    if given.shape != (rows,):
        raise ValueError(
            f"{argument}.shape == {given.shape}, expected {(rows,)}: one weight per row."
        )
    numbers = _finite_numbers(column_of_array(argument, given), argument)
    if numbers.min() < 0:
        row = int(np.argmin(numbers))
        raise ValueError(
            f"Negative values in data passed to `{argument}`: row {row} has {numbers[row]}. "
            "A weight must be zero or more."
        )
    if not numbers.any():
        raise ValueError(f"{argument} is zero for every row; at least one weight must be non-zero.")
    return numbers


def _finite_numbers(column: Column, argument: str) -> Floats:
    if column.kind == "text" and not all(map(cells.reads_as_number, column.values)):
        raise ValueError(f"{argument} must hold numbers, but {column.show_text()}.")
    if column.kind in ("datetime", "duration"):
        raise TypeError(
            f"{argument} must hold numbers, but it holds times. Convert them to a unit."
        )
    numbers = np.asarray(column.numbers(check_precision=False), dtype=np.float64)
    if not np.isfinite(numbers).all():
        row = int(np.argmin(np.isfinite(numbers)))
        raise ValueError(f"{argument} contains NaN or infinity: row {row} has {numbers[row]}.")
    return numbers


def _refuse_missing(column: Column, argument: str) -> None:
    missing = None if column.codes is None else column.codes < 0
    if column.values.dtype.kind in "fmM":
        missing = np.isnan(column.values)
        missing = missing if column.codes is None else np.append(missing, [True])[column.codes]
    if missing is not None and missing.any():
        raise ValueError(
            f"{argument} contains NaN or another missing value, in row {np.argmax(missing)}. "
            "Drop such rows."
        )


def _read_vector(y: Any, rows: int, argument: str) -> Column:
    if y is None:
        raise ValueError(
            f"The estimator requires {argument} to be passed, but the target {argument} is None."
        )
    if hasattr(y, "tocsr"):
        raise TypeError(f"{argument} is sparse. Pass a dense array with one value per row.")
    read = series.reader_for(y)
    if read is None:
        y = _one_dimensional(as_array(y), argument)
    if len(y) != rows:
        raise ValueError(
            f"X and {argument} have inconsistent numbers of samples: {rows} and {len(y)}."
        )
    return (read or column_of_array)(argument, y)


def _one_dimensional(array: Array, argument: str) -> Array:
    if array.ndim == 2 and array.shape[1] == 1:
        message = (
            f"A column-vector {argument} was passed when a 1d array was expected. Please change "
            f"the shape of {argument} to (n_samples, ), for example using ravel()."
        )
        warn_caller(message, DataConversionWarning)
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{argument} should be a 1d array, but its shape is {array.shape}.")
    return array
