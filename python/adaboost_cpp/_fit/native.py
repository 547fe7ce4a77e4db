"""Fits the built-in trees."""

from collections.abc import Callable
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._fit.constraints import Plain, check_earlier_trees, read_constraints
from adaboost_cpp._fit.parameters import set_tree_options
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input.schema import Schema, learn_schema
from adaboost_cpp._input.table import read_table, sparse_rows
from adaboost_cpp._input.targets import require_rows
from adaboost_cpp._io.recode import drop_unused_categories, recode
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Matrix, TableLike


class Trainer:
    def __init__(
        self,
        tree: dict[str, Any],
        given: dict[str, Any],
        X: TableLike,
        X_val: TableLike,
        earlier_constraints: Plain | None,
        should_stop: Callable[[_core.History], bool] | None = None,
    ) -> None:
        self._tree, self._given, self._X, self._X_val = tree, given, X, X_val
        self._categorical_features = given["categorical_features"]
        self._earlier_constraints, self._should_stop = earlier_constraints, should_stop
        self._table = read_table(X, "X", check_precision=True)
        self.features: TableLike = self._table
        if not self._table.shape[1]:
            raise ValueError(
                f"X has 0 feature(s) (shape={self._table.shape}) while a minimum of 1 is required."
            )
        self.rows, self.rows_val = require_rows(self._table.shape[0], "X"), 0
        if X_val is not None:
            self._table_val = read_table(X_val, "X_val", check_precision=False)
            self.rows_val = require_rows(self._table_val.shape[0], "X_val")

    def fit(
        self,
        supervision: Supervision,
        options: _core.Options,
        earlier: Ensemble | None,
        on_round: Callable[[], object] | None,
    ) -> Ensemble:
        set_tree_options(options, self._tree, supervision.training.count(), self._table.shape[1])
        if isinstance(earlier, Model):
            schema = earlier._schema.continued_on(self._table, self._categorical_features)
            start = recode(earlier._core, earlier._schema, schema)
        else:
            schema, start = learn_schema(self._table, self._categorical_features), None
        options.categorical_features = schema.categorical
        constraints = read_constraints(self._given, schema)
        if earlier is not None:
            check_earlier_trees(self._earlier_constraints, constraints)
        constraints.set_on(options)
        return self.fit_trees(schema, supervision, options, start, on_round)

    def fit_trees(
        self,
        schema: Schema,
        supervision: Supervision,
        options: _core.Options,
        start: _core.Model | None,
        on_round: Callable[[], object] | None,
    ) -> Model:
        matrix, validation = schema.encode(self._table, "X", fitting=True), None
        if supervision.validation is not None:
            held = (
                schema.encode(self._table_val, "X_val")
                if supervision.held_out is None
                else take_rows(self._X, matrix, supervision.held_out)
            )
            # Each round reads only a few columns of these rows.
            validation = supervision.validation.data(
                np.asfortranarray(held) if isinstance(held, np.ndarray) else held
            )
        data = supervision.training.data(matrix)
        core = _core.train(data, options, validation, start, on_round, self._should_stop)
        return Model(*drop_unused_categories(core, schema), supervision.classes)


def take_rows(X: TableLike, matrix: Matrix, rows: Array) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return matrix[rows]
    part = read_table(sparse_rows(X)[rows], "X", check_precision=False).numbers
    assert part is not None
    return part
