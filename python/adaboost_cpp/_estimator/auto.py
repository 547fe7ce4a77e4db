"""What the classifier and the regressor that tune themselves share."""

from functools import partial
from typing import Any, Self

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._estimator.boosting import BaseBoosting
from adaboost_cpp._estimator.gradient_boosting import ranges_for
from adaboost_cpp._estimator.scoring import RSquared
from adaboost_cpp._fit import cross_validation, parameters, ranges
from adaboost_cpp._fit.cross_validation import Findings
from adaboost_cpp._fit.progress import Progress
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._support.types import Array, Floats, TableLike

_CV = (
    ranges.integer(2, ranges.LARGEST),
    ranges.with_methods("split", "get_n_splits"),
    ranges.Range(
        "a list of pairs of training and held-out rows",
        object,
        lambda value: hasattr(value, "__iter__") and not isinstance(value, str | bytes | type),
    ),
)


def auto_ranges(task: str) -> ranges.Ranges:
    return BaseBoosting._ranges | {"cv": _CV, "loss": ranges_for(task, "predict")["loss"]}


class BaseAutoBoost(BaseBoosting):
    _findings: Findings

    def _own_tree(self, given: dict[str, Any]) -> dict[str, Any]:
        depth = None if given["max_depth"] == "auto" else given["max_depth"]
        return {
            "max_depth": depth,
            "max_leaf_nodes": None,
            "min_samples_leaf": 1,
            "max_features": None,
        }

    def _is_random(self, given: dict[str, Any], tree: dict[str, Any] | None) -> bool:
        return True

    def _options(self, given: dict[str, Any], seed: int, supervision: Supervision) -> _core.Options:
        return parameters.gradient_options(given, seed)

    def _search(self, X: TableLike, y: Any, sample_weight: Any, groups: Any) -> None:
        findings = Findings({"loss": None})
        with Progress(bool(self._parameters()["verbose"])) as progress:
            trainer = partial(
                cross_validation.Trainer, groups=groups, progress=progress, findings=findings
            )
            fit = self._train(X, y, sample_weight, native_trainer=trainer, progress_bar=False)
            progress.finish(fit.model.stop_reason, findings.summary["best_params"]["n_estimators"])
        findings.summary["score"] = _score(findings, fit.supervision)
        self._adopt(fit)
        self._findings = findings

    def truncate(self, n_estimators: int) -> Self:
        """Return a new fitted estimator of the first rounds, without the out-of-fold results."""
        shorter = super().truncate(n_estimators)
        if shorter.n_estimators_ < self.n_estimators_:
            shorter._findings = Findings(self._findings.summary | {"score": None, "loss": None})
        return shorter

    def _saved_parameters(self) -> dict[str, Any]:
        saved = super()._saved_parameters()
        # A splitter has no JSON form, and no part in a prediction.
        return saved if isinstance(self.cv, int | np.integer) else saved | {"cv": 5}

    def _saved_section(self) -> dict[str, Any]:
        return super()._saved_section() | {"cross_validation": self._findings.summary}

    def _finding(self, name: str) -> Any:
        self._fitted  # noqa: B018
        return self._findings.summary[name]

    @property
    def best_params_(self) -> dict[str, Any]:
        return dict(self._finding("best_params"))

    @property
    def cv_results_(self) -> dict[str, list[Any]]:
        trials = self._finding("results")
        return {name: [trial[name] for trial in trials] for name in (trials[0] if trials else ())}

    @property
    def cv_score_(self) -> float:
        return float(np.float64(self._finding("score")))

    @property
    def cv_loss_(self) -> float:
        return float(np.float64(self._finding("loss")))

    @property
    def n_folds_(self) -> int:
        return int(self._finding("folds"))

    @property
    def cv_predictions_(self) -> Floats:
        model, found = self._fitted, self._findings
        if found.held_out is None or found.predictions is None:
            raise AttributeError(
                "cv_predictions_ exists after a fit that held rows out. It is not saved as JSON, "
                "and truncate drops it."
            )
        own = found.predictions.reshape(len(found.held_out), -1)
        counts = np.bincount(found.held_out, minlength=found.rows)
        sums: Array = np.column_stack(
            [np.bincount(found.held_out, part, found.rows) for part in own.T]
        )
        if model.classes is not None:
            weighted, sums = sums, np.zeros((found.rows, len(model.classes)))
            sums[:, model._has_weight] = weighted
        means: Floats = sums / np.where(counts, counts, np.nan)[:, None]
        return means[:, 0] if model.classes is None else means

    @property
    def estimator_(self) -> Any:
        """An unfitted scikit-learn tree with the parameters of the ensemble's trees."""
        from adaboost_cpp import _views

        tree = parameters.own_tree(self.best_params_)
        return _views.template(self._fitted, tree)


def _score(findings: Findings, supervision: Supervision) -> float | None:
    """As `score` gives it: with the sample weights, and without the class weights."""
    rows, predictions = findings.held_out, findings.predictions
    if rows is None or predictions is None:
        return None
    y, given = supervision.training.y[rows], supervision.sample_weight
    weights = None if given is None else given[rows]
    if predictions.ndim == 1:
        return RSquared(y, weights, len(y)).of(predictions) if len(y) > 1 else None
    shares = None if weights is None else weights / weights.max()
    return float(np.average(predictions.argmax(axis=1) == y, weights=shares))
