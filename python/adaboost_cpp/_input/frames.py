"""pandas, Polars and Arrow tables, read through narwhals."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from adaboost_cpp._input.column import Column, column_of_objects, column_with_gaps, object_array
from adaboost_cpp._types import Array


def as_frame(table: Any) -> "nw.DataFrame[Any] | None":
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"A lazy {type(table).__name__} cannot be read. Collect it first.")
    return frame if isinstance(frame, nw.DataFrame) else None


def as_series(values: Any) -> "nw.Series[Any] | None":
    series = nw.from_native(values, pass_through=True, series_only=True)
    return series if isinstance(series, nw.Series) else None


def numeric_block(frame: "nw.DataFrame[Any]") -> Array | None:
    """All values at once, often without a copy, if pandas holds them as plain numbers."""
    if not frame.implementation.is_pandas():
        return None
    native = frame.to_native()
    dtypes = set(native.dtypes)
    if not dtypes or not all(
        isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes
    ):
        return None
    common = np.result_type(*dtypes)
    block: Array = native.to_numpy(dtype=common)
    # Mixed with floats, long integers have been rounded already.
    rounds = common.kind == "f" and any(
        dtype.kind in "iu" and dtype.itemsize == 8 for dtype in dtypes
    )
    return (
        None
        if rounds and block.size and np.fmax.reduce(np.abs(block), axis=None) >= 2**53
        else block
    )


def column_of_series(title: str, series: "nw.Series[Any]") -> Column:
    dtype = series.dtype
    declared = dtype in (nw.Categorical, nw.Enum)
    if dtype.is_nested():
        raise TypeError(f"{title} has the nested type {dtype}. Give each part a column of its own.")
    if dtype.is_integer() or dtype.is_float() or dtype in (nw.Boolean, nw.Datetime, nw.Duration):
        if not series.null_count() or dtype.is_float():
            return _plain(title, series.to_numpy(), None)
        return _plain(title, series.drop_nulls().to_numpy(), series.is_null().to_numpy())
    if series.implementation.is_pandas():
        return _factorize(title, series.to_native(), declared)
    if dtype == nw.String or (declared and series.implementation.is_polars()):
        text = series.cast(nw.String)
        values = text.drop_nulls().unique().to_list()
        if values:
            codes = text.replace_strict(values, list(range(len(values))), return_dtype=nw.Int32)
            return Column(title, object_array(values), codes.fill_null(-1).to_numpy(), declared)
    return column_of_objects(title, series.to_list(), declared_categorical=declared)


def _plain(title: str, values: Array, missing: Array | None) -> Column:
    if values.dtype == object:
        known = column_of_objects(title, values.tolist())
        if missing is None or known.codes is None:
            return known
        codes = np.full(len(missing), -1)
        codes[~missing] = known.codes
        return Column(title, known.values, codes)
    return Column(title, values) if missing is None else column_with_gaps(title, values, missing)


def _factorize(title: str, series: Any, declared: bool) -> Column:
    try:
        codes, uniques = series.factorize()
    except TypeError:
        return column_of_objects(title, series.tolist())
    values = np.asarray(uniques)
    return Column(title, values, codes, declared)
