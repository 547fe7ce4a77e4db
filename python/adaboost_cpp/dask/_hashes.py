"""What the rows' hashes tell: how many rows are distinct, and whether any has changed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._support.types import Array
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._plan import Plan


class _Bucket(NamedTuple):
    hashes: Array
    checksum: int


def hash_table(cluster: Cluster, parts: list[Partition], plan: Plan) -> Plan:
    # Only AdaBoost's smoothing and temperatures go by the distinct rows.
    distinct = plan.options().algorithm != "gradient_boosting"
    plain, labelled, checksums = zip(
        *cluster.shuffle(parts, _hash_rows, _count_hashes, (plan, distinct)), strict=True
    )
    return replace(plan, distinct_rows=(sum(plain), sum(labelled)), checksum=sum(checksums) % 2**64)


def _hash_rows(parts: list[Partition], count: int, task: tuple[Plan, bool]) -> list[_Bucket]:
    """Equal rows meet in one bucket, so the buckets' counts of distinct rows add up."""
    plan, distinct = task
    scattered, checksum = [[np.empty(0, dtype=np.uint64)] * count], 0
    for part in parts:
        matrix, y, weights = encoded = plan.encode(part)
        if weights is not None and not weights.any():
            continue
        buckets = _core.hash_into_buckets(matrix, encoded.labels, weights, count, plan.threads())
        if distinct and not part.validates:
            scattered.append(buckets)
        # The checksum hashes each target and weight with the row's first feature. It then
        # notices swapped targets, but does not depend on the order of the rows.
        known = np.array([matrix[:, 0], y, *([] if weights is None else [weights])]).T
        for hashes in buckets + _core.hash_into_buckets(
            known, encoded.labels, weights, 1, plan.threads()
        ):
            checksum += int(hashes.sum())
    return [
        _Bucket(np.concatenate(arrays), 0 if k else checksum)
        for k, arrays in enumerate(zip(*scattered, strict=True))
    ]


def _count_hashes(buckets: list[_Bucket], task: tuple[Plan, bool]) -> tuple[int, int, int]:
    arrays, checksums = zip(*buckets, strict=True)
    hashes = np.concatenate(arrays)
    plain, labelled = (_core.count_distinct(hashes[k::2], task[0].threads()) for k in (0, 1))
    return plain, labelled, sum(checksums)
