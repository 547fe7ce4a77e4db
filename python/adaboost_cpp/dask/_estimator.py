"""What the estimators for Dask arrays and frames share."""

from collections.abc import Callable
from contextlib import closing
from typing import Any, ClassVar

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.boosting import BaseBoosting, BoostingClassifier
from adaboost_cpp._fit.rows import check_validation_arguments
from adaboost_cpp._io.recode import drop_unused_categories
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import TableLike
from adaboost_cpp.dask import _coordinator, _prediction
from adaboost_cpp.dask._cluster import Cluster, current_client
from adaboost_cpp.dask._partitions import Partition, aligned, by_rows, delayed_partitions, is_lazy
from adaboost_cpp.dask._plan import Plan, Recipe

# The parameters that may take any value. Any other, a new one too, must keep its default.
_SUPPORTED = {
    "n_estimators", "learning_rate", "random_state", "criterion", "max_bins", "max_depth",
    "max_leaf_nodes", "min_samples_leaf", "min_samples_split", "min_weight_fraction_leaf",
    "min_impurity_decrease", "ccp_alpha", "l2_regularization", "alpha", "tweedie_power",
    "categorical_features", "monotonic_cst", "interaction_cst", "class_weight", "calibration",
    "early_stopping", "validation_fraction", "n_iter_no_change", "tol", "scoring", "n_jobs",
    "verbose",
}  # fmt: skip


class DaskEstimator(BaseBoosting):
    """Goes before the estimator for one machine among a class's bases."""

    _local: ClassVar[type[BaseBoosting]]
    _choices: ClassVar[dict[str, tuple[Any, ...]]]
    """Parameters that may take only some of their values."""

    def _fit_on_cluster(
        self, training: tuple[Any, Any, Any], validation: tuple[Any, Any, Any], client: Any
    ) -> None:
        given = self._parameters()
        self._refuse_unsupported(given)
        check_validation_arguments(*validation)
        partitions = delayed_partitions(aligned(*training))
        if validation[0] is not None:
            partitions += delayed_partitions(aligned(*validation, validates=True), validates=True)
        client = current_client(client)
        seed = self._draw_seed(given, self._own_tree(given), warm=False)
        recipe = Recipe(self._local(**given), given, seed)
        with (
            client.as_current(),
            closing(Cluster(client, partitions)) as cluster,
            cluster.explaining_a_lost_scheduler(),
            self._progress(given) as on_round,
        ):
            whole, plan, parts = _coordinator.boost(cluster, recipe, _each_new_round(on_round))
            model = Model(*drop_unused_categories(whole._core, plan.schema), plan.classes)
            self._check_fit(model, cluster, plan, [part for part in parts if not part.validates])
        self._store(model._with_all_classes(plan.all_classes), plan.options())
        self._had_validation_rows = validation[0] is not None

    def _check_fit(
        self, model: Model, cluster: Cluster, plan: Plan, parts: list[Partition]
    ) -> None:
        """Looks at the new model while its training rows are still on the cluster."""

    def _refuse_unsupported(self, given: dict[str, Any]) -> None:
        allowed: dict[str, tuple[Any, ...]] = {
            name: (value,) for name, value in self._defaults().items() if name not in _SUPPORTED
        }
        for name, choices in (allowed | {"splitter": ("hist",)} | self._choices).items():
            if (given[name].lower() if name == "algorithm" else given[name]) not in choices:
                raise ValueError(
                    f"{name}={given[name]!r} is not available on Dask. Pass "
                    f"{' or '.join(map(repr, choices))}, or use {self._local.__name__} on one "
                    "machine."
                )

    def _model_for(self, X: TableLike) -> Ensemble:
        """Reading a Dask array here would bring all of it into the client's memory."""
        if is_lazy(X):
            raise TypeError(
                "This method is not available for a Dask array or frame; only fit, score, predict, "
                "predict_proba, predict_log_proba, decision_function and raw_score are. Pass rows "
                "that fit in memory, such as X[:10_000].compute() or X.head(10_000)."
            )
        return super()._model_for(X)

    def _predict_with(self, method: str, X: TableLike) -> Any:
        if not is_lazy(X):
            return getattr(super(), method)(X)
        X = by_rows(X, "X")
        return _prediction.lazily(self._model_for(X._meta), method, X, self.n_jobs)

    def predict(self, X: TableLike) -> Any:
        """Predict the label, or the target, of each row.

        Returns
        -------
        Dask array, Dask series or ndarray of shape (n_samples,)
            A lazy array for a Dask array, a lazy series for a Dask frame, and otherwise an ndarray.
        """
        return self._predict_with("predict", X)

    def raw_score(self, X: TableLike) -> Any:
        """Return the sum of the learners' weighted outputs; lazily, as `predict` does."""
        return self._predict_with("raw_score", X)

    def score(self, X: TableLike, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy, or a regressor's R². For Dask data, the workers do the sums."""
        if not is_lazy(X):
            return float(super().score(X, y, sample_weight))
        X = by_rows(X, "X")
        return _prediction.score(self._model_for(X._meta), X, y, sample_weight, self.n_jobs)

    def to_local(self) -> Any:
        """Return the same fitted model as the estimator for one machine, which needs no Dask."""
        local = self._local()
        local.__dict__.update(vars(self), model_=self._fitted)
        return local


class DaskClassifier(DaskEstimator, BoostingClassifier):
    def predict_proba(self, X: TableLike) -> Any:
        """Return one probability per row and class; lazily, as `predict` does."""
        return self._predict_with("predict_proba", X)

    def decision_function(self, X: TableLike) -> Any:
        """Return `raw_score` on scikit-learn's scale; lazily, as `predict` does."""
        return self._predict_with("decision_function", X)


def _each_new_round(on_round: Callable[[], object] | None) -> Callable[[int], None]:
    shown = 0

    def catch_up(rounds: int) -> None:
        nonlocal shown
        while on_round is not None and shown < rounds:
            shown += 1
            on_round()

    return catch_up
