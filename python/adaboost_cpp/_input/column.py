"""One column of a table, whatever library it came from."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from adaboost_cpp._input import cells
from adaboost_cpp._input.floats import reaches_rounding, require_distinct, to_floats
from adaboost_cpp._support.types import Array

_KINDS = {
    "b": "number",
    "i": "number",
    "u": "number",
    "f": "number",
    "M": "datetime",
    "m": "duration",
}
_PLAIN_TYPES = {float, int, type(None), np.float64}


@dataclass(frozen=True)
class Column:
    """Row i holds ``values[codes[i]]``, where code -1 is missing; without codes, ``values[i]``.

    Values of object dtype are distinct, and none of them is missing.
    """

    title: str
    values: Array
    codes: Array | None = None
    declared_categorical: bool = False
    from_zone: bool = False
    """Whether NumPy's times, which cannot have a zone, were converted to UTC from one."""
    order: Column | None = None
    """For ordered categories: a row for each that the type declares, the lowest first."""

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
        values = self.values.tolist()
        examples = dict(zip(map(type, values), values, strict=True)).values()
        kinds = set(map(cells.kind_of, examples))
        return kinds.pop() if len(kinds) == 1 else "text" if kinds else "empty"

    @property
    def zoned(self) -> set[bool]:
        """For each time, whether it has a zone. Empty unless this is a column of times."""
        if self.kind not in cells.TIMES:
            return set()
        if self.values.dtype != object:
            return {self.from_zone}
        return {getattr(cell, "tzinfo", None) is not None for cell in self.values}

    def numbers(self, *, check_precision: bool) -> Array:
        floats = to_floats(self.values, self.title)
        if check_precision:
            require_distinct(self.values, floats, self.title)
        return self.spread(floats)

    def spread(self, per_value: Array) -> Array:
        """One float per row from one per value, with NaN where the row is missing."""
        return per_value if self.codes is None else np.append(per_value, [np.nan]).take(self.codes)

    def as_categories(self, rows: Array | None = None, order: Column | None = None) -> Column:
        """The column as a categorical one. `rows` selects rows, where -1 is missing."""
        if rows is None:
            return replace(self, declared_categorical=True, order=order)
        codes = rows if self.codes is None else np.append(self.codes, [-1])[rows]
        return replace(self, codes=codes, declared_categorical=True, order=order)

    @cached_property
    def distinct(self) -> Column:
        """The same column, dictionary-encoded: its values are distinct and not missing."""
        if self.values.dtype == object:
            return self
        values, codes = np.unique(self.values, return_inverse=True)
        present = np.count_nonzero(values == values)
        codes[codes >= present] = -1
        if self.codes is not None:
            codes = np.append(codes, [-1])[self.codes]
        return Column(self.title, values[:present], codes)

    @cached_property
    def keys(self) -> list[cells.Key]:
        """One category per value of `distinct`."""
        return [cell if type(cell) is str else cells.key_of(cell) for cell in self.distinct.values]

    @property
    def ranked_keys(self) -> tuple[cells.Key, ...]:
        """The categories of `order`; none without one."""
        if self.order is None:
            return ()
        keys, codes = self.order.keys, np.asarray(self.order.distinct.codes)
        return tuple(dict.fromkeys(keys[code] for code in codes[codes >= 0].tolist()))

    @cached_property
    def counts(self) -> Array:
        """The number of rows for each value of `distinct`."""
        assert self.distinct.codes is not None
        return np.bincount(self.distinct.codes + 1, minlength=len(self.distinct.values) + 1)[1:]

    def show_text(self) -> str:
        """Name a cell that is no number, or else one that is a number written as text."""
        texts = [k for k, cell in enumerate(self.values) if cells.kind_of(cell) != "number"]
        odd = next((k for k in texts if not cells.reads_as_number(self.values[k])), texts[0])
        return self.show(odd)

    def show(self, k: int) -> str:
        """Name the first row that has ``values[k]``."""
        return f"row {np.argmax(self.codes == k)} has {self.values[k]!r:.80}"


def object_array(items: Sequence[Any]) -> Array:
    return np.fromiter(items, dtype=object, count=len(items))


def as_array(table: Any) -> Array:
    """As np.asarray, but it keeps a mask, and turns no number into text or into a rounded one."""
    if isinstance(table, np.ma.MaskedArray):
        return table
    if not isinstance(table, list | tuple):
        return np.asarray(table)
    # NumPy's string dtype would also pad each cell to the longest one.
    if not any(isinstance(cell, str) for cell in np.asarray(table[:1], dtype=object).flat):
        array = np.asarray(table)
        if array.dtype.kind in "biucO" or (array.dtype.kind == "f" and not reaches_rounding(array)):
            return array
        if array.dtype.kind in "mM" and isinstance(table[0], np.ndarray | np.generic):
            return array
    return np.asarray(table, dtype=object)


def column_of_objects(title: str, items: Sequence[Any]) -> Column:
    numbers = None if not items or type(items[0]) is str else _plain_numbers(items)
    if numbers is not None:
        return Column(title, numbers)
    code_of: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(code_of.__getitem__, items), dtype=np.int32, count=len(items))
    except TypeError as error:
        raise TypeError(
            f"{title} has a cell that cannot be read ({error}). "
            "Each cell of the argument must be a string, a number or a time."
        ) from error
    values = object_array(list(code_of))
    present = [type(cell) is str or not cells.is_missing(cell) for cell in code_of]
    if all(present):
        return Column(title, values, codes)
    return Column(title, values[present], np.where(present, np.cumsum(present) - 1, -1)[codes])


def _plain_numbers(items: Sequence[Any]) -> Array | None:
    types = set(map(type, items))
    if not types <= _PLAIN_TYPES:
        return None
    try:
        numbers = np.array(items, dtype=np.int64 if types == {int} else np.float64)
    except OverflowError:
        return None
    rounded = int in types and len(types) > 1 and reaches_rounding(numbers)
    return None if rounded or np.isnan(numbers).all() else numbers


def column_of_array(title: str, array: Array) -> Column:
    mask: Any = np.ma.getmask(array)
    data = np.asarray(array)
    if mask is not np.ma.nomask:
        return column_with_gaps(title, data[~mask], mask)
    if data.dtype.kind in "biufcmM":
        return Column(title, data)
    few = (
        _column_of_few_texts(title, data) if data.dtype.kind in "US" and len(data) > 2000 else None
    )
    return few or column_of_objects(title, data.tolist())


def _column_of_few_texts(title: str, texts: Array) -> Column | None:
    """A shortcut that makes no Python string per row. It needs every value to be in a sample."""
    values = np.unique(texts[:: len(texts) // 500])
    if len(values) > 32:
        return None
    codes = np.searchsorted(values[:-1], texts)
    return Column(title, values.astype(object), codes) if (values[codes] == texts).all() else None


def column_with_gaps(title: str, present: Array, missing: Array) -> Column:
    column = column_of_array(title, present)
    if len(present) == len(missing):
        return column
    codes = np.full(len(missing), -1, dtype=np.int32)
    codes[~missing] = np.arange(len(present)) if column.codes is None else column.codes
    return Column(title, column.values, codes)
