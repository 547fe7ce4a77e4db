"""Finds the rows of a table that are copies of each other, as after oversampling or a join."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp._input.table import Table
from adaboost_cpp._support.types import Array

# Equal rows count as copies if chance, with independent columns, explains less than this share of
# the equal pairs.
_BY_CHANCE = 0.05


class RowHashes(NamedTuple):
    """Stands for a table that is spread over several machines."""

    hashes: Array
    chance: float
    """The product of `match_chance` over its columns."""


def first_copies(table: Table | RowHashes, rows: Array) -> Array | None:
    """For each of `rows`, the position among them of its first copy. None if there are no copies.

    Rows that are equal only because the columns have few values are separate observations.
    """
    if isinstance(table, RowHashes):
        hashes = table.hashes[rows]
    elif table.column is None:
        entries = _entries(table.numbers, rows)
        hashes = np.zeros(len(rows), np.uint64)
        np.add.at(hashes, entries[0], entries[2])
    else:
        hashes = np.zeros(len(rows), np.uint64)
        for seen, cells in enumerate(_columns(table, rows), 1):
            hashes = _mix(hashes + cells)
            # Stop early: a few continuous columns usually show that all rows differ.
            if seen in (2, 8, 32) and are_distinct(hashes):
                return None
    if are_distinct(hashes):
        return None
    _, first, group, sizes = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    found = _BY_CHANCE * match_chance(sizes)
    if isinstance(table, RowHashes):
        chance = table.chance
    elif table.column is None:
        chance = _sparse_match_chance(*entries[1:], len(rows))
    else:
        chance = 1.0
        for cells in _columns(table, rows):
            chance *= match_chance(np.unique(cells, return_counts=True)[1])
            if chance < found:
                break
    return first[group] if chance < found else None


def match_chance(counts: Array) -> float:
    """The chance that two random rows have the same value, given each value's count."""
    return float(np.square(counts / counts.sum()).sum())


def _sparse_match_chance(columns: Array, hashes: Array, rows: int) -> float:
    """The product of `match_chance` over the columns."""
    _, first, counts = np.unique(hashes, return_index=True, return_counts=True)
    column, shares = np.unique(columns[first], return_inverse=True)[1], counts / rows
    return float(np.prod(np.bincount(column, shares**2) + (1 - np.bincount(column, shares)) ** 2))


def are_distinct(hashes: Array) -> bool:
    ordered = np.sort(hashes)
    return bool((ordered[1:] != ordered[:-1]).all())


def _columns(table: Table, rows: Array) -> Iterator[Array]:
    assert table.column is not None
    for column in map(table.column, range(table.shape[1])):
        own = column.distinct if column.codes is not None else column
        if own.codes is not None:
            yield bits_of(own.codes[rows])
        else:
            yield bits_of(rows if own.values.dtype == object else own.values[rows])


def _entries(matrix: Any, rows: Array) -> tuple[Array, Array, Array]:
    """Of each entry in `rows` that is not zero: its row among them, its column, and a hash."""
    layout, shape, values, indices, starts = matrix
    count = starts[-1]
    outer = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    row, column = (outer, indices[:count]) if layout == "csr" else (indices[:count], outer)
    position = np.full(shape[0], -1)
    position[rows] = np.arange(len(rows))
    row = position[row]
    kept = (row >= 0) & (values[:count] != 0)
    row, column = row[kept], column[kept]
    return row, column, _mix(_mix(column.astype(np.uint64)) + bits_of(values[:count][kept]))


def bits_of(values: Array) -> Array:
    if values.dtype.kind != "f":
        return values.astype(np.int64).view(np.uint64)
    # Adding zero turns -0.0 into 0.0.
    floats = np.add(values, 0.0, dtype=np.float64)
    floats[np.isnan(floats)] = np.nan
    return np.asarray(floats.view(np.uint64))


def _mix(words: Array) -> Array:
    """Overwrites its argument."""
    for _ in range(2):
        words ^= words >> np.uint64(32)
        words *= np.uint64(0x9E3779B97F4A7C15)
    return words
