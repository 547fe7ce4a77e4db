"""Boosts any estimator through its own fit, with the core's error and weight update."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from adaboost_cpp import _core
from adaboost_cpp._ensemble import CLASS_ARRAYS, Ensemble
from adaboost_cpp._fit.rows import Rows, Supervision
from adaboost_cpp._input import targets
from adaboost_cpp._input.column import as_array
from adaboost_cpp._input.frames import as_frame
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.table import names_of
from adaboost_cpp._support.types import Array, Floats, TableLike


def _as_given(X: TableLike) -> tuple[TableLike, Schema]:
    """X with rows that can be indexed, and what can be told of its features."""
    frame = as_frame(X)
    if hasattr(X, "tocsr"):
        X = X if X.format in ("csr", "csc") else X.tocsr()
    elif not hasattr(X, "shape"):
        X = as_array(X)
    if not X.shape:
        raise ValueError(f"X must have one entry per row, but it is {X!r:.80}.")
    count = X.shape[1] if len(X.shape) > 1 else 0
    return X, Schema(count, None if frame is None else names_of(frame))


def _output(learner: Any, X: TableLike, classes: Array | None) -> Array:
    argument = f"The prediction of {type(learner).__name__}"
    if classes is None:
        return targets.read_targets(learner.predict(X), X.shape[0], argument)
    labels = targets.read_labels(learner.predict(X), X.shape[0], argument)
    return targets.known_positions(classes, labels, argument)


class Committee(Ensemble):
    """An ensemble of Python estimators. It pickles, but has no JSON form and no exports."""

    def __init__(
        self, learners: Sequence[Any], history: _core.History, schema: Schema, classes: Array | None
    ) -> None:
        super().__init__(history, schema, classes)
        self.learners = list(learners[: self.n_estimators])

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of release 0.2.0 has no form, and lacks the arrays that came later.
        vars(self).update(state)
        super().__init__(self._history(), self._schema, self._classes)

    @property
    def feature_importances(self) -> Floats:
        if not hasattr(self.learners[0], "feature_importances_"):
            raise AttributeError(
                "There are no feature importances, "
                f"because {type(self.learners[0]).__name__} has no feature_importances_."
            )
        each = [learner.feature_importances_ for learner in self.learners]
        return np.asarray(np.average(each, axis=0, weights=self._rounds["alpha"]))

    def _outputs(self, X: TableLike) -> Iterator[Array]:
        X, given = _as_given(X)
        self._schema.check(given.count, given.names, "X")
        return (_output(learner, X, self._classes) for learner in self.learners)

    def _sums(self, X: TableLike) -> Iterator[Floats]:
        classes, sums = self._count_classes(), np.zeros(())
        for alpha, vote in zip(self._rounds["alpha"], self._outputs(X), strict=True):
            sums = sums + alpha * (
                2.0 * vote - 1 if classes == 2 else vote[:, None] == np.arange(classes)
            )
            yield sums

    def _history(self) -> _core.History:
        return _core.History(self.algorithm, self.stop_reason, self._rounds)

    def _compute(self, X: TableLike, output: int, n_jobs: int | None) -> Array:
        if self._classes is None:
            return _core.weighted_median(np.array(list(self._outputs(X))), self._rounds["alpha"])
        (sums,) = deque(self._sums(X), maxlen=1)
        return _core.output_of_sums(self._history(), self.n_estimators, output, sums)

    def _stages(self, X: TableLike, output: int, n_jobs: int | None) -> Iterator[Array]:
        if self._classes is None:
            outputs = np.array(list(self._outputs(X)))
            for count in range(1, self.n_estimators + 1):
                yield _core.weighted_median(outputs[:count], self._rounds["alpha"][:count])
            return
        history = self._history()
        for rounds, sums in enumerate(self._sums(X), 1):
            yield _core.output_of_sums(history, rounds, output, sums)

    def _with_classes(self, classes: Array, weightless: list[int]) -> Committee:
        arrays: dict[str, Array] = self._rounds | {"classes": np.arange(len(classes))}
        arrays |= {"weightless": np.array(weightless, dtype=np.int32)}
        history = _core.History(self.algorithm, self.stop_reason, arrays)
        return Committee(self.learners, history, self._schema, classes)

    def truncate(self, n_estimators: int) -> Committee:
        count = self._check_rounds(n_estimators)
        return self._first(count, self.stop_reason if count == self.n_estimators else "truncated")

    def _first(self, count: int, reason: str) -> Committee:
        arrays = {
            name: array if name in CLASS_ARRAYS else array[:count]
            for name, array in self._rounds.items()
        }
        history = _core.History(self.algorithm, reason, arrays)
        return Committee(self.learners, history, self._schema, self._classes)


def _keep_best_prefix(committee: Committee, outputs: Floats, training: Rows) -> Committee:
    alphas, weights = committee._rounds["alpha"], training.weights
    counted = slice(None) if weights is None else weights > 0
    scale = np.abs(training.y[counted]).max() or 1.0

    def squared_error(count: int) -> float:
        predicted = _core.weighted_median(outputs[:count], alphas[:count])
        residuals = predicted[counted] / scale - training.y[counted] / scale
        shares = None if weights is None else weights[counted] / weights.max()
        return float(np.average(residuals**2, weights=shares))

    best = _core.best_prefix(len(alphas), squared_error)
    return committee if best == len(alphas) else committee._first(best, "best_prefix")


def _fit_learner(
    estimator: Any, X: TableLike, y: Array, weights: Floats, options: _core.Options, round_: int
) -> Any:
    learner, random = clone(estimator), np.random.default_rng([options.random_state, round_])
    seeded = [name for name in learner.get_params() if name.split("__")[-1] == "random_state"]
    if seeded:
        learner.set_params(**{name: int(random.integers(2**31 - 1)) for name in seeded})
    if options.sampling == "bootstrap":
        rows = np.repeat(np.arange(len(y)), weights.astype(np.intp))
        learner.fit(_safe_indexing(X, rows), y[rows])
    else:
        rows = np.flatnonzero(weights)
        part = X if len(rows) == len(y) else _safe_indexing(X, rows)
        learner.fit(part, y[rows], sample_weight=weights[rows])
    return learner


class Trainer:
    def __init__(self, estimator: Any, X: TableLike, X_val: TableLike) -> None:
        self._estimator, self._X_val = estimator, None
        self._X, self._schema = _as_given(X)
        self.features: TableLike = X
        self.rows, self.rows_val = targets.require_rows(self._X.shape[0], "X"), 0
        if X_val is not None:
            self._X_val, schema = _as_given(X_val)
            self._schema.check(schema.count, schema.names, "X_val")
            self.rows_val = targets.require_rows(self._X_val.shape[0], "X_val")

    def fit(
        self,
        supervision: Supervision,
        options: _core.Options,
        earlier: Ensemble | None,
        on_round: Callable[[], object] | None,
    ) -> Committee:
        X, classes, training = self._X, supervision.classes, supervision.training
        if classes is None:
            options.sampling = "bootstrap"
        if options.sampling != "bootstrap":
            _require_sample_weight(self._estimator)
        learners, start = [], None
        if isinstance(earlier, Committee):
            earlier._schema.check(self._schema.count, self._schema.names, "X")
            learners, start = list(earlier.learners), earlier._history()
        held_out, validation = supervision.held_out, supervision.validation
        X_val = self._X_val if held_out is None else _safe_indexing(X, held_out)
        y = training.y if classes is None else classes[training.y]
        replayed = len(learners)
        regressions: list[Array] = []

        def fit_round(round_: int, weights: Floats) -> tuple[Array, Array]:
            if round_ >= replayed:
                learners[round_:] = [_fit_learner(self._estimator, X, y, weights, options, round_)]
            output = _output(learners[round_], X, classes)
            if classes is None:
                regressions[round_:] = [output]
            held = np.empty(0) if X_val is None else _output(learners[round_], X_val, classes)
            return output, held

        data_val = None if validation is None else validation.data(len(validation.y))
        history = _core.boost(training.data(len(y)), options, data_val, start, fit_round, on_round)
        committee = Committee(learners, history, self._schema, classes)
        if classes is None:
            return _keep_best_prefix(committee, np.array(regressions), training)
        return committee


def _require_sample_weight(estimator: Any) -> None:
    if not has_fit_parameter(estimator, "sample_weight"):
        raise ValueError(
            f"{type(estimator).__name__} doesn't support sample_weight. "
            'Pass sampling="bootstrap" to boost it by resampling.'
        )
