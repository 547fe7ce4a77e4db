"""Gradient boosting, on the trees and the round loop of AdaBoost."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from adaboost_cpp._estimator.boosting import BoostingClassifier, BoostingRegressor
from adaboost_cpp._estimator.gradient_boosting import BaseGradientBoosting, Monitor, ranges_for
from adaboost_cpp._fit.ranges import Ranges
from adaboost_cpp._support.types import Array, Floats, TableLike


class GradientBoostingClassifier(BoostingClassifier, BaseGradientBoosting):
    """Gradient boosting (Friedman 2001) for classes. The defaults give scikit-learn's model.

    Parameters and attributes that are not listed here are those of `AdaBoostClassifier` and
    `RandomForestClassifier`.

    Parameters
    ----------
    loss : {"log_loss", "exponential"}, default="log_loss"
        "exponential" is AdaBoost's loss, for two classes.
    learning_rate : float, default=0.1
    n_estimators : int, default=100
        The most rounds to run. With more than two classes, a round grows a tree for each.
    subsample : float, default=1.0
        The fraction of rows that each round sees. The others give the out-of-bag scores.
    criterion : {"squared_error", "newton"}, default="squared_error"
        Split by the squared error of the gradient, as scikit-learn does, or by the gain of a
        Newton step, as LightGBM does.
    max_depth : int, None or "auto", default=3
        It also applies beside `max_leaf_nodes`. "auto" is 3, or no limit if that is set.
    init : estimator or "zero", default=None
        What boosting starts from. None is the best constant. A model that starts from an
        estimator can be pickled, but not saved as JSON, explained or exported.
    n_iter_no_change : int, default=None
        Alone, it stops by scikit-learn's rule, on its split of the rows, and keeps every round.
        With `early_stopping` it is the patience, and None means 20.
    tol : float, default=1e-4
        The least improvement of the validation score that counts. For a regressor with
        `early_stopping`, it is a share of the best loss so far.
    l2_regularization : float, default=0.0
        Added to each leaf's sum of hessians, which shrinks the values of small leaves.
    splitter : {"exact", "hist"}, default="exact"
    sampling : "gradient", default=None
        Choose splits on rows drawn by the size of their gradient; leaves get their values from
        all rows. `subsample` is the share drawn, and at 1.0 it is chosen from the table's size.
    early_stopping : bool, default=False
        Stop when the validation score has stalled, and keep the best round. Without ``X_val``,
        `validation_fraction` of the rows is held out.
    scoring : {"loss", "error", "auc"}, default="loss"
        The validation score. With more than two classes, "auc" is the mean of each class's
        against the rest.
    verbose : int, default=0
        Print the training loss: with 1, ever more rarely; with 2, after each round.

    Attributes
    ----------
    estimators_ : ndarray of shape (n_estimators_, n_trees_per_iteration_)
        The trees, as read-only views.
    train_score_ : ndarray of shape (n_estimators_,)
        The loss after each round, on the rows that it saw. As in scikit-learn, the log loss of two
        classes is doubled.
    oob_scores_, oob_improvement_, oob_score_ :
        With `subsample` below 1: the loss on the other rows, its drop in each round, and its
        last value.
    history_ : dict of ndarray
        By round: "alpha" and "train_loss"; with validation rows also "validation_loss",
        "validation_score" and, for classes, "validation_error".
    init_, max_features_, n_trees_per_iteration_ :
        As in scikit-learn.

    Examples
    --------
    >>> from adaboost_cpp import GradientBoostingClassifier
    >>> X, y = [[x] for x in range(20)], ["low"] * 10 + ["high"] * 10
    >>> GradientBoostingClassifier().fit(X, y).predict([[2], [17]]).tolist()
    ['low', 'high']
    """

    _ranges: ClassVar[Ranges] = ranges_for(
        "classification", "predict_proba", "loss", "error", "auc"
    )

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        criterion: str = "squared_error",
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | str | None = 3,
        min_impurity_decrease: float = 0.0,
        init: Any = None,
        random_state: int | np.random.RandomState | None = None,
        max_features: float | str | None = None,
        verbose: int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        ccp_alpha: float = 0.0,
        l2_regularization: float = 0.0,
        splitter: str = "exact",
        max_bins: int = 255,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        sampling: str | None = None,
        early_stopping: bool = False,
        scoring: str = "loss",
        n_jobs: int | None = None,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.criterion = criterion
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.min_impurity_decrease = min_impurity_decrease
        self.init = init
        self.random_state = random_state
        self.max_features = max_features
        self.verbose = verbose
        self.max_leaf_nodes = max_leaf_nodes
        self.warm_start = warm_start
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.ccp_alpha = ccp_alpha
        self.l2_regularization = l2_regularization
        self.splitter = splitter
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.class_weight = class_weight
        self.sampling = sampling
        self.early_stopping = early_stopping
        self.scoring = scoring
        self.n_jobs = n_jobs

    def fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
        monitor: Monitor | None = None,
        *,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Boost on the rows of X. If this fails or is interrupted, an earlier fit stays whole.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            Missing values are allowed.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of zero leaves the row out.
        monitor : callable, default=None
            ``monitor(i, estimator, info)`` is called after round i, and ends the fit if it
            returns True. That estimator has ``train_score_`` and the out-of-bag scores so far,
            but no trees. ``info["history"]`` also has the validation scores.
        X_val, y_val, sample_weight_val : default=None
            Rows that score each round and drive early stopping.

        Returns
        -------
        self
        """
        self._boost(monitor, X, y, sample_weight, X_val, y_val, sample_weight_val)
        return self

    def apply(self, X: TableLike) -> Array:
        """Return each row's leaf in each tree, by row, round and tree of the round."""
        return self._leaves(X)

    def decision_function(self, X: TableLike) -> Floats:
        """Return `raw_score`: the log odds, or with the exponential loss, half of them."""
        return super().decision_function(X)

    def staged_decision_function(self, X: TableLike) -> Iterator[Floats]:
        """Yield `decision_function` after each round; as in scikit-learn, always as columns."""
        for scores in super().staged_decision_function(X):
            yield scores[:, None] if scores.ndim == 1 else scores


