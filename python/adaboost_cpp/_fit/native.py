"""Fits the built-in trees."""

from collections.abc import Callable
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input.schema import learn_schema
from adaboost_cpp._input.table import Table, intact_copy, read_table
from adaboost_cpp._model import Model
from adaboost_cpp._recode import drop_unused_categories, recode
from adaboost_cpp._types import Array, Matrix, TableLike


def fit_trees(
    X: TableLike,
    table: Table,
    table_val: Table | None,
    supervision: Supervision,
    options: _core.Options,
    categorical_features: Any,
    earlier: Model | None,
    on_round: Callable[[], object] | None,
) -> Model:
    if earlier is None:
        schema, start = learn_schema(table, categorical_features), None
    else:
        earlier._schema.check(table.shape[1], table.names, "X")
        schema = earlier._schema.with_categories_of(table)
        start = recode(earlier._core, earlier._schema, schema)
    options.categorical_features = schema.categorical
    matrix = schema.encode(table, "X", fitting=True)

    validation = None
    if supervision.validation is not None:
        held = (
            _take(X, matrix, supervision.held_out)
            if table_val is None
            else schema.encode(table_val, "X_val")
        )
        # Each round reads only a few columns of these rows.
        validation = supervision.validation.data(
            np.asfortranarray(held) if isinstance(held, np.ndarray) else held
        )
    core = _core.train(supervision.training.data(matrix), options, validation, start, on_round)
    return Model(*drop_unused_categories(core, schema), supervision.classes)


def _take(X: TableLike, matrix: Matrix, rows: Array | None) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return matrix[rows]
    whole = X if hasattr(X, "tocsr") else X.sparse.to_coo()
    part = read_table(intact_copy(whole, "X").tocsr()[rows], "X", check_precision=False).numbers
    assert part is not None
    return part
