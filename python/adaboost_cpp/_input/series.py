"""One column of pandas, Polars or Arrow. None of them is imported unless the caller has."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from adaboost_cpp._input.column import (
    Column,
    column_of_array,
    column_of_objects,
    column_with_gaps,
    object_array,
)

# Up to here, a Python dictionary finds the distinct values sooner than the table's library does.
_FEW_ROWS = 500
_FEW_POLARS_ROWS = 4000
# Every Enum has an order, but a longer one is a list of names, not a scale.
_MOST_ENUM_RANKS = 32


def is_instance(value: Any, library: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def reader_for(series: Any) -> Callable[[str, Any], Column] | None:
    """None if `series` belongs to none of the three libraries."""
    if is_instance(series, "pandas", "Series"):
        return read_pandas
    if is_instance(series, "polars", "Series"):
        return read_polars
    is_arrow = any(is_instance(series, "pyarrow", name) for name in ("Array", "ChunkedArray"))
    return read_arrow if is_arrow else None


def read_pandas(title: str, series: Any) -> Column:
    pandas, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, np.dtype):
        return column_of_array(title, series.values)
    array = series.array
    if isinstance(dtype, pandas.ArrowDtype):
        return read_arrow(title, array.__arrow_array__())
    if isinstance(dtype, pandas.CategoricalDtype):
        codes, used = array.factorize()
        order = read_pandas(title, dtype.categories) if dtype.ordered else None
        return read_pandas(title, dtype.categories.take(used.codes)).as_categories(codes, order)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return Column(title, np.asarray(array.tz_convert(None)), from_zone=True)
    if isinstance(dtype, pandas.PeriodDtype):
        return Column(title, np.asarray(array.to_timestamp()))
    if dtype.kind in "biufmM":
        missing = np.asarray(array.isna())
        present = array[~missing] if missing.any() else array
        return column_with_gaps(
            title, present.to_numpy(getattr(dtype, "numpy_dtype", None)), missing
        )
    if len(array) <= _FEW_ROWS or not isinstance(dtype, pandas.StringDtype):
        return column_of_objects(title, np.asarray(array, dtype=object).tolist())
    if dtype.storage == "pyarrow":
        return read_arrow(title, array.__arrow_array__())
    codes, values = array.factorize()
    return Column(title, np.asarray(values, dtype=object), codes)


def read_polars(title: str, series: Any) -> Column:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype.is_nested():
        raise _nested(title, dtype)
    name = type(dtype).__name__
    if dtype.is_float():
        return Column(title, series.to_numpy())
    fits_numpy = dtype.is_integer() and not name.endswith("128")
    if fits_numpy or name in ("Boolean", "Date", "Datetime", "Duration"):
        if series.null_count():
            missing = series.is_null().to_numpy()
            column = column_with_gaps(title, series.drop_nulls().to_numpy(), missing)
        else:
            column = Column(title, series.to_numpy())
        return replace(column, from_zone=True) if getattr(dtype, "time_zone", None) else column
    declared = name in ("Categorical", "Enum")
    if len(series) <= _FEW_POLARS_ROWS or not (declared or name == "String"):
        column = column_of_objects(title, series.to_list())
    else:
        values = series.unique().drop_nulls().cast(polars.String)
        codes = series.cast(polars.String).cast(polars.Enum(values)).to_physical()
        codes = codes.cast(polars.Int32).fill_null(-1).to_numpy()
        column = Column(title, object_array(values.to_list()), codes)
    ordered = name == "Enum" and len(dtype.categories) <= _MOST_ENUM_RANKS
    order = column_of_objects(title, dtype.categories.to_list()) if ordered else None
    return column.as_categories(order=order) if declared else column


def read_arrow(title: str, array: Any) -> Column:
    types, array = sys.modules["pyarrow"].types, _plain_layout(array)
    dtype = array.type
    if types.is_nested(dtype):
        raise _nested(title, dtype)
    if types.is_dictionary(dtype):
        return _read_arrow_dictionary(title, array)
    if types.is_primitive(dtype) and not (types.is_time(dtype) or types.is_null(dtype)):
        if not array.null_count or types.is_floating(dtype):
            column = column_of_array(title, np.asarray(array))
        else:
            missing = np.asarray(array.is_null())
            column = column_with_gaps(title, np.asarray(array.drop_null()), missing)
        return replace(column, from_zone=True) if getattr(dtype, "tz", None) else column
    if len(array) <= _FEW_ROWS or not (types.is_string(dtype) or types.is_large_string(dtype)):
        return column_of_objects(title, array.to_pylist())
    codes, values = _factorize_arrow(array)
    return Column(title, np.asarray(values), codes)


def _plain_layout(array: Any) -> Any:
    """Arrow's `take` and hashing lack kernels for views and for runs."""
    name = str(array.type)
    if name.startswith("run_end_encoded"):
        return _plain_layout(importlib.import_module("pyarrow.compute").run_end_decode(array))
    if name in ("string_view", "binary_view"):
        return array.cast(f"large_{name.removesuffix('_view')}")
    return array


def _read_arrow_dictionary(title: str, array: Any) -> Column:
    """Chunk by chunk: Arrow cannot unify dictionaries that hold nulls or outgrow their codes."""
    codes, entries, count = [], [], 0
    chunks = getattr(array, "chunks", [array])
    for chunk in chunks:
        own, used = _factorize_arrow(chunk.indices)
        codes.append(np.where(own < 0, -1, own + count))
        entries.append(_plain_layout(chunk.dictionary).take(used))
        count += len(used)
    if not entries:
        return column_of_objects(title, []).as_categories()
    values = read_arrow(title, sys.modules["pyarrow"].chunked_array(entries))
    declared = chunks[0].dictionary
    ordered = array.type.ordered and all(chunk.dictionary.equals(declared) for chunk in chunks)
    order = read_arrow(title, declared) if ordered else None
    return values.as_categories(np.concatenate(codes), order)


def _factorize_arrow(array: Any) -> tuple[Any, Any]:
    encoded = array.dictionary_encode()
    if hasattr(encoded, "chunks"):
        encoded = encoded.chunk(0) if encoded.num_chunks == 1 else encoded.combine_chunks()
    codes = encoded.indices
    return np.asarray(codes.fill_null(-1) if codes.null_count else codes), encoded.dictionary


def _nested(title: str, dtype: Any) -> TypeError:
    return TypeError(f"{title} has the nested type {dtype}. Give each part a column of its own.")
