"""One column of a table, whatever library it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from adaboost_cpp._input import cells
from adaboost_cpp._types import Array, Floats

_KINDS = {
    "b": "number",
    "i": "number",
    "u": "number",
    "f": "number",
    "M": "datetime",
    "m": "duration",
}


@dataclass(frozen=True)
class Column:
    """Row i holds ``values[codes[i]]``, where code -1 is missing; without codes, ``values[i]``.

    Values of object dtype are distinct, and none of them is missing.
    """

    title: str
    values: Array
    codes: Array | None = None
    declared_categorical: bool = False

    @cached_property
    def kind(self) -> str:
        """As in `cells.kind_of`, or "empty". A column of several kinds is text."""
        if self.values.dtype.kind == "c":
            raise ValueError(f"Complex data not supported, but {self.title} is complex.")
        if self.values.dtype != object:
            kind = _KINDS[self.values.dtype.kind]
            blank = not len(self.values) or (
                self.values[0] != self.values[0] and np.isnan(self.values).all()
            )
            return "empty" if blank else kind
        kinds = {
            cells.kind_of(cell) for cell in {type(cell): cell for cell in self.values}.values()
        }
        return kinds.pop() if len(kinds) == 1 else "text" if kinds else "empty"

    def numbers(self, *, check_precision: bool) -> Array:
        floats = to_floats(self.values, self.title)
        if check_precision:
            require_distinct(self.values, floats, self.title)
        return self.spread(floats)

    def spread(self, per_value: Array) -> Array:
        """One float per row from one per value, with NaN where the row is missing."""
        return per_value if self.codes is None else np.append(per_value, np.nan)[self.codes]

    @cached_property
    def distinct(self) -> "Column":
        """The same rows, over values that are distinct and not missing."""
        if self.values.dtype == object:
            return self
        values, codes = np.unique(self.values, return_inverse=True)
        present = np.count_nonzero(values == values)
        codes[codes >= present] = -1
        if self.codes is not None:
            codes = np.append(codes, -1)[self.codes]
        return Column(self.title, values[:present], codes)

    @cached_property
    def keys(self) -> list[cells.Key]:
        """One category per value of `distinct`."""
        return [cell if type(cell) is str else cells.key_of(cell) for cell in self.distinct.values]

    def refuse_numerals(self) -> None:
        """Raise for text that is mostly numbers: as categories, they would lose their order."""
        assert self.codes is not None
        present = self.codes[self.codes >= 0]
        sample, counts = np.unique(present[:: len(present) // 997 + 1], return_counts=True)
        numerals = [cells.looks_like_number(cell) for cell in self.values[sample]]
        if 2 * counts[numerals].sum() > counts.sum():
            raise ValueError(
                f"{self.title} is mostly numbers but is stored as text: {self.show_text()}. "
                "Convert it to numbers (check the decimal mark and the marks for missing values), "
                "or name it in categorical_features."
            )

    def show_text(self) -> str:
        """Name a cell that is no number, or else one that is a number written as text."""
        texts = [k for k, cell in enumerate(self.values) if cells.kind_of(cell) != "number"]
        odd = next((k for k in texts if not cells.reads_as_number(self.values[k])), texts[0])
        return f"row {np.argmax(self.codes == odd)} has {self.values[odd]!r:.80}"


def object_array(items: Sequence[Any]) -> Array:
    return np.fromiter(items, dtype=object, count=len(items))


def column_of_objects(
    title: str, items: Sequence[Any], *, declared_categorical: bool = False
) -> Column:
    try:
        code_of = dict.fromkeys(items, -1)
    except TypeError as error:
        raise TypeError(
            f"{title} has a cell that cannot be read ({error}). "
            "Each cell of the argument must be a string, a number or a time."
        ) from error
    values = [cell for cell in code_of if type(cell) is str or not cells.is_missing(cell)]
    code_of.update(zip(values, range(len(values)), strict=True))
    codes = np.fromiter(map(code_of.__getitem__, items), dtype=np.int32, count=len(items))
    return Column(title, object_array(values), codes, declared_categorical)


def column_of_array(title: str, array: Array) -> Column:
    mask: Any = np.ma.getmask(array)
    data = np.asarray(array)
    if data.dtype.kind not in "biufcmM":
        return column_of_objects(title, array.tolist())
    return (
        Column(title, data) if mask is np.ma.nomask else column_with_gaps(title, data[~mask], mask)
    )


def column_with_gaps(title: str, present: Array, missing: Array) -> Column:
    return Column(title, present, np.where(missing, -1, np.cumsum(~missing) - 1))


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
    whole = times.astype(f"{times.dtype.kind}8[us]")
    ticks = whole.astype(np.int64)
    fraction = (times - whole) / np.timedelta64(1, "us")
    return np.asarray(np.where(np.isnat(times), np.nan, ticks + fraction), dtype=np.float64)


def may_lose_digits(values: Array) -> bool:
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8:
        return values.size > 0 and max(int(values.max()), -int(values.min())) > 2**53
    return values.dtype.kind in "OmM" or values.dtype.itemsize > 8


def require_distinct(values: Array, floats: Array, title: str) -> None:
    """Raise if two different values have become one float."""
    if not may_lose_digits(values) or (values.dtype.kind in "mM" and _whole_microseconds(values)):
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


def _whole_microseconds(times: Array) -> bool:
    return np.datetime_data(times.dtype)[0] not in ("ns", "ps", "fs", "as")
