"""A shortcut for one row, as a server gets it, that makes no array for each column.

It takes plain numbers and text. All else, and every fault, is left to `Schema.encode`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from adaboost_cpp._input import cells
from adaboost_cpp._input.frames import as_own_frame
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.table import names_of
from adaboost_cpp._support.types import Floats, TableLike

_FLOATS = {float, np.float64, np.float32}
_INTEGERS = {int, bool, np.bool_, *(np.dtype(code).type for code in np.typecodes["AllInteger"])}


def encode_single_row(X: TableLike, schema: Schema) -> Floats | None:
    """What `Schema.encode` gives for X, or None if the shortcut does not apply."""
    if not schema.categories or schema.has_times:
        return None
    if (frame := as_own_frame(X)) is None:
        row = _only_row(X)
    else:
        row = frame.only_row() if frame.shape[0] == 1 else None
    if row is None or len(row) != schema.count or (numbers := _encode(row, schema)) is None:
        return None
    schema.check(len(row), None if frame is None else names_of(frame), "X")
    return np.array([numbers], dtype=np.float64)


def _only_row(X: TableLike) -> Sequence[Any] | None:
    if type(X) is np.ndarray:
        return X[0].tolist() if X.dtype.kind in "OU" and X.ndim == 2 and len(X) == 1 else None
    is_row = type(X) in (list, tuple) and len(X) == 1 and type(X[0]) in (list, tuple)
    return X[0] if is_row else None


def _encode(row: Sequence[Any], schema: Schema) -> list[Any] | None:
    numbers, codes = list(row), schema.codes
    for k, cell in enumerate(row):
        kind = type(cell)
        is_number = kind in _FLOATS or (kind in _INTEGERS and abs(int(cell)) < 2**53)
        if is_number and k not in codes:
            continue
        if cell is None or (is_number and cell != cell):
            numbers[k] = np.nan
        elif k in codes and (is_number or kind is str):
            key = cells.key_of(cell)
            if key not in codes[k] and schema.type_clash(k, kind is str, [key]):
                return None
            numbers[k] = codes[k].get(key, np.nan)
        else:
            return None
    return numbers