class GradientBoostingRegressor(BoostingRegressor, BaseGradientBoosting):
    """Gradient boosting (Friedman 2001) for numbers. The defaults give scikit-learn's model.

    Parameters and attributes that are not listed here are those of `GradientBoostingClassifier`.

    Parameters
    ----------
    loss : str, default="squared_error"
        "squared_error", "absolute_error", "huber" or "quantile"; or, with a log link, "poisson"
        and "tweedie" for y of 0 or more, and "gamma" for y above 0.
    alpha : float, default=0.9
        The quantile to predict; for "huber", that of the errors at which the loss turns linear.
    tweedie_power : float, default=1.5
        From 1, which is Poisson's loss, to 2, which is the gamma's.
    scoring : "loss", default="loss"

    Examples
    --------
    >>> from adaboost_cpp import GradientBoostingRegressor
    >>> X, visits = [[x] for x in range(20)], [1] * 10 + [5] * 10
    >>> GradientBoostingRegressor(loss="poisson").fit(X, visits).predict([[2], [17]]).round(2)
    array([1., 5.])
    """

    _ranges: ClassVar[Ranges] = ranges_for("regression", "predict", "loss")

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        criterion: str = "squared_error",
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | str | None = 3,
        min_impurity_decrease: float = 0.0,
        init: Any = None,
        random_state: int | np.random.RandomState | None = None,
        max_features: float | str | None = None,
        alpha: float = 0.9,
        verbose: int = 0,
        max_leaf_nodes: int | None = None,
        warm_start: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        ccp_alpha: float = 0.0,
        tweedie_power: float = 1.5,
        l2_regularization: float = 0.0,
        splitter: str = "exact",
        max_bins: int = 255,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        sampling: str | None = None,
        early_stopping: bool = False,
        scoring: str = "loss",
        n_jobs: int | None = None,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.criterion = criterion
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.min_impurity_decrease = min_impurity_decrease
        self.init = init
        self.random_state = random_state
        self.max_features = max_features
        self.alpha = alpha
        self.verbose = verbose
        self.max_leaf_nodes = max_leaf_nodes
        self.warm_start = warm_start
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.ccp_alpha = ccp_alpha
        self.tweedie_power = tweedie_power
        self.l2_regularization = l2_regularization
        self.splitter = splitter
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.sampling = sampling
        self.early_stopping = early_stopping
        self.scoring = scoring
        self.n_jobs = n_jobs

    def fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
        monitor: Monitor | None = None,
        *,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Boost, as `GradientBoostingClassifier.fit` does. `y` holds one number per row."""
        self._boost(monitor, X, y, sample_weight, X_val, y_val, sample_weight_val)
        return self

    def raw_score(self, X: TableLike) -> Floats:
        """Return `predict`, or for a loss with a log link, its logarithm."""
        return self._model_for(X).raw_score(X, n_jobs=self.n_jobs)

    def apply(self, X: TableLike) -> Array:
        """Return each row's leaf in each tree, of shape (n_samples, n_estimators_)."""
        return self._leaves(X)[:, :, 0]
