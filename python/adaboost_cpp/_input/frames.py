"""pandas, Polars and Arrow tables.

narwhals recognises a table and converts those of other libraries. The columns are read with their
own library's calls, which costs a tenth as much for a wide table or a single row.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies

from adaboost_cpp._input.column import (
    Column,
    column_of_array,
    column_of_objects,
    column_with_gaps,
    object_array,
)
from adaboost_cpp._input.floats import reaches_rounding

Frame: TypeAlias = "nw.DataFrame[Any]"
Reader: TypeAlias = Callable[[str, Any], Column]

# Up to here, a Python dictionary finds the distinct values sooner than the table's library does.
_FEW_ROWS = 500


def as_frame(table: Any) -> "Frame | None":
    arrow = dependencies.get_pyarrow()
    if arrow is not None and isinstance(table, arrow.RecordBatch):
        table = arrow.Table.from_batches([table])
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"A lazy {type(table).__name__} cannot be read. Collect it first.")
    if not isinstance(frame, nw.DataFrame):
        return None
    library = frame.implementation
    known = library.is_pandas() or library.is_polars() or library.is_pyarrow()
    return frame if known else nw.from_native(frame.to_pandas(), eager_only=True)


def series_of(frame: Frame) -> Sequence[Any]:
    native = frame.to_native()
    if frame.implementation.is_pandas():
        return [series for _, series in native.items()]
    return list(native.get_columns() if frame.implementation.is_polars() else native.columns)


def reader_for(series: Any) -> Reader | None:
    """None if `series` belongs to none of the three libraries."""
    if dependencies.is_pandas_series(series):
        return _read_pandas
    if dependencies.is_polars_series(series):
        return _read_polars
    arrow = dependencies.get_pyarrow()
    is_arrow = arrow is not None and isinstance(series, arrow.Array | arrow.ChunkedArray)
    return _read_arrow if is_arrow else None


def numeric_block(frame: Frame) -> Any:
    """All values as one array or sparse matrix, often without a copy, if they are plain numbers."""
    if frame.implementation.is_pyarrow():
        return None
    native = frame.to_native()
    dtypes = set(native.dtypes)
    if not dtypes:
        return None
    if frame.implementation.is_polars():
        return native.to_numpy() if all(dtype.is_float() for dtype in dtypes) else None
    if not all(dtype.kind in "biuf" for dtype in dtypes):
        return None
    if not all(isinstance(dtype, np.dtype) for dtype in dtypes):
        sparse = len(dtypes) == 1 and getattr(dtypes.pop(), "fill_value", None) in (0,)
        return native.sparse.to_coo() if sparse else None
    block = native.to_numpy(dtype=np.result_type(*dtypes))
    # Mixed with floats, long integers have been rounded already.
    has_long = any(dtype.kind in "iu" and dtype.itemsize == 8 for dtype in dtypes)
    return None if has_long and block.dtype.kind == "f" and reaches_rounding(block) else block


def _read_pandas(title: str, series: Any) -> Column:
    pandas, dtype = dependencies.get_pandas(), series.dtype
    if isinstance(dtype, np.dtype):
        return column_of_array(title, series.values)
    array = series.array
    if isinstance(dtype, pandas.ArrowDtype):
        return _read_arrow(title, array.__arrow_array__())
    if isinstance(dtype, pandas.CategoricalDtype):
        codes, used = array.factorize()
        return _read_pandas(title, dtype.categories.take(used.codes)).as_categories(codes)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return Column(title, np.asarray(array.tz_convert(None)))
    if isinstance(dtype, pandas.PeriodDtype):
        return Column(title, np.asarray(array.to_timestamp()))
    if dtype.kind in "biufmM":
        missing = np.asarray(array.isna())
        present = array[~missing] if missing.any() else array
        return column_with_gaps(
            title, present.to_numpy(getattr(dtype, "numpy_dtype", None)), missing
        )
    if len(array) <= _FEW_ROWS or not isinstance(dtype, pandas.StringDtype):
        return column_of_objects(title, list(array))
    codes, values = array.factorize()
    return Column(title, np.asarray(values, dtype=object), codes)


def _read_polars(title: str, series: Any) -> Column:
    polars, dtype = dependencies.get_polars(), series.dtype
    if dtype.is_nested():
        raise _nested(title, dtype)
    name = type(dtype).__name__
    if dtype.is_float():
        return Column(title, series.to_numpy())
    fits_numpy = dtype.is_integer() and not name.endswith("128")
    if fits_numpy or name in ("Boolean", "Date", "Datetime", "Duration"):
        if not series.null_count():
            return Column(title, series.to_numpy())
        return column_with_gaps(title, series.drop_nulls().to_numpy(), series.is_null().to_numpy())
    declared = name in ("Categorical", "Enum")
    if len(series) <= _FEW_ROWS or not (declared or name == "String"):
        column = column_of_objects(title, series.to_list())
    else:
        values = series.unique().drop_nulls().cast(polars.String)
        codes = series.cast(polars.String).cast(polars.Enum(values)).to_physical()
        codes = codes.cast(polars.Int32).fill_null(-1).to_numpy()
        column = Column(title, object_array(values.to_list()), codes)
    return column.as_categories() if declared else column


def _read_arrow(title: str, array: Any) -> Column:
    arrow, dtype = dependencies.get_pyarrow(), array.type
    types = arrow.types
    if types.is_nested(dtype):
        raise _nested(title, dtype)
    if types.is_dictionary(dtype):
        whole = _one_chunk(array)
        codes, used = _factorize_arrow(whole.indices)
        return _read_arrow(title, whole.dictionary.take(used)).as_categories(codes)
    if types.is_primitive(dtype) and not (types.is_time(dtype) or types.is_null(dtype)):
        if not array.null_count or types.is_floating(dtype):
            return column_of_array(title, np.asarray(array))
        return column_with_gaps(title, np.asarray(array.drop_null()), np.asarray(array.is_null()))
    if len(array) <= _FEW_ROWS or not (types.is_string(dtype) or types.is_large_string(dtype)):
        return column_of_objects(title, array.to_pylist())
    codes, values = _factorize_arrow(array)
    return Column(title, np.asarray(values), codes)


def _factorize_arrow(array: Any) -> tuple[Any, Any]:
    encoded = _one_chunk(array.dictionary_encode())
    return np.asarray(encoded.indices.fill_null(-1)), encoded.dictionary


def _one_chunk(array: Any) -> Any:
    return array.combine_chunks() if hasattr(array, "chunks") else array


def _nested(title: str, dtype: Any) -> TypeError:
    return TypeError(f"{title} has the nested type {dtype}. Give each part a column of its own.")
