"""What all workers must agree on before the first round: classes, weights, schema and sizes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import distributed
import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._estimator.boosting import BaseBoosting
from adaboost_cpp._fit.constraints import read_constraints
from adaboost_cpp._fit.parameters import set_tree_options
from adaboost_cpp._fit.rows import Rows, Supervision
from adaboost_cpp._input import targets
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.table import read_table
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp.dask._partitions import Partition, naming
from adaboost_cpp.dask._summary import read_weights


class EncodedPartition(NamedTuple):
    """A partition as the core reads it."""

    matrix: Array
    y: Array
    """Positions in the classes, or a regression's targets."""
    weights: Floats | None

    @property
    def labels(self) -> Array:
        """A regression has one class."""
        return np.zeros(len(self.y), np.int32) if self.y.dtype.kind == "f" else self.y


class Recipe(NamedTuple):
    """What the user asked for."""

    estimator: BaseBoosting
    """The unfitted one for a single machine, whose rules the fit follows."""
    given: dict[str, Any]
    seed: int


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    schema: Schema
    classes: Array | None
    """Only those that have weight. None for a regression."""
    all_classes: Array | None
    """Those in y, with or without weight."""
    class_factors: Floats | None
    class_rows: tuple[int, ...]
    class_weights: Floats
    """The totals of the user's weights on the training rows, in any unit."""
    largest_weight: float
    largest_validation_weight: float = 0
    """0 if there are no validation rows."""
    distinct_rows: tuple[int, int] = (0, 0)
    """The number of distinct rows, ignoring their labels and including them."""
    checksum: int = 0

    @property
    def validates(self) -> bool:
        return self.largest_validation_weight > 0

    @property
    def fingerprint(self) -> tuple[Any, ...]:
        classes = None if self.classes is None else self.classes.tolist()
        return self.schema, classes, self.class_rows, self.largest_weight, self.checksum

    def threads(self) -> int:
        """For the worker whose task calls this. A negative n_jobs counts back from its threads."""
        wanted, own = self.recipe.given["n_jobs"] or -1, distributed.get_worker().state.nthreads
        return int(wanted if wanted > 0 else max(1, own + 1 + wanted))

    def options(self) -> _core.Options:
        estimator, given, seed = self.recipe
        # The options depend only on the classes' shares and the largest weight, so one row for
        # each class can stand for the table.
        shares = self.class_weights / self.class_weights.max()
        weights = shares if self.class_factors is None else shares * self.class_factors
        training = Rows(np.arange(len(shares), dtype=np.int32), weights)
        supervision = Supervision(training, sample_weight=shares * self.largest_weight)
        options = estimator._options(given, seed, supervision)
        tree = estimator._own_tree(given)
        set_tree_options(options, tree, sum(self.class_rows), self.schema.count)
        options.categorical_features = self.schema.categorical
        read_constraints(given, self.schema).set_on(options)
        return options

    def encode(self, part: Partition) -> EncodedPartition:
        X, y, _ = part.arguments
        with naming(part.number):
            table = read_table(part.X, X, check_precision=not part.validates)
            matrix = self.schema.encode(table, X, fitting=not part.validates)
            assert isinstance(matrix, np.ndarray)
            weights = read_weights(part)
            if self.classes is None:
                values = targets.read_targets(part.y, len(matrix), y)
                _core.check_targets(values, weights, self.options(), y)
            else:
                values, weights = self._read_labels(part, weights)
        if part.held_out is None and not part.validates:
            return EncodedPartition(matrix, values, weights)
        weights = np.ones(len(values)) if weights is None else weights
        if part.held_out is None:
            return EncodedPartition(matrix, values, weights)
        if part.validates:
            return EncodedPartition(*(each[part.held_out] for each in (matrix, values, weights)))
        return EncodedPartition(matrix, values, np.where(part.held_out, 0, weights))

    def _read_labels(self, part: Partition, weights: Floats | None) -> tuple[Array, Floats | None]:
        assert self.classes is not None
        assert self.all_classes is not None
        name = part.arguments[1]
        labels = targets.read_labels(part.y, part.X.shape[0], name)
        positions, factors = targets.positions_in(self.classes, labels), self.class_factors
        if part.validates:
            targets.known_positions(self.all_classes, labels, name)
        if factors is not None and weights is not None:
            largest = self.largest_validation_weight if part.validates else self.largest_weight
            weights = weights / largest
        if factors is None and not part.validates:
            return positions, weights
        # A class that is left out has the position -1.
        own = np.where(positions < 0, 0.0, 1.0 if factors is None else factors[positions])
        return positions, own if weights is None else own * weights
