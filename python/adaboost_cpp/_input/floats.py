"""Numbers and times as floats, and a check that this keeps different values apart."""

from typing import Any

import numpy as np

from adaboost_cpp._input import cells
from adaboost_cpp._support.types import Array, Floats


def to_floats(values: Array, title: str) -> Array:
    """The narrowest of float32 and float64 that loses nothing, if either does."""
    if values.dtype.kind in "mM":
        return _microseconds(values)
    if values.dtype != object:
        return values.astype(float_type(values.dtype), copy=False)
    try:
        return np.array([cells.number_of(cell) for cell in values], dtype=np.float64)
    except OverflowError as error:
        raise ValueError(f"{title} has a number too large for float64.") from error


def float_type(dtype: np.dtype[Any]) -> type[np.float32] | type[np.float64]:
    return np.float32 if np.can_cast(dtype, np.float32) else np.float64


def _microseconds(times: Array) -> Floats:
    if times.dtype.kind == "M" and np.datetime_data(times.dtype)[0] in ("Y", "M"):
        times = times.astype("M8[D]")
    if _coarse(times):
        # Scaled as floats, because far dates overflow as whole microseconds.
        step = np.ones(1, dtype=times.dtype.str.replace("M8", "m8")).astype("m8[us]")
        numbers = times.astype(np.int64) * float(step.astype(np.int64)[0])
    else:
        whole = times.astype(f"{times.dtype.kind}8[us]")
        numbers = whole.astype(np.int64) + (times - whole) / np.timedelta64(1, "us")
    return np.asarray(np.where(np.isnat(times), np.nan, numbers), dtype=np.float64)


def reaches_rounding(floats: Array) -> bool:
    """Whether some floats are so large that they may be rounded integers."""
    if not floats.size:
        return False
    low, high = (float(extreme.reduce(floats, axis=None)) for extreme in (np.fmin, np.fmax))
    return low <= -(2**53) or high >= 2**53


def may_lose_digits(values: Array) -> bool:
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:
        return values.size > 0 and max(int(values.max()), -int(values.min())) > 2**53
    return values.dtype.kind in "OmM" or values.dtype.itemsize > 8


def may_merge(values: Array) -> bool:
    """Whether two different values could become one float."""
    return may_lose_digits(values) and not (values.dtype.kind in "mM" and _coarse(values))


def require_distinct(values: Array, floats: Array, title: str) -> None:
    """Raise if two different values have become one float."""
    if not may_merge(values):
        return
    order = np.argsort(floats)
    merged = np.flatnonzero(floats[order[1:]] == floats[order[:-1]])
    if values.dtype == object:
        merged = merged[np.abs(floats[order[merged]]) >= 2**53]
    lost = merged[values[order[merged]] != values[order[merged + 1]]]
    if len(lost):
        first, second = values[order[lost[0]]], values[order[lost[0] + 1]]
        raise ValueError(
            f"{title} has values that float64 cannot tell apart, such as {first} and {second}. "
            "Subtract an offset or round them, or name the column in categorical_features."
        )


def _coarse(times: Array) -> bool:
    """Whether the times' unit is a whole number of microseconds."""
    return np.datetime_data(times.dtype)[0] not in ("ns", "ps", "fs", "as")
