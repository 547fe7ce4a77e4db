"""What all workers must agree on before the first round: classes, weights, schema and sizes."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import distributed
import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._fit import parameters
from adaboost_cpp._fit.rows import supervise_classes
from adaboost_cpp._input import targets
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.table import read_table
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._dictionaries import find_schema
from adaboost_cpp.dask._partitions import Partition, check_columns, joined, naming
from adaboost_cpp.dask._precision import check_precision
from adaboost_cpp.dask._summary import PartitionSummary, read_weights, summarize


class EncodedPartition(NamedTuple):
    """A partition as the core reads it."""

    matrix: Array
    labels: Array
    weights: Floats | None


@dataclass(frozen=True)
class Plan:
    given: dict[str, Any]
    schema: Schema
    classes: Array
    """Only those that have weight."""
    class_rows: tuple[int, ...]
    class_factors: Floats | None
    largest_weight: float
    all_classes: Array
    """Those in y, with or without weight."""
    distinct_rows: tuple[int, int] = (0, 0)
    """The number of distinct rows, ignoring their labels and including them."""
    checksum: int = 0

    @property
    def fingerprint(self) -> tuple[Any, ...]:
        return (
            self.schema,
            self.classes.tolist(),
            self.class_rows,
            self.largest_weight,
            self.checksum,
        )

    def threads(self) -> int:
        """For the worker whose task calls this."""
        return int(self.given["n_jobs"] or distributed.get_worker().state.nthreads)

    def options(self) -> _core.Options:
        options = parameters.core_options(self.given, self.given["algorithm"].lower(), seed=0)
        tree = parameters.own_tree(self.given, AdaBoostClassifier._auto_depth)
        parameters.set_tree_options(options, tree, sum(self.class_rows), self.schema.count)
        options.categorical_features = self.schema.categorical
        return options

    def encode(self, part: Partition) -> EncodedPartition:
        with naming(part.number):
            table = read_table(part.X, "X", check_precision=True)
            matrix = self.schema.encode(table, "X", fitting=True)
            assert isinstance(matrix, np.ndarray)
            labels = targets.positions_in(
                self.classes, targets.read_labels(part.y, len(matrix), "y")
            )
            weights = read_weights(part)
        if self.class_factors is not None:
            # A class that is left out has the position -1.
            factors = np.append(self.class_factors, 0)[labels]
            weights = factors if weights is None else factors * (weights / self.largest_weight)
        return EncodedPartition(matrix, labels, weights)


def make_plan(cluster: Cluster, given: dict[str, Any]) -> tuple[Plan, list[Partition]]:
    """Also returns the partitions that have a row of positive weight."""
    found = cluster.gather(cluster.map(summarize, cluster.partitions))
    parts = [part for part, own in zip(cluster.partitions, found, strict=True) if own]
    summaries: list[PartitionSummary] = [own for own in found if own]
    _check_columns(parts, summaries)
    schema = find_schema(cluster, parts, summaries, given["categorical_features"])
    plan = Plan(given, schema, *_weigh_classes(summaries, given))
    if sum(plan.class_rows) > _core.MAX_ROWS:
        raise ValueError(f"X has {sum(plan.class_rows):,} rows; the limit is {_core.MAX_ROWS:,}.")
    # Rows without weight are read too, so that they are refused where one machine refuses them.
    plain, labelled, checksums = zip(
        *cluster.shuffle(parts, _hash_rows, _count_hashes, plan), strict=True
    )
    long_columns = {k for own in summaries for k in own.long_columns}
    check_precision(
        cluster, parts, sorted(long_columns.difference(schema.categorical, schema.categories))
    )
    kept = set(plan.classes)
    parts = [
        part
        for part, own in zip(parts, summaries, strict=True)
        if not kept.isdisjoint(own.classes[own.rows > 0])
    ]
    return replace(
        plan, distinct_rows=(sum(plain), sum(labelled)), checksum=sum(checksums) % 2**64
    ), parts


def _check_columns(parts: list[Partition], summaries: list[PartitionSummary]) -> None:
    if not summaries:
        raise ValueError("X has 0 sample(s) while a minimum of 1 is required.")
    first = summaries[0]
    if not first.features:
        raise ValueError("X has 0 feature(s) while a minimum of 1 is required.")
    for part, own in zip(parts, summaries, strict=True):
        with naming(part.number):
            check_columns(own.names or range(own.features), first.names or range(first.features))


def _weigh_classes(
    summaries: list[PartitionSummary], given: dict[str, Any]
) -> tuple[Array, tuple[int, ...], Floats | None, float, Array]:
    largest = max(own.largest_weight for own in summaries)
    if not largest:
        raise ValueError(
            "sample_weight is zero for every row; at least one weight must be non-zero."
        )
    listed = joined([own.classes for own in summaries])
    labels = targets.read_labels(listed, len(listed), "y")
    rows = np.bincount(labels.codes, np.concatenate([own.rows for own in summaries]))
    shares = np.concatenate([own.weights * (own.largest_weight / largest) for own in summaries])
    totals = np.maximum(np.bincount(labels.codes, shares), 1e-200) * (rows > 0)
    # class_weight depends only on the classes' totals, so one row per class is enough to apply it.
    totals /= totals.max()
    weighed = supervise_classes(
        given, labels.classes, totals, len(totals), None, 0
    ).training.weights
    assert weighed is not None
    kept = weighed > 0
    factors = None if given["class_weight"] is None else weighed[kept] / totals[kept]
    return labels.classes[kept], tuple(map(int, rows[kept])), factors, largest, labels.classes


class _Bucket(NamedTuple):
    hashes: Array
    checksum: int


def _hash_rows(parts: list[Partition], count: int, plan: Plan) -> list[_Bucket]:
    """Equal rows meet in one bucket, so the buckets' counts of distinct rows add up."""
    scattered, checksum = [[np.empty(0, dtype=np.uint64)] * count], 0
    for matrix, labels, weights in map(plan.encode, parts):
        if weights is not None and not weights.any():
            continue
        scattered.append(_core.hash_into_buckets(matrix, labels, weights, count, plan.threads()))
        # The checksum hashes each label and weight with the row's first feature. It then
        # notices swapped labels, but does not depend on the order of the rows.
        known = np.array([matrix[:, 0], labels, *([] if weights is None else [weights])]).T
        for hashes in scattered[-1] + _core.hash_into_buckets(
            known, labels, weights, 1, plan.threads()
        ):
            checksum += int(hashes.sum())
    return [
        _Bucket(np.concatenate(arrays), 0 if k else checksum)
        for k, arrays in enumerate(zip(*scattered, strict=True))
    ]


def _count_hashes(buckets: list[_Bucket], plan: Plan) -> tuple[int, int, int]:
    arrays, checksums = zip(*buckets, strict=True)
    hashes = np.concatenate(arrays)
    plain, labelled = (_core.count_distinct(hashes[k::2], plan.threads()) for k in (0, 1))
    return plain, labelled, sum(checksums)
