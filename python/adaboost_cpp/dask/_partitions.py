"""X, y and the weights, cut into partitions of the same rows."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from adaboost_cpp._input.column import object_array
from adaboost_cpp._support.types import Array


class Partition(NamedTuple):
    """Its parts are delayed values or futures on the client, and the data itself in a task."""

    number: int
    X: Any
    y: Any
    weights: Any
    validates: bool = False
    held_out: Any = None
    """If some of its rows train and others validate: a mask of the latter."""

    @property
    def blocks(self) -> dict[str, Any]:
        found = {"X": self.X, "y": self.y, "weights": self.weights}
        return {name: block for name, block in found.items() if block is not None}

    @property
    def arguments(self) -> tuple[str, str, str]:
        return _arguments(self.validates and self.held_out is None)


def _arguments(validates: bool) -> tuple[str, str, str]:
    return ("X_val", "y_val", "sample_weight_val") if validates else ("X", "y", "sample_weight")


def is_lazy(table: Any) -> bool:
    return bool(dask.is_dask_collection(table))


def by_rows(table: Any, argument: str) -> Any:
    """The same array or frame, with whole rows in each partition."""
    if not is_lazy(table) or not hasattr(table, "ndim"):
        raise TypeError(
            f"{argument} must be a Dask array or frame, but it is of type {type(table).__name__}. "
            "Use dask.array.from_array or dask.dataframe.from_pandas; or, for data that fits one "
            "machine, the estimator without Dask in its name."
        )
    features = argument.startswith("X")
    if table.ndim not in ((2,) if features else (1, 2)):
        raise ValueError(
            f"{argument} must have {'two dimensions' if features else 'one dimension'}, "
            f"but it has {table.ndim}."
        )
    return table.rechunk({1: -1}) if isinstance(table, da.Array) and table.ndim == 2 else table


def aligned(X: Any, y: Any, weights: Any, *, validates: bool = False) -> list[Any]:
    """Leaves out the weights if there are none."""
    table, targets, weighting = _arguments(validates)
    X = by_rows(X, table)
    others = {targets: y} if weights is None else {targets: y, weighting: weights}
    return [X, *(_cut_like(X, table, by_rows(own, name), name) for name, own in others.items())]


def _cut_like(X: Any, table: str, other: Any, argument: str) -> Any:
    if all(isinstance(each, da.Array) and not math.isnan(each.shape[0]) for each in (X, other)):
        if len(X) != len(other):
            raise ValueError(
                f"{table} and {argument} have inconsistent numbers of samples: "
                f"{len(X)} and {len(other)}."
            )
        return other.rechunk({0: X.chunks[0]})
    if X.npartitions != other.npartitions:
        raise ValueError(
            f"{table} has {X.npartitions} partitions, but {argument} has {other.npartitions}. "
            "Take both from one frame, without turning them into arrays, or partition them alike."
        )
    return other


def delayed_partitions(collections: list[Any], *, validates: bool = False) -> list[Partition]:
    """The graph is not optimised, so tasks that X and y share run once and their rows match."""
    blocks = [each.to_delayed(optimize_graph=False) for each in collections]
    X, y, *weights = [list(each.flat) if hasattr(each, "flat") else each for each in blocks]
    return [
        Partition(k, X[k], y[k], weights[0][k] if weights else None, validates)
        for k in range(len(X))
    ]


def check_rows(part: Partition) -> None:
    table, *arguments = part.arguments
    for argument, other in zip(arguments, (part.y, part.weights), strict=True):
        if other is None:
            continue
        if other.shape[0] != part.X.shape[0]:
            raise ValueError(
                f"{table} has {part.X.shape[0]} rows, but {argument} has {other.shape[0]}. "
                "Partition them alike."
            )
        # Computed separately, X and y could come out of a shuffle or a merge in different orders.
        indexed = hasattr(part.X, "iloc") and hasattr(other, "iloc")
        if indexed and len(other) and not part.X.index.equals(other.index):
            raise ValueError(
                f"{table} and {argument} differ in their index, so their rows may not match. "
                "Persist one frame that has both, and take them from that."
            )


def check_columns(found: Sequence[Any], expected: Sequence[Any]) -> None:
    """Dask does not always check that all partitions have the same columns."""
    if len(found) != len(expected):
        raise ValueError(f"X has {len(found)} columns here, but {len(expected)} elsewhere.")
    for k, (own, other) in enumerate(zip(found, expected, strict=True)):
        if own != other:
            raise ValueError(
                f"Column {k} of X is {own!r} here, but {other!r} elsewhere. "
                "Give all partitions the same columns in the same order."
            )


def joined(arrays: Sequence[Array]) -> Array:
    """As np.concatenate, but no integer is rounded and no number becomes text."""
    arrays = [array for array in arrays if len(array)] or arrays[:1]
    if len({array.dtype.kind for array in arrays}) > 1:
        # As objects, NumPy would turn fine times into integers.
        arrays = [
            object_array(list(array)) if array.dtype.kind in "mM" else array.astype(object)
            for array in arrays
        ]
    return np.concatenate(arrays)


@contextmanager
def naming(partition: int) -> Iterator[None]:
    """Row numbers in a message count from the start of the partition."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"In partition {partition}: {error}") from error
