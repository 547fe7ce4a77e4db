"""The schema of the whole table, whatever its partitions.

Workers boil each column down to its distinct values and their counts, and merge those. One
machine's rules then read a short table that is made from them.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp._input.column import Column, column_of_array
from adaboost_cpp._input.schema import Schema, learn_schema
from adaboost_cpp._input.table import Table, read_table
from adaboost_cpp._types import Array
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._partitions import Partition, naming
from adaboost_cpp.dask._survey import Survey

_MERGED_AT_ONCE = 8
_SHORT_TABLE_ROWS = 10_000


class Digest(NamedTuple):
    title: str
    values: Array
    counts: Array
    declared_categorical: bool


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
    with naming(part):
        table = read_table(part.X, "X", check_precision=False)
        assert table.column is not None
        digests = []
        for k, column in enumerate(map(table.column, range(table.shape[1]))):
            if k in counted:
                values, counts = column.distinct.values, column.counts
            else:
                values = column.values[: None if table.numbers is None else 0]
                values = values[values == values][:1].copy()
                counts = np.ones(len(values))
            digests.append(Digest(column.title, values, counts, column.declared_categorical))
        return digests


def _merge_tables(tables: list[list[Digest]]) -> list[Digest]:
    return [_merge(digests) for digests in zip(*tables, strict=True)]


def _merge(digests: tuple[Digest, ...]) -> Digest:
    declared = any(each.declared_categorical for each in digests)
    filled = [each for each in digests if len(each.values)]
    if not filled:
        return digests[0]
    alike = len({each.values.dtype.kind for each in filled}) == 1
    values = np.concatenate(
        [each.values if alike else each.values.astype(object) for each in filled]
    )
    column = column_of_array(filled[0].title, values).distinct
    assert column.codes is not None
    counts = np.bincount(column.codes, np.concatenate([each.counts for each in filled]))
    return Digest(column.title, column.values, counts, declared)


def _learn(digests: list[Digest], first: Survey, categorical_features: Any) -> Schema:
    def column(k: int) -> Column:
        title, values, counts, declared = digests[k]
        # The rules ask whether a value occurs twice, and roughly what share of the rows it has.
        shrunk = np.round(counts * _SHORT_TABLE_ROWS / max(counts.sum(), _SHORT_TABLE_ROWS))
        repeats = np.maximum(shrunk, np.minimum(counts, 2)).astype(np.intp)
        return Column(title, values, np.repeat(np.arange(len(values)), repeats), declared)

    try:
        table = Table((0, first.features), column, None, first.names, first.is_frame)
        return learn_schema(table, categorical_features)
    except ValueError as error:
        # The short table's row numbers would mislead.
        raise ValueError(re.sub(r"row \d+ has", "a row has", str(error), count=1)) from None
