"""The classifier for Dask arrays and frames."""

from collections.abc import Callable
from contextlib import closing
from functools import partialmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._io.recode import drop_unused_categories
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Floats, TableLike
from adaboost_cpp.dask import _coordinator, _prediction
from adaboost_cpp.dask._cluster import Cluster, current_client
from adaboost_cpp.dask._partitions import Partition, aligned, by_rows, is_lazy
from adaboost_cpp.dask._plan import Plan

# The parameters that may take any value. Any other, a new one too, must keep its default.
_SUPPORTED = {
    "n_estimators", "learning_rate", "random_state", "criterion", "max_bins", "max_depth",
    "max_leaf_nodes", "min_samples_leaf", "min_weight_fraction_leaf", "categorical_features",
    "class_weight", "calibration", "n_jobs", "verbose",
}  # fmt: skip


class DaskAdaBoostClassifier(AdaBoostClassifier):
    """AdaBoost on a Dask cluster. It gives the model of ``AdaBoostClassifier(splitter="hist")``.

    The rows stay on the workers that hold them. If a worker is lost, Dask computes its partitions
    again, and the fit goes on from the rounds so far.

    Parameters
    ----------
    algorithm : {"samme", "real", "gentle"}, default="samme"
    splitter : {"hist"}, default="hist"
    n_jobs : int, default=None
        Threads on each worker. None takes as many as the worker has.
    n_estimators, learning_rate, class_weight, calibration, verbose :
        As in `AdaBoostClassifier`, whose attributes and methods this class has too.
    criterion, max_depth, max_leaf_nodes, min_samples_leaf, min_weight_fraction_leaf :
        Likewise.
    max_bins, categorical_features :
        Likewise.
    random_state : int or RandomState, default=None
        Has no effect, since nothing in this fit is random.
    estimator, max_features, sampling, subsample, early_stopping, warm_start, ... :
        The other parameters of `AdaBoostClassifier` must keep their defaults.

    Examples
    --------
    >>> import dask.array as da
    >>> from distributed import Client
    >>> from adaboost_cpp.dask import DaskAdaBoostClassifier
    >>> X = da.arange(100, chunks=25)[:, None]
    >>> with Client(host="tcp://127.0.0.1", processes=False, dashboard_address=None):
    ...     model = DaskAdaBoostClassifier().fit(X, X[:, 0] >= 60)
    ...     print(model.predict(X).sum().compute())
    40
    """

    if not TYPE_CHECKING:
        # The same parameters, so that `fit` can say which of them it does not support.
        __init__ = partialmethod(AdaBoostClassifier.__init__, splitter="hist")

    def fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
        *,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        client: Any = None,
    ) -> "DaskAdaBoostClassifier":
        """Boost on the cluster. If this fails or is interrupted, an earlier fit stays whole.

        Parameters
        ----------
        X : Dask array or frame of shape (n_samples, n_features)
        y : Dask array or series of shape (n_samples,)
        sample_weight : Dask array or series of shape (n_samples,), default=None
            All three must have the same rows in each partition. Arrays whose chunk sizes are
            known are rechunked to match X.
        X_val, y_val, sample_weight_val : None
            Not available on Dask.
        client : distributed.Client, default=None
            None takes the current one.

        Returns
        -------
        self
        """
        given = self._parameters()
        self._refuse_unsupported(given)
        if any(each is not None for each in (X_val, y_val, sample_weight_val)):
            raise ValueError(
                "X_val, y_val and sample_weight_val are not available on Dask. After the fit, "
                "choose the rounds with staged_score on rows in memory, and call truncate."
            )
        collections = aligned(X, y, sample_weight)
        client = current_client(client)
        with (
            client.as_current(),
            closing(Cluster(client, collections)) as cluster,
            self._progress(given) as on_round,
        ):
            whole, plan, parts = _coordinator.boost(cluster, given, _each_new_round(on_round))
            model = Model(*drop_unused_categories(whole._core, plan.schema), plan.classes)
            self._warn_of_learning_rate(
                model, lambda: _error_has_grown(cluster, parts, plan, model)
            )
        self.model_, self._seed = model._with_all_classes(plan.all_classes), 0
        return self

    def _refuse_unsupported(self, given: dict[str, Any]) -> None:
        allowed: dict[str, tuple[Any, ...]] = {
            name: (value,) for name, value in self._defaults().items() if name not in _SUPPORTED
        }
        allowed |= {"splitter": ("hist",), "algorithm": ("samme", "real", "gentle")}
        for name, choices in allowed.items():
            if (given[name].lower() if name == "algorithm" else given[name]) not in choices:
                raise ValueError(
                    f"{name}={given[name]!r} is not available on Dask. Pass "
                    f"{' or '.join(map(repr, choices))}, or use AdaBoostClassifier on one machine."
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

    def _answer(self, method: str, X: TableLike) -> Any:
        if not is_lazy(X):
            return getattr(super(), method)(X)
        X = by_rows(X, "X")
        return _prediction.lazily(self._model_for(X._meta), method, X, self.n_jobs)

    def predict(self, X: TableLike) -> Any:
        """Predict each row's label.

        Returns
        -------
        Dask array, Dask series or ndarray of shape (n_samples,)
            A lazy array for a Dask array, a lazy series for a Dask frame, and otherwise an ndarray.
        """
        return self._answer("predict", X)

    def predict_proba(self, X: TableLike) -> Any:
        """Return one probability per row and class; lazily, as `predict` does."""
        return self._answer("predict_proba", X)

    def decision_function(self, X: TableLike) -> Any:
        """Return `raw_score` on scikit-learn's scale; lazily, as `predict` does."""
        return self._answer("decision_function", X)

    def raw_score(self, X: TableLike) -> Any:
        """Return the sum of alpha times each learner's output; lazily, as `predict` does."""
        return self._answer("raw_score", X)

    def margins(self, X: TableLike, y: Any) -> Floats:
        """Return each row's lead of its own class over the best other one, for rows in memory."""
        self._model_for(X)
        return super().margins(X, y)

    def score(self, X: TableLike, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. For Dask data, the workers count it."""
        if not is_lazy(X):
            return float(super().score(X, y, sample_weight))
        X = by_rows(X, "X")
        return _prediction.accuracy(self._model_for(X._meta), X, y, sample_weight, self.n_jobs)

    def to_local(self) -> AdaBoostClassifier:
        """Return the same fitted model as an `AdaBoostClassifier`, which unpickles without Dask."""
        local = AdaBoostClassifier(**self.get_params(deep=False))
        local.model_, local._seed = self._fitted, self._seed
        return local


def _each_new_round(on_round: Callable[[], object] | None) -> Callable[[int], None]:
    shown = 0

    def catch_up(rounds: int) -> None:
        nonlocal shown
        while on_round is not None and shown < rounds:
            shown += 1
            on_round()

    return catch_up


def _error_has_grown(cluster: Cluster, parts: list[Partition], plan: Plan, model: Ensemble) -> bool:
    (first, total), (last, _) = (
        np.sum(cluster.gather(cluster.map(_weigh_errors, parts, plan, stage)), axis=0)
        for stage in (model.truncate(1), model)
    )
    return bool(last > first + 0.02 * total)


def _weigh_errors(part: Partition, plan: Plan, model: Ensemble) -> tuple[float, float]:
    _, labels, weights = plan.encode(part)
    wrong = model.predict(part.X, n_jobs=1) != plan.classes[labels]
    if weights is None:
        weights = np.ones(len(labels))
    elif plan.class_factors is None:
        weights = weights / plan.largest_weight
    return float(weights @ wrong), float(weights.sum())
