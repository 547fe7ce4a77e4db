"""A summary of one partition, small enough to send to the client."""

from dataclasses import dataclass

import numpy as np

from adaboost_cpp._input import targets
from adaboost_cpp._input.floats import may_merge
from adaboost_cpp._input.table import Names, read_table
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp.dask._partitions import Partition, check_rows, naming


@dataclass(frozen=True)
class PartitionSummary:
    features: int
    names: Names | None
    is_frame: bool
    kinds: dict[int, str]
    """By column, with "text" for declared categories. Empty if all are plain numbers."""
    long_columns: set[int]
    """Those whose values may have more digits than float64 has."""
    classes: Array
    rows: Array
    """By class: those of positive weight."""
    largest_weight: float
    weights: Floats
    """By class: their total, in units of the largest."""


def read_weights(part: Partition) -> Floats | None:
    """Unlike the whole table, a partition may have no weight at all."""
    if part.weights is None:
        return None
    rows, given = part.X.shape[0], np.asanyarray(part.weights)
    if given.shape == (rows,) and (np.ma.filled(given == 0, False)).all():
        return np.zeros(rows)
    return targets.read_weights(given, rows, part.arguments[2])


def summarize(part: Partition, classifies: bool) -> PartitionSummary | None:
    """None for a partition without rows. A regression counts as one class."""
    X, y, _ = part.arguments
    with naming(part.number):
        check_rows(part)
        if not part.X.shape[0]:
            return None
        if hasattr(part.X, "tocsr") or hasattr(part.X, "todense"):
            raise TypeError(f"{X} is sparse. Make its blocks dense, or fit on one machine.")
        table = read_table(part.X, X, check_precision=not part.validates)
        if table.column is None:
            raise TypeError(f"{X} has sparse columns. Make them dense, or fit on one machine.")
        count = table.shape[1]
        columns = list(map(table.column, range(count if table.numbers is None else 0)))
        kinds = {
            k: "text" if each.declared_categorical else each.kind for k, each in enumerate(columns)
        }
        labels = (
            targets.read_labels(part.y, table.shape[0], y)
            if classifies
            else targets.Labels(np.zeros(1, int), np.zeros(table.shape[0], np.int32))
        )
        weights = read_weights(part)

    classes = len(labels.classes)
    rows = np.bincount(
        labels.codes if weights is None else labels.codes[weights > 0], None, classes
    )
    largest = 1.0 if weights is None else float(weights.max())
    totals = (
        rows if weights is None else np.bincount(labels.codes, weights / (largest or 1), classes)
    )
    return PartitionSummary(
        count,
        table.names,
        table.is_frame,
        kinds,
        {k for k, column in enumerate(columns) if may_merge(column.values)},
        labels.classes,
        rows,
        largest,
        totals.astype(float),
    )
