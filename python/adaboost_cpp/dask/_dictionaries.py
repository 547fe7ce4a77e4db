"""The schema of the whole table, whatever its partitions.

Workers reduce each column to its distinct values and their counts, and merge those. The schema is
then learned from the counts, by the code that reads whole columns on one machine.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from adaboost_cpp._input.cells import TIMES
from adaboost_cpp._input.column import Column, column_of_array
from adaboost_cpp._input.schema import Schema, learn_schema
from adaboost_cpp._input.table import Table, read_table
from adaboost_cpp._support.types import Array
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._partitions import Partition, joined, naming
from adaboost_cpp.dask._summary import PartitionSummary

_MERGED_AT_ONCE = 8


@dataclass(frozen=True)
class ValueCounts(Column):
    """A column with one row per distinct value, which counts as all the rows that have it."""

    rows: Array = field(kw_only=True)
    all_zoned: set[bool] = field(kw_only=True)

    @property
    def zoned(self) -> set[bool]:
        return self.all_zoned if self.kind in TIMES else set()

    @property
    def counts(self) -> Array:
        return self.rows


def _value_counts(column: Column, values: Array, rows: Array, zoned: set[bool]) -> ValueCounts:
    codes = np.arange(len(values))
    return ValueCounts(
        column.title,
        values,
        codes,
        column.declared_categorical,
        order=column.order,
        rows=rows,
        all_zoned=zoned,
    )


def find_schema(
    cluster: Cluster,
    parts: list[Partition],
    summaries: list[PartitionSummary],
    categorical_features: Any,
) -> Schema:
    first = summaries[0]
    plain = learn_schema(Table((0, first.features), None, None, first.names), categorical_features)
    kinds = defaultdict(set)
    for summary in summaries:
        for k, kind in summary.kinds.items():
            kinds[k].add(kind)
    if not kinds and not plain.categorical:
        return plain
    counted = {k for k, seen in kinds.items() if "text" in seen or len(seen - {"empty"}) > 1}
    counts = cluster.map(_count_values, parts, counted.union(plain.categorical))
    while len(counts) > 1:
        counts = [
            cluster.submit(_merge_tables, counts[k : k + _MERGED_AT_ONCE])
            for k in range(0, len(counts), _MERGED_AT_ONCE)
        ]
    schema: Schema = cluster.gather(
        [cluster.submit(_learn, counts[0], first, categorical_features)]
    )[0]
    return schema


def _count_values(part: Partition, counted: set[int]) -> list[ValueCounts]:
    """Of a column that cannot be categorical, one value is enough to tell its kind."""
    with naming(part.number):
        table = read_table(part.X, "X", check_precision=False)
        assert table.column is not None
        counts = []
        for k, column in enumerate(map(table.column, range(table.shape[1]))):
            if k in counted:
                counts.append(
                    _value_counts(column, column.distinct.values, column.counts, column.zoned)
                )
            else:
                one = column.values[np.flatnonzero(column.values == column.values)[:1]]
                counts.append(_value_counts(column, one, np.ones(len(one), np.intp), column.zoned))
        return counts


def _merge_tables(tables: list[list[ValueCounts]]) -> list[ValueCounts]:
    return [_merge(counts) for counts in zip(*tables, strict=True)]


def _merge(counts: tuple[ValueCounts, ...]) -> ValueCounts:
    # If the column is empty everywhere, prefer a dtype that could hold text or times.
    merged = max(counts, key=lambda each: each.values.dtype.kind in "OmM")
    merged = replace(merged, declared_categorical=any(d.declared_categorical for d in counts))
    if len({each.ranked_keys for each in counts if len(each.values)}) > 1:
        raise ValueError(
            f"{merged.title} has different ordered categories in different partitions. "
            "Give them all one dtype."
        )
    merged = replace(merged, order=max(counts, key=lambda each: len(each.values)).order)
    values = joined([each.values for each in counts])
    if not len(values):
        return merged
    column = column_of_array(merged.title, values).distinct
    assert column.codes is not None
    rows = np.bincount(column.codes, np.concatenate([each.rows for each in counts]))
    zoned = {sort for each in counts for sort in each.zoned}
    return _value_counts(merged, column.values, rows.astype(np.intp), zoned)


def _learn(counts: list[ValueCounts], first: PartitionSummary, categorical_features: Any) -> Schema:
    table = Table((0, first.features), counts.__getitem__, None, first.names, first.is_frame)
    try:
        return learn_schema(table, categorical_features)
    except ValueError as error:
        # Row numbers in the message would refer to the distinct values, not to the user's rows.
        raise ValueError(re.sub(r"row \d+ has", "a row has", str(error), count=1)) from None
