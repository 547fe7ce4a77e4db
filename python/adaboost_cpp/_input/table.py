"""Any X, with its shape checked and its columns at hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.column import (
    Column,
    column_of_array,
    float_type,
    may_lose_digits,
    require_distinct,
)
from adaboost_cpp._types import Array, Matrix, TableLike

Names = tuple[str | int, ...]


@dataclass(frozen=True)
class Table:
    shape: tuple[int, int]
    column: Callable[[int], Column] | None
    """None for sparse data."""
    numbers: Matrix | None
    """Set if all columns are plain numbers that floats hold without loss."""
    names: Names | None = None
    is_frame: bool = False


def read_table(X: TableLike, argument: str, *, check_precision: bool) -> Table:
    if hasattr(X, "tocsr"):
        return _read_sparse(X, argument, check_precision)
    frame = as_frame(X)
    if frame is None:
        return _read_array(X, argument)
    from adaboost_cpp._input import frames

    shape = _checked_shape(frame.shape, argument)
    labels = frame.columns
    block = frames.numeric_block(frame)
    return Table(
        shape,
        cache(
            lambda k: frames.column_of_series(
                f"Column {labels[k]!r} of {argument}", frame.get_column(labels[k])
            )
        ),
        None if block is None else _plain_numbers(block),
        names_of(frame),
        is_frame=True,
    )


def as_frame(X: TableLike) -> Any:
    """A narwhals frame, or None. Arrays and lists never make narwhals load."""
    if isinstance(X, np.ndarray | list | tuple):
        return None
    from adaboost_cpp._input import frames

    return frames.as_frame(X)


def names_of(frame: Any) -> Names | None:
    """None for the default labels 0, 1, 2, ..., which name nothing."""
    names = tuple(
        int(name) if isinstance(name, int | np.integer) else str(name) for name in frame.columns
    )
    return None if names == tuple(range(len(names))) else names


def _checked_shape(shape: tuple[int, ...], argument: str) -> tuple[int, int]:
    if len(shape) != 2:
        advice = " Reshape your data: (-1, 1) for one feature, or (1, -1) for one row."
        raise ValueError(
            f"Expected 2D array for {argument}, got {len(shape)}D array instead, of shape {shape}."
            + (advice if len(shape) < 2 else "")
        )
    rows, features = shape
    if rows > _core.MAX_ROWS or features > _core.MAX_FEATURES:
        raise ValueError(
            f"{argument} has {rows:,} rows and {features:,} features; "
            f"the limits are {_core.MAX_ROWS:,} and {_core.MAX_FEATURES:,}."
        )
    return int(rows), int(features)


def _plain_numbers(array: Array) -> Array | None:
    if array.dtype.kind not in "biuf" or may_lose_digits(np.asarray(array)):
        return None
    floats = array.astype(float_type(array.dtype), copy=False)
    return np.require(np.ma.filled(floats, np.nan), requirements=["ALIGNED", "ENSUREARRAY"])


def _read_array(X: TableLike, argument: str) -> Table:
    try:
        array = X if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
    except ValueError as error:
        raise ValueError(f"{argument} is no table: its rows differ in length. {error}") from error
    # Among text, NumPy would turn numbers and NaN into text too.
    if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)
    return Table(
        _checked_shape(array.shape, argument),
        cache(lambda k: column_of_array(f"Column {k} of {argument}", array[:, k])),
        _plain_numbers(array),
    )


def _read_sparse(X: Any, argument: str, check_precision: bool) -> Table:
    shape = _checked_shape(X.shape, argument)
    if X.dtype.kind not in "biuf":
        raise ValueError(f"Complex data not supported: {argument} is sparse, of type {X.dtype}.")
    if X.format not in ("csr", "csc"):
        X = X.tocsr()
    elif X.dtype == bool:
        # Duplicates of True add up to True, and not to 2.
        X = X.copy()
        X.check_format()
        X.sum_duplicates()
    data = np.require(X.data, float_type(X.dtype), ["C", "ALIGNED"])
    if check_precision:
        require_distinct(X.data, data, argument)
    indices, starts = (
        np.require(
            part, np.int32 if np.can_cast(part.dtype, np.int32) else np.int64, ["C", "ALIGNED"]
        )
        for part in (X.indices, X.indptr)
    )
    return Table(shape, None, (X.format, shape, data, indices, starts))
