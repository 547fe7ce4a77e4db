"""Reads the partitions before the first round, checks them, and draws up the plan."""

from dataclasses import replace

import numpy as np
from sklearn.base import is_classifier

from adaboost_cpp import _core
from adaboost_cpp._fit import rows as supervision
from adaboost_cpp._input import targets
from adaboost_cpp._input.schema import Schema
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._dictionaries import find_schema
from adaboost_cpp.dask._hashes import hash_table
from adaboost_cpp.dask._holdout import hold_out
from adaboost_cpp.dask._partitions import Partition, check_columns, joined, naming
from adaboost_cpp.dask._plan import Plan, Recipe
from adaboost_cpp.dask._precision import check_precision
from adaboost_cpp.dask._summary import PartitionSummary, summarize


def make_plan(cluster: Cluster, recipe: Recipe) -> tuple[Plan, list[Partition]]:
    """Also returns the partitions, for training or validation, that have a row with weight."""
    given = recipe.given
    found = cluster.gather(
        cluster.map(summarize, cluster.partitions, is_classifier(recipe.estimator))
    )
    read = [(part, own) for part, own in zip(cluster.partitions, found, strict=True) if own]
    parts = [part for part, _ in read if not part.validates]
    summaries = [own for part, own in read if not part.validates]
    _check_columns(parts, summaries)
    schema = find_schema(cluster, parts, summaries, given["categorical_features"])
    plan = _weigh_classes(recipe, schema, summaries)
    if sum(plan.class_rows) > _core.MAX_ROWS:
        raise ValueError(f"X has {sum(plan.class_rows):,} rows; the limit is {_core.MAX_ROWS:,}.")

    weighted_parts = [part for part, own in read if _has_weight(own, plan)]
    # Rows without weight are read too, so that they are refused where one machine refuses them.
    idle = [part for part, own in read if not _has_weight(own, plan)]
    validates = cluster.partitions[-1].validates
    if validates:
        largest = max((own.largest_weight for part, own in read if part.validates), default=0)
        plan = replace(plan, largest_validation_weight=largest or 1)
    elif recipe.estimator._holds_out(given):
        plan, weighted_parts = hold_out(cluster, weighted_parts, plan)
    plan = hash_table(cluster, weighted_parts + idle, plan)
    long_columns = {k for own in summaries for k in own.long_columns}
    check_precision(
        cluster, parts, sorted(long_columns.difference(schema.categorical, schema.categories))
    )
    if validates and not any(part.validates for part in weighted_parts):
        raise ValueError(supervision.NO_VALIDATION_ROW)
    return plan, weighted_parts


def _has_weight(summary: PartitionSummary, plan: Plan) -> bool:
    weighted = summary.classes[summary.rows > 0]
    return bool(len(weighted) if plan.classes is None else set(plan.classes) & set(weighted))


def _check_columns(parts: list[Partition], summaries: list[PartitionSummary]) -> None:
    targets.require_rows(len(summaries), "X")
    first = summaries[0]
    if not first.features:
        raise ValueError("X has 0 feature(s) while a minimum of 1 is required.")
    for part, own in zip(parts, summaries, strict=True):
        with naming(part.number):
            check_columns(own.names or range(own.features), first.names or range(first.features))


def _weigh_classes(recipe: Recipe, schema: Schema, summaries: list[PartitionSummary]) -> Plan:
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
    each = targets.Labels(labels.classes, np.arange(len(totals)))
    factors = supervision.class_factors(recipe.given.get("class_weight"), each, totals)
    kept = (totals if factors is None else totals * factors) > 0
    if not kept.any():
        raise ValueError(supervision.NO_CLASS_WEIGHT)
    classifies = is_classifier(recipe.estimator)
    return Plan(
        recipe,
        schema,
        labels.classes[kept] if classifies else None,
        labels.classes if classifies else None,
        None if factors is None else factors[kept],
        tuple(map(int, rows[kept])),
        totals[kept],
        largest,
    )
