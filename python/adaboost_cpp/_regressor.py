"""AdaBoost for numeric targets."""

from collections.abc import Collection
from typing import Any, ClassVar, Self

import numpy as np

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.adaboost import BaseAdaBoost
from adaboost_cpp._estimator.boosting import BoostingRegressor
from adaboost_cpp._fit import ranges
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._support.types import TableLike


class AdaBoostRegressor(BoostingRegressor, BaseAdaBoost):
    """AdaBoost.R2 (Drucker 1997): the weighted median of trees that chase the largest residuals.

    Where later rounds make the training error clearly worse, the best prefix of them is kept, and
    ``stop_reason_`` is "best_prefix". Parameters and attributes that are not listed here are those
    of `AdaBoostClassifier`.

    Parameters
    ----------
    estimator : estimator, default=None
        None grows the built-in trees. So does a ``DecisionTreeRegressor`` that sets only options
        which they have. Any other estimator is fitted on rows that are drawn by weight.
    loss : {"linear", "square", "exponential"}, default="linear"
        How a row's residual, as a share of the largest, becomes its loss.
    max_depth : int, None or "auto", default="auto"
        "auto" is 3, or no limit if `max_leaf_nodes` is set.
    sampling : {"auto", "bootstrap", "gradient"} or None, default="auto"
        "auto" and "bootstrap" fit each tree on rows drawn by weight, as scikit-learn does.
        Without a `random_state`, "auto" makes the same draws in every fit. None fits each tree on
        the weights themselves, and deep trees then overfit.
        "gradient" is like None, but chooses the splits on a share of the rows.

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostRegressor
    >>> model = AdaBoostRegressor(random_state=0).fit([[0], [1], [2], [3]] * 5, [1, 1, 5, 5] * 5)
    >>> model.predict([[0.5], [2.5]])
    array([1., 5.])
    """

    _auto_depth = 3
    _ranges: ClassVar[ranges.Ranges] = BaseAdaBoost._ranges | {
        "sampling": (ranges.NONE, ranges.one_of("auto", "bootstrap", "gradient"))
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        loss: str = "linear",
        random_state: int | np.random.RandomState | None = None,
        splitter: str = "exact",
        max_bins: int = 255,
        grid_steps: int = 10,
        max_depth: int | str | None = "auto",
        max_leaf_nodes: int | None = None,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        sampling: str | None = "auto",
        subsample: float = 1.0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.loss = loss
        self.random_state = random_state
        self.splitter = splitter
        self.max_bins = max_bins
        self.grid_steps = grid_steps
        self.max_depth = max_depth
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.categorical_features = categorical_features
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.sampling = sampling
        self.subsample = subsample
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: Any, sample_weight: Any = None) -> Self:
        """Boost on the rows of X. If this fails or is interrupted, an earlier fit stays whole.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            Missing values are allowed.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of zero leaves the row out.

        Returns
        -------
        self
        """
        self._boost(X, y, sample_weight)
        return self

    def _learning_rate_did_harm(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> bool:
        cut_short = model.stop_reason in ("best_prefix", "no_better_than_chance")
        return cut_short and model.n_estimators <= 2 and model.history["error"][0] < 0.5
