"""Gradient boosting that chooses its own settings."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from adaboost_cpp._estimator.auto import BaseAutoBoost, auto_ranges
from adaboost_cpp._estimator.boosting import BoostingClassifier, BoostingRegressor
from adaboost_cpp._fit.ranges import Ranges
from adaboost_cpp._support.types import Floats, TableLike


class AutoBoostClassifier(BoostingClassifier, BaseAutoBoost):
    """Gradient boosting whose tree size, learning rate and rounds are chosen by cross-validation.

    The result is one ordinary model: the mean of the folds' models, calibrated on their held-out
    rows. Parameters that are not listed here are those of `GradientBoostingClassifier`.

    Parameters
    ----------
    cv : int, splitter or list of pairs of rows, default=5
        A number deals the rows into stratified folds, of which a large table uses only some. All
        splits of a scikit-learn splitter are used. If some rows train no fold, as with
        ``TimeSeriesSplit``, the model is fitted again on all rows with the chosen settings.
    max_depth : int or "auto", default="auto"
        A limit on the trees. 1 gives an additive model, for `step_table` and `scorecard`.
    loss : {"log_loss", "exponential"}, default="log_loss"
    verbose : int, default=0
        Show a progress bar for each setting that is tried.

    Attributes
    ----------
    cv_score_ : float
        What `score` gives for the out-of-fold predictions: the accuracy, or a regressor's R².
        NaN if no row could be held out.
    cv_loss_ : float
        Their log loss, or a regressor's `loss`. Unlike the score, it follows `class_weight`.
    cv_predictions_ : ndarray of shape (n_samples, n_classes) or (n_samples,)
        The out-of-fold probabilities, or a regressor's predictions. NaN for a row that no fold
        held out.
    best_params_ : dict
        Each fold's settings, as arguments for `GradientBoostingClassifier` or its regressor.
    cv_results_ : dict of list
        Each setting that was tried, with its held-out loss, for ``DataFrame(cv_results_)``.
    n_folds_ : int
        The number of folds that were used.
    estimators_ : sequence
        The trees, round after round. Unlike `GradientBoostingClassifier`'s, it is flat.
    model_, classes_, n_estimators_, history_, feature_importances_ :
        As for `AdaBoostClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from adaboost_cpp import AutoBoostClassifier
    >>> model = AutoBoostClassifier(random_state=0).fit(*load_wine(return_X_y=True))
    >>> model.n_folds_, model.cv_score_ > 0.95
    (5, True)
    """

    _ranges: ClassVar[Ranges] = auto_ranges("classification")

    def __init__(
        self,
        *,
        cv: Any = 5,
        max_depth: int | str | None = "auto",
        loss: str = "log_loss",
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        self.cv = cv
        self.max_depth = max_depth
        self.loss = loss
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.class_weight = class_weight
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: TableLike, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Choose the settings and fit. If this fails or is interrupted, an earlier fit stays whole.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            Missing values are allowed.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of zero leaves the row out.
        groups : array-like of shape (n_samples,), default=None
            The rows of a group, such as a customer's, are held out together. A splitter is passed
            the groups.

        Returns
        -------
        self
        """
        self._search(X, y, sample_weight, groups)
        return self

    def decision_function(self, X: TableLike) -> Floats:
        """Return `raw_score`: the log odds, or with the exponential loss, half of them."""
        return super().decision_function(X)


class AutoBoostRegressor(BoostingRegressor, BaseAutoBoost):
    """Gradient boosting for numbers, with its settings chosen by cross-validation.

    `loss`, `alpha` and `tweedie_power` are those of `GradientBoostingRegressor`. The other
    parameters and the attributes are those of `AutoBoostClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from adaboost_cpp import AutoBoostRegressor
    >>> X, y = make_friedman1(500, random_state=0)
    >>> AutoBoostRegressor(random_state=0).fit(X, y).cv_score_ > 0.85
    True
    """

    _ranges: ClassVar[Ranges] = auto_ranges("regression")

    def __init__(
        self,
        *,
        cv: Any = 5,
        max_depth: int | str | None = "auto",
        loss: str = "squared_error",
        alpha: float = 0.9,
        tweedie_power: float = 1.5,
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
    ) -> None:
        self.cv = cv
        self.max_depth = max_depth
        self.loss = loss
        self.alpha = alpha
        self.tweedie_power = tweedie_power
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: TableLike, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Fit, as `AutoBoostClassifier.fit` does. `y` holds one number per row."""
        self._search(X, y, sample_weight, groups)
        return self

    def raw_score(self, X: TableLike) -> Floats:
        """Return `predict`, or for a loss with a log link, its logarithm."""
        return self._model_for(X).raw_score(X, n_jobs=self.n_jobs)
