"""The classifier for Dask arrays and frames."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from adaboost_cpp._base import progress
from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._fit import parameters
from adaboost_cpp._fit.rows import Rows, Supervision
from adaboost_cpp._model import Model
from adaboost_cpp._recode import drop_unused_categories
from adaboost_cpp._types import TableLike
from adaboost_cpp.dask import _lockstep, _prediction
from adaboost_cpp.dask._cluster import Cluster, current_client
from adaboost_cpp.dask._partitions import Partition, aligned, by_rows, is_lazy
from adaboost_cpp.dask._plan import Plan

_ALGORITHMS = ("samme", "real", "gentle")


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

    def __init__(
        self,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: int | np.random.RandomState | None = None,
        algorithm: str = "samme",
        criterion: str = "gini",
        splitter: str = "hist",
        max_bins: int = 255,
        max_depth: int | None = 1,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        class_weight: str | Mapping[Any, float] | None = None,
        calibration: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(
            n_estimators=n_estimators,
            learning_rate=learning_rate,
            random_state=random_state,
            algorithm=algorithm,
            criterion=criterion,
            splitter=splitter,
            max_bins=max_bins,
            max_depth=max_depth,
            max_leaf_nodes=max_leaf_nodes,
            min_samples_leaf=min_samples_leaf,
            min_weight_fraction_leaf=min_weight_fraction_leaf,
            categorical_features=categorical_features,
            class_weight=class_weight,
            calibration=calibration,
            n_jobs=n_jobs,
            verbose=verbose,
        )

    def fit(  # type: ignore[override]
        self, X: TableLike, y: Any, sample_weight: Any = None, *, client: Any = None
    ) -> "DaskAdaBoostClassifier":
        """Boost on the cluster. If this fails or is interrupted, an earlier fit stays whole.

        Parameters
        ----------
        X : Dask array or frame of shape (n_samples, n_features)
        y : Dask array or series of shape (n_samples,)
        sample_weight : Dask array or series of shape (n_samples,), default=None
            All three must have the same rows in each partition. Arrays whose chunk sizes are
            known are rechunked to match X.
        client : distributed.Client, default=None
            None takes the current one.

        Returns
        -------
        self
        """
        given = self._parameters()
        self._refuse_unsupported(given)
        parameters.tree_parameters(given, self._defaults())
        collections = aligned(X, y, sample_weight)
        client = current_client(client)
        with client.as_current(), progress(given) as on_round:
            cluster = Cluster(client, collections)
            whole, plan, parts = _lockstep.boost(cluster, given, _each_new_round(on_round))
            model = Model(*drop_unused_categories(whole._core, plan.schema), plan.classes)
            no_rows = Supervision(Rows(np.empty(0), None))
            self._warn_of_learning_rate(model, (cluster, parts, plan), no_rows)
        self.model_, self._seed = model, 0
        return self

    def _refuse_unsupported(self, given: dict[str, Any]) -> None:
        own = self.get_params(deep=False)
        allowed = {name: (value,) for name, value in self._defaults().items() if name not in own}
        allowed |= {"splitter": ("hist",), "algorithm": _ALGORITHMS}  # type: ignore[dict-item]
        for name, choices in allowed.items():
            if (given[name].lower() if name == "algorithm" else given[name]) not in choices:
                raise ValueError(
                    f"{name}={given[name]!r} is not available on Dask. Pass "
                    f"{' or '.join(map(repr, choices))}, or use AdaBoostClassifier on one machine."
                )

    def _learning_rate_did_harm(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> bool:
        cluster, parts, plan = X
        (first, total), (last, _) = (
            np.sum(cluster.gather(cluster.map(_weigh_errors, parts, plan, stage)), axis=0)
            for stage in (model.truncate(1), model)
        )
        return bool(last > first + 0.02 * total)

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

    def score(self, X: TableLike, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. For Dask data, the workers count it."""
        if not is_lazy(X):
            return float(super().score(X, y, sample_weight))
        return _prediction.accuracy(self._fitted, X, y, sample_weight, self.n_jobs)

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


def _weigh_errors(part: Partition, plan: Plan, model: Ensemble) -> tuple[float, float]:
    _, labels, weights = plan.encode(part)
    wrong = model.predict(part.X, n_jobs=1) != plan.classes[labels]
    weights = np.ones(len(labels)) if weights is None else weights / plan.largest_weight
    return float(weights @ wrong), float(weights.sum())
