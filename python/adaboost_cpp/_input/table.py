"""Any X, with its shape checked and its columns at hand."""

import itertools
import reprlib
import struct
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.column import Column, as_array, column_of_array
from adaboost_cpp._input.floats import (
    float_type,
    may_lose_digits,
    reaches_rounding,
    require_distinct,
)
from adaboost_cpp._input.frames import Frame, as_frame
from adaboost_cpp._support.types import Array, Matrix, TableLike

Names = tuple[str | int, ...]

# Up to this many rows, a call for each column costs more than one more copy of them all.
_SHORT = 5000


class Block(NamedTuple):
    """Columns of plain numbers, read in one go."""

    positions: list[int]
    floats: Array


_NO_BLOCK = Block([], np.empty((0, 0), np.float32))


@dataclass(frozen=True)
class Table:
    shape: tuple[int, int]
    column: Callable[[int], Column] | None
    """None for sparse data."""
    numbers: Matrix | None
    """Set if all columns are plain numbers that floats hold without loss."""
    names: Names | None = None
    is_frame: bool = False
    block: Block = _NO_BLOCK


def read_table(X: TableLike, argument: str, *, check_precision: bool) -> Table:
    if hasattr(X, "tocsr"):
        return _read_sparse(X, argument, check_precision)
    frame = as_frame(X)
    return (
        _read_array(X, argument) if frame is None else _read_frame(frame, argument, check_precision)
    )


def _read_frame(frame: Frame, argument: str, check_precision: bool) -> Table:
    shape, names = _checked_shape(frame.shape, argument), names_of(frame)
    if (sparse := frame.sparse()) is not None:
        return replace(_read_sparse(sparse, argument, check_precision), names=names, is_frame=True)
    column = cache(lambda k: frame.column(k, f"Column {names[k] if names else k!r} of {argument}"))
    types = frame.numeric_types()
    whole = len(types) == shape[1]
    floats = frame.floats(types) if types and (whole or shape[0] <= _SHORT) else None
    if floats is None:
        return Table(shape, column, None, names, is_frame=True)
    numbers = _plain_numbers(floats) if whole else None
    return Table(shape, column, numbers, names, is_frame=True, block=Block(list(types), floats))


def names_of(frame: Any) -> Names | None:
    """None for the default labels 0, 1, 2, ..., which name nothing."""
    names = tuple(frame.columns)
    if not set(map(type, names)) <= {str, int}:
        names = tuple(
            int(name) if isinstance(name, int | np.integer) else str(name) for name in names
        )
    if len(set(names)) < len(names):
        ((name, count),) = Counter(names).most_common(1)
        raise ValueError(f"The table has the column {name!r} {count} times. Rename or drop them.")
    numbered = not names or (names[0] == 0 and names == tuple(range(len(names))))
    return None if numbered else names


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
    floats = np.asarray(np.ma.filled(floats, np.nan))
    return floats if floats.flags.aligned else floats.copy()


def _read_array(X: TableLike, argument: str) -> Table:
    try:
        array = _rows_of_numbers(X)
        array = as_array(X) if array is None else array
    except ValueError as error:
        raise ValueError(f"{argument} is no table: its rows differ in length. {error}") from error
    _refuse_other_containers(X, array, argument)
    return Table(
        _checked_shape(array.shape, argument),
        cache(lambda k: column_of_array(f"Column {k} of {argument}", array[:, k])),
        _plain_numbers(array),
    )


def _rows_of_numbers(X: TableLike) -> Array | None:
    """Python's own numbers in lists or as objects, read several times as fast as NumPy would."""
    if type(X) is np.ndarray and X.dtype == object and X.ndim == 2 and X.size:
        rows = X.tolist() if set(map(type, X[0])) <= {float, int} else None
    else:
        rows = X if isinstance(X, list) and X and set(map(type, X)) <= {list, tuple} else None
    if rows is None or not set(map(type, rows[0])) <= {float, int}:
        return None
    try:
        packed = b"".join(itertools.starmap(struct.Struct(f"{len(rows[0])}d").pack, rows))
    except struct.error, OverflowError:
        return None
    array = np.frombuffer(packed).reshape(len(rows), len(rows[0]))
    return None if reaches_rounding(array) else array


def _refuse_other_containers(X: TableLike, array: Array, argument: str) -> None:
    """An error for input that reshaping, the usual advice, would not mend."""
    first = array[0] if array.ndim == 1 and len(array) else None
    if isinstance(first, list | tuple | np.ndarray):
        raise ValueError(
            f"{argument} is no table: its rows differ in length, or it is a column of rows. "
            "Stack rows of one length."
        )
    if (not array.ndim and not isinstance(X, Real)) or isinstance(first, Mapping | np.void):
        raise ValueError(
            f"Expected 2D array for {argument}, got {reprlib.repr(X)}. "
            "Pass an array, a list of rows, a sparse matrix or a data frame."
        )


def _intact_copy(X: Any, argument: str) -> Any:
    """A checked copy, since SciPy's routines trust the indices and may sort them in place."""
    try:
        X = X.copy() if X.format in ("csr", "csc") else X.tocsr()
        X.check_format()
    except ValueError as error:
        raise ValueError(f"{argument} is a damaged sparse matrix: {error}.") from error
    return X


def sparse_rows(X: TableLike) -> Any:
    """X as a CSR matrix of its own, or None if it is dense."""
    if not hasattr(X, "tocsr"):
        if read_table(X, "X", check_precision=False).column is not None:
            return None
        X = X.sparse.to_coo()
    return _intact_copy(X, "X").tocsr()


def _read_sparse(X: Any, argument: str, check_precision: bool) -> Table:
    shape = _checked_shape(X.shape, argument)
    if X.dtype.kind not in "biuf":
        raise ValueError(f"Complex data not supported: {argument} is sparse, of type {X.dtype}.")
    if X.format not in ("csr", "csc"):
        X = X.tocsr()
    elif X.dtype == bool:
        # Duplicates of True add up to True, and not to 2.
        X = _intact_copy(X, argument)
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
