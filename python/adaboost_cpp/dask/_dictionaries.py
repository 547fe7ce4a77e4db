"""The schema of the whole table, whatever its partitions.

Workers boil each column down to its distinct values and their counts, and merge those. One
machine's rules then read them as they would read the columns.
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
from adaboost_cpp.dask._survey import Survey

_MERGED_AT_ONCE = 8


@dataclass(frozen=True)
class Digest(Column):
    """A column with one row per distinct value, which counts as all the rows that have it."""

    rows: Array = field(kw_only=True)
    all_zoned: set[bool] = field(kw_only=True)

    @property
    def zoned(self) -> set[bool]:
        return self.all_zoned if self.kind in TIMES else set()

    @property
    def counts(self) -> Array:
        return self.rows


def _digest_of(column: Column, values: Array, rows: Array, zoned: set[bool]) -> Digest:
    codes = np.arange(len(values))
    return Digest(
        column.title, values, codes, column.declared_categorical, rows=rows, all_zoned=zoned
    )


def find_schema(
    cluster: Cluster, parts: list[Partition], surveys: list[Survey], categorical_features: Any
) -> Schema:
    first = surveys[0]
    plain = learn_schema(Table((0, first.features), None, None, first.names), categorical_features)
    kinds = defaultdict(set)
    for survey in surveys:
        for k, kind in survey.kinds.items():
            kinds[k].add(kind)
    if not kinds and not plain.categorical:
        return plain
    counted = {k for k, seen in kinds.items() if "text" in seen or len(seen - {"empty"}) > 1}
    digests = cluster.map(_digest, parts, counted.union(plain.categorical))
    while len(digests) > 1:
        digests = [
            cluster.submit(_merge_tables, digests[k : k + _MERGED_AT_ONCE])
            for k in range(0, len(digests), _MERGED_AT_ONCE)
        ]
    schema: Schema = cluster.gather(
        [cluster.submit(_learn, digests[0], first, categorical_features)]
    )[0]
    return schema


def _digest(part: Partition, counted: set[int]) -> list[Digest]:
    """Of a column that cannot be categorical, one value is enough to tell its kind."""
    with naming(part.number):
        table = read_table(part.X, "X", check_precision=False)
        assert table.column is not None
        digests = []
        for k, column in enumerate(map(table.column, range(table.shape[1]))):
            if k in counted:
                digests.append(
                    _digest_of(column, column.distinct.values, column.counts, column.zoned)
                )
            else:
                one = column.values[np.flatnonzero(column.values == column.values)[:1]]
                digests.append(_digest_of(column, one, np.ones(len(one), np.intp), column.zoned))
        return digests


def _merge_tables(tables: list[list[Digest]]) -> list[Digest]:
    return [_merge(digests) for digests in zip(*tables, strict=True)]


def _merge(digests: tuple[Digest, ...]) -> Digest:
    # Of a column without any value, a type that could hold text or times prevails.
    merged = max(digests, key=lambda each: each.values.dtype.kind in "OmM")
    merged = replace(merged, declared_categorical=any(d.declared_categorical for d in digests))
    values = joined([each.values for each in digests])
    if not len(values):
        return merged
    column = column_of_array(merged.title, values).distinct
    assert column.codes is not None
    rows = np.bincount(column.codes, np.concatenate([each.rows for each in digests]))
    zoned = {sort for each in digests for sort in each.zoned}
    return _digest_of(merged, column.values, rows.astype(np.intp), zoned)


def _learn(digests: list[Digest], first: Survey, categorical_features: Any) -> Schema:
    table = Table((0, first.features), digests.__getitem__, None, first.names, first.is_frame)
    try:
        return learn_schema(table, categorical_features)
    except ValueError as error:
        # A digest's row numbers would mislead.
        raise ValueError(re.sub(r"row \d+ has", "a row has", str(error), count=1)) from None
