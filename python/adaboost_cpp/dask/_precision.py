"""The check that float64 keeps a column's values apart, over all partitions.

Each value goes to the worker that its float hashes to, so values that would merge meet there.
"""

from collections import defaultdict

import numpy as np

from adaboost_cpp._input.floats import require_distinct, to_floats
from adaboost_cpp._input.table import read_table
from adaboost_cpp._support.types import Array
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._partitions import Partition, joined

Bucket = dict[str, list[Array]]
"""By the column's title, some values from each partition."""

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def check_precision(cluster: Cluster, parts: list[Partition], columns: list[int]) -> None:
    if columns:
        cluster.shuffle(parts, _scatter, _compare, columns)


def _scatter(parts: list[Partition], count: int, columns: list[int]) -> list[Bucket]:
    buckets: list[Bucket] = [defaultdict(list) for _ in range(count)]
    for part in parts:
        table = read_table(part.X, "X", check_precision=False)
        assert table.column is not None
        for column in map(table.column, columns):
            if column.kind == "empty":
                continue
            values = column.values if column.values.dtype == object else np.unique(column.values)
            # Adding 0.0 gives both zeros the same bits.
            bits = (to_floats(values, column.title).astype(np.float64) + 0.0).view(np.uint64)
            places = (bits * _GOLDEN_RATIO >> np.uint64(40)) % np.uint64(count)
            for k, bucket in enumerate(buckets):
                bucket[column.title].append(values[places == k])
    return buckets


def _compare(buckets: list[Bucket], _columns: list[int]) -> None:
    for title in dict.fromkeys(title for bucket in buckets for title in bucket):
        values = joined([array for bucket in buckets for array in bucket.get(title, ())])
        require_distinct(values, to_floats(values, title), title)
