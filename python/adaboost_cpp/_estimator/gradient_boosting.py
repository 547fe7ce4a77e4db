"""What gradient boosting's classifier and regressor share."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._estimator.boosting import BaseBoosting
from adaboost_cpp._estimator.loss_table import LossTable
from adaboost_cpp._fit import initial, parameters, ranges
from adaboost_cpp._fit.holdout import sklearn_sample
from adaboost_cpp._fit.rows import Supervision, Validation
from adaboost_cpp._model import Model
from adaboost_cpp._support.links import link_factor
from adaboost_cpp._support.types import Array, Floats, TableLike
from adaboost_cpp._support.warnings import warn_caller

Monitor = Callable[[int, Any, dict[str, Any]], object]
# The value of n_iter_no_change that None stands for with early_stopping=True.
_PATIENCE = 20


def ranges_for(task: str, init_method: str, *scorings: str) -> ranges.Ranges:
    losses = (name for name, (own, *_) in _core.gradient_losses().items() if own == task)
    return BaseBoosting._ranges | {
        "loss": (ranges.one_of(*losses),),
        # scikit-learn's other names, which all mean squared error.
        "criterion": (ranges.one_of("squared_error", "newton", "friedman_mse", "deprecated"),),
        "init": (ranges.NONE, ranges.one_of("zero"), ranges.with_methods("fit", init_method)),
        "splitter": (ranges.one_of("exact", "hist"),),
        "sampling": (ranges.NONE, ranges.one_of("gradient")),
        "n_iter_no_change": (ranges.NONE, *ranges.SHARED["n_iter_no_change"]),
        "scoring": (ranges.one_of(*scorings),),
    }


class BaseGradientBoosting(BaseBoosting):
    _auto_depth: ClassVar[int] = 3

    init: Any
    _tree_settings: tuple[tuple[int, dict[str, Any]], ...] = ()
    """For each fit of a warm start: its first round, and the parameters of its trees."""
    _running: _core.History | None = None
    """Only in the copy of the estimator that `monitor` gets: the rounds so far."""

    def _holds_out(self, given: dict[str, Any]) -> bool:
        return super()._holds_out(given) or given["n_iter_no_change"] is not None

    def _supervise(
        self,
        given: dict[str, Any],
        y: Any,
        weights: Floats | None,
        rows: int,
        validation: Validation | None,
        seed: int,
        X: TableLike = None,
    ) -> Supervision:
        supervision = super()._supervise(given, y, weights, rows, validation, seed, X)
        if supervision.validation is not None or given["n_iter_no_change"] is None:
            return supervision
        training = supervision.training
        fraction = given["validation_fraction"]
        return supervision.holding_out(
            sklearn_sample(training.y, supervision.classes, training.weights, fraction, seed)
        )

    def _options(self, given: dict[str, Any], seed: int, supervision: Supervision) -> _core.Options:
        patience = given["n_iter_no_change"]
        options = parameters.gradient_options(
            given | {"n_iter_no_change": patience or _PATIENCE}, seed
        )
        options.keep_late_rounds = patience is not None and not given["early_stopping"]
        options.early_stopping |= options.keep_late_rounds
        options.l2_regularization /= supervision.weight_unit(given.get("class_weight"))
        if options.keep_late_rounds and given["scoring"] == "loss":
            options.tol /= _loss_factor(given["loss"], int(supervision.training.y.max()) + 1)
        return options

    def _boost(self, monitor: Monitor | None, X: TableLike, *targets_and_validation: Any) -> None:
        if monitor is not None and not callable(monitor):
            raise ranges.ParameterError(
                f"monitor must be a function, or None, but it is {monitor!r:.200}."
            )
        if isinstance(self.criterion, str) and self.criterion == "friedman_mse":
            warn_caller(
                "criterion='friedman_mse' means 'squared_error', the default, as it does in "
                "scikit-learn, which has deprecated it. Leave it out.",
                FutureWarning,
            )
        should_stop = self._watcher(monitor) if monitor is not None or self.verbose else None
        trainer = partial(initial.Trainer, should_stop=should_stop)
        kept = self._tree_settings if self.warm_start and hasattr(self, "model_") else ()
        first = self.n_estimators_ if kept else 0
        self._adopt(
            self._train(X, *targets_and_validation, native_trainer=trainer, progress_bar=False)
        )
        self._tree_settings = (*kept, (first, self._own_tree(self._parameters())))

    def _watcher(self, monitor: Monitor | None) -> Callable[[_core.History], bool]:
        running, table = copy.copy(self), LossTable()
        if hasattr(running, "model_"):
            del running.model_

        def should_stop(history: _core.History) -> bool:
            running._running = history
            arrays = history.arrays()
            last = len(arrays["alpha"]) - 1
            if self.verbose:
                table.add_round(last, running)
            return monitor is not None and bool(
                monitor(last, running, {"i": last, "history": arrays})
            )

        return should_stop

    def _saved_parameters(self) -> dict[str, Any]:
        saved = super()._saved_parameters()
        # An estimator that was set after the fit has no part in the model, and no JSON form.
        return saved if isinstance(self.init, str) else saved | {"init": None}

    def _built_in(self, purpose: str) -> Model:
        model = self._fitted
        if isinstance(model, initial.ModelWithInit):
            raise TypeError(
                f"{purpose} needs a model of trees alone, but this one adds them to the "
                f"predictions of init={type(model.init).__name__}. It can be pickled."
            )
        return super()._built_in(purpose)

    def _trees_of_model(self) -> Model:
        model = self._fitted
        trees = model.trees if isinstance(model, initial.ModelWithInit) else model
        assert isinstance(trees, Model)
        return trees

    def _leaves(self, X: TableLike) -> Array:
        self._model_for(X)
        model = self._trees_of_model()
        return model._leaves(X, self.n_jobs).reshape(-1, model.n_estimators, model._trees_per_round)

    @property
    def estimators_(self) -> Any:
        from adaboost_cpp import _views

        model = self._trees_of_model()
        # Loops index this attribute once for each tree, so the views are kept with the model.
        if "_views" not in vars(model):
            views = np.fromiter(_views.TreeViews(model, self.estimator_, self._seed), object)
            for first, tree in self._tree_settings:
                for view in views[first * model._trees_per_round :]:
                    view.__dict__ |= tree | {"criterion": view.criterion}
            vars(model)["_views"] = views.reshape(model.n_estimators, -1)
        return vars(model)["_views"]

    @property
    def n_trees_per_iteration_(self) -> int:
        return self._fitted._trees_per_round

    @property
    def max_features_(self) -> int:
        return parameters.count_features(self.max_features, self.n_features_in_)

    @property
    def init_(self) -> Any:
        """The fitted `init`. Without one, an estimator that predicts what the base score means."""
        from sklearn.dummy import DummyClassifier, DummyRegressor

        model = self._fitted
        if isinstance(model, initial.ModelWithInit):
            return model.init
        base, link = model._rounds["base_score"], model.form["link"]
        # A warm start writes the base score of init="zero" out as zeros.
        if not len(base) or (isinstance(self.init, str) and not base.any()):
            return "zero"
        if model.classes is None:
            return DummyRegressor().fit([[0]], np.exp(base) if link == "log" else base)
        logs = (base if len(base) > 1 else np.append([0], base)) * link_factor(link)
        weights = np.exp(logs - logs.max()) * model._has_weight
        return DummyClassifier().fit(logs[:, None], np.arange(len(logs)), weights)

    def _losses(self, name: str) -> Floats:
        """On scikit-learn's scale."""
        running = self._running
        arrays = self._fitted._rounds if running is None else running.arrays()
        if not len(arrays[name]):
            raise AttributeError(
                "Out-of-bag scores exist after a fit with subsample below 1 and sampling=None."
            )
        classes = len(arrays["classes"]) - len(arrays["weightless"])
        loss = self._fitted._loss if running is None else running.loss
        return arrays[name] * _loss_factor(loss, classes)

    @property
    def train_score_(self) -> Floats:
        return self._losses("train_loss")

    @property
    def oob_scores_(self) -> Floats:
        return self._losses("oob_loss")

    @property
    def oob_improvement_(self) -> Floats:
        return self._losses("oob_improvement")

    @property
    def oob_score_(self) -> float:
        return float(self.oob_scores_[-1])


def _loss_factor(loss: str, classes: int) -> float:
    """For two classes, scikit-learn reports the deviance: twice the log loss."""
    return 2.0 if (loss, classes) == ("log_loss", 2) else 1.0
