"""Gradient boosting for Dask arrays and frames."""

from functools import partialmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

from adaboost_cpp import _core
from adaboost_cpp._gradient_boosting import GradientBoostingClassifier, GradientBoostingRegressor
from adaboost_cpp._support.types import TableLike
from adaboost_cpp.dask._estimator import DaskClassifier, DaskEstimator


def _losses(task: str) -> tuple[str, ...]:
    """Those whose leaves need only sums over rows, and no quantiles."""
    return tuple(name for name, kind in _core.gradient_losses().items() if kind == (task, True))


class DaskGradientBoosting(DaskEstimator):
    def fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
        monitor: Any = None,
        *,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        client: Any = None,
    ) -> Self:
        """Boost on the cluster, as `DaskAdaBoostClassifier.fit` does. `monitor` must be None."""
        if monitor is not None:
            raise ValueError(
                "monitor is not available on Dask. Use early_stopping, or read history_ afterwards."
            )
        self._fit_on_cluster((X, y, sample_weight), (X_val, y_val, sample_weight_val), client)
        return self


class DaskGradientBoostingClassifier(
    DaskGradientBoosting, DaskClassifier, GradientBoostingClassifier
):
    """Gives the model of ``GradientBoostingClassifier(splitter="hist")`` on a Dask cluster.

    The rows stay on the workers that hold them. If a worker is lost, Dask computes its partitions
    again, and the fit goes on from the rounds so far.

    Parameters and attributes that are not listed here are those of `GradientBoostingClassifier`.

    Parameters
    ----------
    splitter : {"hist"}, default="hist"
    n_jobs : int, default=None
        Threads on each worker. None and -1 take as many as the worker has.
    verbose : int, default=0
        Show a progress bar.
    init, max_features, sampling, subsample, warm_start :
        These must keep their defaults.

    Examples
    --------
    >>> import dask.array as da
    >>> from distributed import Client
    >>> from adaboost_cpp.dask import DaskGradientBoostingClassifier
    >>> X = da.arange(100, chunks=25)[:, None]
    >>> with Client(host="tcp://127.0.0.1", processes=False, dashboard_address=None):
    ...     model = DaskGradientBoostingClassifier(n_estimators=9).fit(X, X[:, 0] >= 60)
    ...     print(model.predict(X).sum().compute())
    40
    """

    _local = GradientBoostingClassifier
    _choices: ClassVar = {"loss": _losses("classification")}

    if not TYPE_CHECKING:
        __init__ = partialmethod(GradientBoostingClassifier.__init__, splitter="hist")


class DaskGradientBoostingRegressor(DaskGradientBoosting, GradientBoostingRegressor):
    """Gives the model of ``GradientBoostingRegressor(splitter="hist")`` on a Dask cluster.

    It differs from that class as `DaskGradientBoostingClassifier` does from its own.

    Parameters
    ----------
    loss : {"squared_error", "poisson", "gamma", "tweedie"}, default="squared_error"
        The other losses need the quantiles of each leaf's rows, and are refused.

    Examples
    --------
    >>> import dask.array as da
    >>> from distributed import Client
    >>> from adaboost_cpp.dask import DaskGradientBoostingRegressor
    >>> X = da.arange(100, chunks=25)[:, None]
    >>> with Client(host="tcp://127.0.0.1", processes=False, dashboard_address=None):
    ...     model = DaskGradientBoostingRegressor().fit(X, X[:, 0] // 50)
    ...     print(round(model.score(X, X[:, 0] // 50), 3))
    1.0
    """

    _local = GradientBoostingRegressor
    _choices: ClassVar = {"loss": _losses("regression")}

    if not TYPE_CHECKING:
        __init__ = partialmethod(GradientBoostingRegressor.__init__, splitter="hist")
