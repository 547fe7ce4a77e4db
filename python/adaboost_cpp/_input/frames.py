"""pandas, Polars and Arrow tables, read with their own library's calls.

That costs a tenth of what narwhals does for a wide table or a single row. It converts the tables of
all other libraries.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from adaboost_cpp._input import series
from adaboost_cpp._input.column import Column
from adaboost_cpp._input.floats import float_type, reaches_rounding
from adaboost_cpp._support.types import Array, TableLike

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_NUMBERS = {name: np.dtype(name) for name in ("bool", "float32", "float64", *_INTEGERS)}
_ALIASES = {"boolean": "bool", "float": "float32", "double": "float64"}
_NUMBERS |= {alias: _NUMBERS[name] for alias, name in _ALIASES.items()}


class Frame(ABC):
    columns: Sequence[Any]
    """The columns' labels."""

    def __init__(self, native: Any) -> None:
        self._native = native
        self.shape: tuple[int, int] = native.shape

    @abstractmethod
    def column(self, k: int, title: str) -> Column: ...

    @abstractmethod
    def only_row(self) -> Sequence[Any] | None:
        """The cells of a table of one row; None if its columns' types need more care."""

    @abstractmethod
    def numeric_types(self) -> dict[int, np.dtype[Any]]:
        """The dtypes of the numeric and boolean columns, nullable ones too, by position."""

    @abstractmethod
    def _floats(self, positions: list[int], dtype: type) -> Array: ...

    def floats(self, types: dict[int, np.dtype[Any]]) -> Array | None:
        """The given columns as one array, often without a copy; None if that may round integers."""
        distinct = set(types.values())
        block = self._floats(list(types), float_type(np.result_type(*distinct)))
        has_long = any(dtype.kind in "iu" and dtype.itemsize == 8 for dtype in distinct)
        return None if has_long and reaches_rounding(block) else block

    def sparse(self) -> Any:
        """The whole table as a SciPy matrix, if it is stored as one."""
        return None


class _Pandas(Frame):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.columns = native.columns.tolist()

    @cached_property
    def _dtypes(self) -> list[Any]:
        return list(self._native.dtypes.tolist())

    def only_row(self) -> Sequence[Any] | None:
        try:
            # Unlike to_numpy, this does not convert all the levels of a categorical column.
            row = self._native.iloc[0]
        except TypeError, ValueError:
            # The columns' common type may not hold a missing category.
            return None
        return row.tolist() if row.dtype.kind == "O" else None

    def column(self, k: int, title: str) -> Column:
        label = self.columns[k]
        # By name is quicker, but other labels may have a special meaning to pandas.
        own = self._native[label] if type(label) is str else self._native.iloc[:, k]
        return series.read_pandas(title, own)

    def numeric_types(self) -> dict[int, np.dtype[Any]]:
        return {
            k: plain
            for k, dtype in enumerate(self._dtypes)
            if dtype.kind in "biuf"
            and isinstance(plain := getattr(dtype, "numpy_dtype", dtype), np.dtype)
            and plain.itemsize <= 8
        }

    def _floats(self, positions: list[int], dtype: type) -> Array:
        whole = len(positions) == self.shape[1]
        chosen = self._native if whole else self._native.take(positions, axis=1)
        if all(isinstance(self._dtypes[k], np.dtype) for k in positions):
            return np.asarray(chosen.to_numpy(dtype))
        return np.asarray(chosen.to_numpy(dtype, na_value=np.nan))

    def sparse(self) -> Any:
        first: Any = next(iter(self._dtypes), None)
        fills_with_zero = getattr(first, "fill_value", None) in (0,) and first.kind in "biuf"
        alike = fills_with_zero and len(set(self._dtypes)) == 1
        return self._native.sparse.to_coo() if alike else None


class _Polars(Frame):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.columns = native.columns

    @cached_property
    def _dtypes(self) -> list[Any]:
        return list(map(type, self._native.dtypes))

    def only_row(self) -> Sequence[Any] | None:
        odd = any(dtype.is_nested() or dtype.is_temporal() for dtype in set(self._dtypes))
        return None if odd else self._native.row(0)

    def column(self, k: int, title: str) -> Column:
        return series.read_polars(title, self._native.to_series(k))

    def numeric_types(self) -> dict[int, np.dtype[Any]]:
        return _numeric_types([dtype.__name__.lower() for dtype in self._dtypes])

    def _floats(self, positions: list[int], dtype: type) -> Array:
        whole = len(positions) == self.shape[1]
        chosen = self._native if whole else self._native[:, positions]
        name = np.dtype(dtype).name.capitalize()
        # Polars converts all columns to the widest among them, which must be the float type.
        if all(self._dtypes[k].__name__ != name for k in positions):
            chosen = chosen.cast(getattr(sys.modules["polars"], name))
        return np.asarray(chosen.to_numpy(), dtype=dtype)


class _Arrow(Frame):
    def __init__(self, native: Any) -> None:
        super().__init__(native)
        self.columns = native.schema.names

    def only_row(self) -> Sequence[Any] | None:
        types = sys.modules["pyarrow"].types
        by_id = {dtype.id: dtype for dtype in self._native.schema.types}
        if any(types.is_nested(dtype) or types.is_temporal(dtype) for dtype in by_id.values()):
            return None
        return [column[0].as_py() for column in self._native.columns]

    def column(self, k: int, title: str) -> Column:
        return series.read_arrow(title, self._native.column(k))

    def numeric_types(self) -> dict[int, np.dtype[Any]]:
        return _numeric_types(list(map(str, self._native.schema.types)))

    def _floats(self, positions: list[int], dtype: type) -> Array:
        block: Array = np.empty((self.shape[0], len(positions)), dtype, order="F")
        for place, k in enumerate(positions):
            block[:, place] = self._native.column(k).to_numpy(zero_copy_only=False)
        return block


def _numeric_types(names: list[str]) -> dict[int, np.dtype[Any]]:
    return {k: _NUMBERS[name] for k, name in enumerate(names) if name in _NUMBERS}


def as_own_frame(X: TableLike) -> Frame | None:
    """None unless X is of one of the three libraries."""
    if series.is_instance(X, "pandas", "DataFrame"):
        return _Pandas(X)
    if series.is_instance(X, "polars", "DataFrame"):
        return _Polars(X)
    if any(series.is_instance(X, "pyarrow", name) for name in ("Table", "RecordBatch")):
        return _Arrow(X)
    return None


def as_frame(X: TableLike) -> Frame | None:
    if isinstance(X, np.ndarray | list | tuple):
        return None
    if (frame := as_own_frame(X)) is not None:
        return frame
    import narwhals.stable.v2 as nw

    other = nw.from_native(X, pass_through=True)
    if isinstance(other, nw.LazyFrame):
        raise TypeError(f"A lazy {type(X).__name__} cannot be read. Collect it first.")
    return _Pandas(other.to_pandas()) if isinstance(other, nw.DataFrame) else None
