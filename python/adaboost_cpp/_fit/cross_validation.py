"""Fits gradient boosting on the folds of a cross-validation, and makes one model of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import softmax

from adaboost_cpp import _core
from adaboost_cpp._fit import averaging, native, parameters, search
from adaboost_cpp._fit.folds import Split, make_splits
from adaboost_cpp._fit.progress import Progress
from adaboost_cpp._fit.rows import Rows, Supervision
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.table import sparse_rows
from adaboost_cpp._io.recode import drop_unused_categories
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, Matrix

# If more of the rows than this train no fold, the model is fitted again on all of them.
_MOST_UNUSED = 0.12
# For a table too small to hold out a row.
_FIXED_SETTINGS = search.Settings(leaves=6, learning_rate=0.1, most_rounds=30, patience=1)


@dataclass
class Findings:
    """What the cross-validation measured and chose."""

    summary: dict[str, Any]
    """Plain values, which are saved with the model."""
    rows: int = 0
    held_out: Array | None = None
    predictions: Floats | None = None
    """For the held-out rows."""

    @classmethod
    def restored(cls, saved: Any) -> Findings:
        numbers = {
            name: None if saved[name] is None else float(saved[name]) for name in ("score", "loss")
        }
        return cls(
            numbers
            | {"best_params": dict(saved["best_params"]), "folds": int(saved["folds"])}
            | {"results": [dict(trial) for trial in saved["results"]]}
        )


class Trainer(native.Trainer):
    def __init__(
        self, *arguments: Any, groups: Any, progress: Progress, findings: Findings
    ) -> None:
        super().__init__(*arguments)
        self._groups, self._progress, self._findings = groups, progress, findings

    def fit_trees(
        self,
        schema: Schema,
        supervision: Supervision,
        options: _core.Options,
        start: _core.Model | None,
        on_round: Callable[..., object] | None,
    ) -> Model:
        matrix, cv = schema.encode(self._table, "X", fitting=True), self._given["cv"]
        splits = make_splits(cv, self._X, self._table, supervision, self._groups, options)
        held = [native.take_rows(self._X, matrix, split.held_out) for split in splits]
        fit = _CrossValidation(supervision.training, options, matrix, schema.count, self._progress)
        scale = 1.0
        if splits:
            trial = fit.choose(splits, held)
            scale = fit.assess(trial, splits, held, self._findings)
        if not splits:
            models = [fit.on_all_rows(_FIXED_SETTINGS)]
        elif fit.unused_share(splits) > (_MOST_UNUSED if isinstance(cv, Integral) else 0):
            # A fit on more rows overfits later, so it gets more rounds.
            growth = math.sqrt(fit.rows / np.mean([split.trains.sum() for split in splits]))
            rounds = math.ceil(trial.rounds * growth)
            models = [fit.on_all_rows(trial.settings._replace(most_rounds=rounds))]
        else:
            models = trial.models
        core = averaging.average(models, scale)
        if options.max_depth == 1:
            core = averaging.recount(core, self._columns(matrix), fit.weights, schema)
        rounds = len(models[0].history.arrays()["alpha"])
        self._findings.summary |= {
            "best_params": fit.parameters | {"n_estimators": rounds},
            "results": fit.results,
            "folds": len(splits),
        }
        return Model(*drop_unused_categories(core, schema), supervision.classes)

    def _columns(self, matrix: Matrix) -> Callable[[int], Array]:
        if isinstance(matrix, np.ndarray):
            return lambda k: matrix[:, k]
        by_column = sparse_rows(self._X).tocsc()
        return lambda k: by_column[:, [k]].toarray()[:, 0]


class _CrossValidation:
    """Sets the core's options in place for each fit that it runs."""

    def __init__(
        self,
        training: Rows,
        options: _core.Options,
        matrix: Matrix,
        features: int,
        progress: Progress,
    ) -> None:
        self._y, self._options, self._matrix = training.y, options, matrix
        self._features, self._progress, self.rows = features, progress, training.count()
        self.weights = np.ones(len(self._y))
        if training.weights is not None:
            # With a mean of 1, so that their unit does not matter to the penalty.
            self.weights = training.weights / training.weights.max()
            self.weights *= self.rows / math.fsum(self.weights)
        self._depth = options.max_depth or None
        self.parameters = search.fixed_parameters(self.rows, features, self._depth)
        self.parameters["l2_regularization"] *= self._typical_hessian()
        self.results: list[dict[str, Any]] = []

    def _typical_hessian(self) -> float:
        """The L2 penalty scales with it. It falls with more classes, or has the target's unit."""
        if self._y.dtype.kind != "f":
            return 2 / max(2, int(self._y.max()) + 1)
        powers = {"poisson": 1, "tweedie": 2 - self._options.tweedie_power}
        if (power := powers.get(self._options.gradient_loss)) is None:
            return 1.0
        mean = abs(float(np.average(self._y, weights=self.weights)))
        return float(f"{mean**power:.2g}")

    def _set(self, settings: search.Settings) -> None:
        options, own = self._options, self.parameters
        own |= {"max_leaf_nodes": settings.leaves, "learning_rate": settings.learning_rate}
        parameters.set_tree_options(options, own, self.rows, self._features)
        for name in ("splitter", "max_bins", "l2_regularization", "subsample", "learning_rate"):
            setattr(options, name, own[name])
        options.sampling, options.tol = own["sampling"] or "none", search.TOLERANCE
        options.n_estimators, options.n_iter_no_change = settings.most_rounds, settings.patience

    def choose(self, splits: list[Split], held: list[Matrix]) -> search.Trial:
        y, weights = self._y, self.weights
        parts = tuple(
            (
                Rows(y, weights * trains).data(self._matrix),
                # Each round reads only a few columns of these rows.
                Rows(y[rows], weights[rows]).data(
                    np.asfortranarray(x) if isinstance(x, np.ndarray) else x
                ),
                float(weights[rows].sum()),
            )
            for (trains, rows), x in zip(splits, held, strict=True)
        )
        self._set(_FIXED_SETTINGS)
        folds = _core.CrossValidation(parts, self._options)

        def run(settings: search.Settings, count: int) -> search.Trial:
            self._set(settings)
            self._progress.start(f"{settings.leaves} leaves, rate {settings.learning_rate:g}")
            models = folds.boost(settings, count, self._progress.show_held_out_loss)
            loss = float(models[0].history.arrays()["validation_score"].min())
            trial = search.Trial(settings, models, loss)
            self.results.append(
                {
                    "max_leaf_nodes": settings.leaves,
                    "learning_rate": settings.learning_rate,
                    "n_estimators": trial.rounds,
                    "folds": count,
                    "loss": loss,
                }
            )
            return trial

        return search.search(run, self.rows, len(splits), self._depth)

    def unused_share(self, splits: list[Split]) -> float:
        return 1 - int(np.any([split.trains for split in splits], axis=0).sum()) / self.rows

    def on_all_rows(self, settings: search.Settings) -> _core.Model:
        self._set(settings)
        self._progress.start("All rows", settings.most_rounds)
        data = Rows(self._y, self.weights).data(self._matrix)
        return _core.train(data, self._options, None, None, self._progress.on_round)

    def assess(
        self, trial: search.Trial, splits: list[Split], held: list[Matrix], findings: Findings
    ) -> float:
        """Score the held-out rows. Returns the factor that calibrates the trees."""
        rows = np.concatenate([split.held_out for split in splits])
        y, weights, history = self._y[rows], self.weights[rows], trial.models[0].history
        regression = history.form["task"] == "regression"
        output = _core.TARGETS if regression else _core.RAW_SCORE
        outputs = np.concatenate(
            [
                _core.Predictor(model).predict(x, output, self._options.n_jobs)
                for model, x in zip(trial.models, held, strict=True)
            ]
        )
        scale, loss = 1.0, float(history.arrays()["validation_score"][-1])
        if not regression:
            bases = [model.history.arrays()["base_score"] for model in trial.models]
            base = np.repeat(bases, [len(split.held_out) for split in splits], axis=0)
            base = averaging.logits_of(base.reshape(outputs.shape), history.form["link"])
            steps = averaging.logits_of(outputs, history.form["link"]) - base
            scale = averaging.calibrating_scale(base, steps, y, weights)
            logits = base + scale * steps
            loss, outputs = averaging.log_loss(logits, y, weights), softmax(logits, axis=1)
        findings.summary["loss"] = loss
        findings.rows, findings.held_out, findings.predictions = len(self._y), rows, outputs
        return scale
