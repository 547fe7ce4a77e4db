"""AdaBoost for Dask arrays and frames."""

from functools import partialmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from adaboost_cpp._classifier import AdaBoostClassifier, error_has_grown
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import TableLike
from adaboost_cpp.dask._cluster import Cluster
from adaboost_cpp.dask._estimator import DaskClassifier
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._plan import Plan


class DaskAdaBoostClassifier(DaskClassifier, AdaBoostClassifier):
    """AdaBoost on a Dask cluster. It gives the model of ``AdaBoostClassifier(splitter="hist")``.

    The rows stay on the workers that hold them. If a worker is lost, Dask computes its partitions
    again, and the fit goes on from the rounds so far.

    Parameters and attributes that are not listed here are those of `AdaBoostClassifier`.

    Parameters
    ----------
    algorithm : {"samme", "real", "gentle"}, default="samme"
    splitter : {"hist"}, default="hist"
    n_jobs : int, default=None
        Threads on each worker. None and -1 take as many as the worker has.
    estimator, grid_steps, max_features, sampling, subsample, stop_at_zero_error, warm_start :
        These must keep their defaults.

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

    _local = AdaBoostClassifier
    _choices: ClassVar = {"algorithm": ("samme", "real", "gentle")}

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
    ) -> Self:
        """Boost on the cluster. If this fails or is interrupted, an earlier fit stays whole.

        Parameters
        ----------
        X : Dask array or frame of shape (n_samples, n_features)
        y : Dask array or series of shape (n_samples,)
        sample_weight : Dask array or series of shape (n_samples,), default=None
            All three must have the same rows in each partition. Arrays whose chunk sizes are
            known are rechunked to match X.
        X_val, y_val, sample_weight_val : Dask arrays, frames or series, default=None
            Rows that score each round and drive early stopping.
        client : distributed.Client, default=None
            None takes the current one.

        Returns
        -------
        self
        """
        self._fit_on_cluster((X, y, sample_weight), (X_val, y_val, sample_weight_val), client)
        return self

    def _check_fit(
        self, model: Model, cluster: Cluster, plan: Plan, parts: list[Partition]
    ) -> None:
        def error_of(stage: Ensemble) -> float:
            wrong, total = np.sum(cluster.gather(cluster.map(_weigh_errors, parts, plan, stage)), 0)
            return float(wrong / total)

        self._warn_of_learning_rate(model, lambda: error_has_grown(model, error_of))


def _weigh_errors(part: Partition, plan: Plan, model: Ensemble) -> tuple[float, float]:
    _, labels, weights = plan.encode(part)
    wrong = model.predict(part.X, n_jobs=1) != np.asarray(plan.classes)[labels]
    if weights is None:
        weights = np.ones(len(labels))
    elif plan.class_factors is None:
        weights = weights / plan.largest_weight
    return float(weights @ wrong), float(weights.sum())
