"""Holds out the rows that one machine would, for early stopping without ``X_val``.

One worker draws them, from the class and the hash of every row.
"""

import math
import operator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit.copies import RowHashes, are_distinct, bits_of, match_chance
from adaboost_cpp._input.table import read_table
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._plan import EncodedPartition, Plan
from adaboost_cpp.dask._summary import read_weights


class _Digest(NamedTuple):
    weighted: Array
    """For each of a partition's rows, whether it has weight. The rest is about those that do."""
    labels: Array
    hashes: Array


ValueCounts = tuple[Array, Array]


def hold_out(cluster: Cluster, parts: list[Partition], plan: Plan) -> tuple[Plan, list[Partition]]:
    """A partition is then listed twice: for its training rows, and for its validation rows."""
    digests, chance = cluster.map(_digest, parts, plan), 1.0
    if not cluster.gather([cluster.submit(_all_differ, digests)])[0]:
        chance = math.prod(cluster.shuffle(parts, _count_values, _chance_of_equal_rows, plan))
    masks = cluster.submit(_draw, digests, chance, plan)
    parts = [
        part._replace(held_out=cluster.submit(operator.getitem, masks, k))
        for k, part in enumerate(parts)
    ]
    rows, weights, held = zip(*cluster.gather(cluster.map(_class_totals, parts, plan)), strict=True)
    plan = replace(
        plan,
        class_rows=tuple(map(int, np.sum(rows, axis=0))),
        class_weights=np.maximum(np.sum(weights, axis=0), 1e-200),
        largest_validation_weight=plan.largest_weight,
    )
    return plan, [
        *(part for part, own in zip(parts, rows, strict=True) if own.any()),
        *(part._replace(validates=True) for part, own in zip(parts, held, strict=True) if own),
    ]


def _has_weight(encoded: EncodedPartition) -> Array:
    return np.ones(len(encoded.y), bool) if encoded.weights is None else encoded.weights > 0


def _cells(part: Partition, plan: Plan, matrix: Array) -> Array:
    """The schema reads a category of one row as missing, but that row is no copy of another."""
    if not plan.schema.categories:
        return matrix
    table, cells = read_table(part.X, "X", check_precision=False), matrix.astype(np.float64)
    assert table.column is not None
    for k in plan.schema.categories:
        present = np.asarray(table.column(k).distinct.codes) >= 0
        rows = np.flatnonzero(np.isnan(cells[:, k]) & present)
        cells[rows, k] = -1.0 - rows - part.number * 2.0**31
    return cells


def _digest(part: Partition, plan: Plan) -> _Digest:
    encoded = plan.encode(part)
    cells, weighted = _cells(part, plan, encoded.matrix), _has_weight(encoded)
    # With one class and one bucket, the hashes are in the order of the rows.
    (hashes,) = _core.hash_into_buckets(
        cells, np.zeros(len(cells), np.int32), encoded.weights, 1, plan.threads()
    )
    return _Digest(weighted, encoded.labels[weighted], hashes[::2].copy())


def _all_differ(digests: list[_Digest]) -> bool:
    return are_distinct(np.concatenate([own.hashes for own in digests]))


def _count_values(parts: list[Partition], count: int, plan: Plan) -> list[list[list[ValueCounts]]]:
    """By the worker that merges them, by column, and by partition."""
    columns: list[list[ValueCounts]] = [[] for _ in range(plan.schema.count)]
    for part in parts:
        encoded = plan.encode(part)
        cells, weighted = _cells(part, plan, encoded.matrix), _has_weight(encoded)
        for k, column in enumerate(columns):
            column.append(np.unique(bits_of(cells[weighted, k]), return_counts=True))
    return [columns[k::count] for k in range(count)]


def _chance_of_equal_rows(buckets: list[list[list[ValueCounts]]], _plan: Plan) -> float:
    chance = 1.0
    for column in zip(*buckets, strict=True):
        values, counts = zip(*(own for worker in column for own in worker), strict=True)
        places = np.unique(np.concatenate(values), return_inverse=True)[1]
        chance *= match_chance(np.bincount(places, np.concatenate(counts)))
    return chance


def _draw(digests: list[_Digest], chance: float, plan: Plan) -> list[Array]:
    weighted, labels, hashes = map(np.concatenate, zip(*digests, strict=True))
    estimator, given, seed = plan.recipe
    unweighted, rows = given | {"class_weight": None}, RowHashes(hashes, chance)
    drawn = estimator._supervise(unweighted, labels, None, len(labels), None, seed, rows).held_out
    held = np.zeros(len(weighted), bool)
    held[np.flatnonzero(weighted)[drawn]] = True
    return np.split(held, np.cumsum([len(own.weighted) for own in digests[:-1]], dtype=np.intp))


def _class_totals(part: Partition, plan: Plan) -> tuple[Array, Floats, bool]:
    """By class, the training rows and their weight; and whether any row is held out."""
    encoded, weights, classes = plan.encode(part), read_weights(part), len(plan.class_rows)
    weighted = _has_weight(encoded)
    labels = encoded.labels[weighted]
    shares = None if weights is None else weights[weighted] / plan.largest_weight
    return (
        np.bincount(labels, None, classes),
        np.bincount(labels, shares, classes).astype(float),
        bool(part.held_out.any()),
    )
