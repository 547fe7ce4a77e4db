"""Random forests, on the trees that boosting grows."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from adaboost_cpp._estimator.bagging import BaseForest
from adaboost_cpp._estimator.scoring import Classifies, Regresses
from adaboost_cpp._fit import ranges
from adaboost_cpp._support.types import Array, Floats, TableLike


class RandomForestClassifier(Classifies, BaseForest):
    """A random forest (Breiman 2001): the mean class shares of trees on bootstrap samples.

    Parameters and attributes that are not listed here are those of `AdaBoostClassifier`.

    Parameters
    ----------
    n_estimators : int, default=100
    max_depth : int, default=None
    min_samples_split : int or float, default=2
        The fewest rows in a node that is split, as a number or a fraction.
    min_weight_fraction_leaf : float, default=0.0
        The least share of a tree's draws, or weight, in a leaf.
    max_features : int, float, "sqrt", "log2" or None, default="sqrt"
        How many features to draw at each node. With None, the forest is bagged trees.
    min_impurity_decrease : float, default=0.0
        The least drop in impurity of a split, times its node's share of the weight.
    ccp_alpha : float, default=0.0
        The price of a leaf in cost-complexity pruning, in the same unit.
    bootstrap : bool, default=True
        Grow each tree on rows drawn with replacement, in proportion to their weights. Otherwise
        each tree sees all rows with their weights.
    max_samples : int or float, default=None
        The draws for each tree, as a number or, for a float, a multiple of the rows' total
        weight. None is one per row.
    oob_score : bool or callable, default=False
        Score each row with the trees that did not draw it: by accuracy, or ``metric(y, y_pred)``.
        Rows so heavy that nearly every tree draws them are scored by extra trees.
    n_jobs : int, default=None
        Threads. None and -1 use every core. The model does not depend on it.

    Attributes
    ----------
    oob_score_ : float
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        The out-of-bag probabilities; NaN for a row that every tree drew.

    Examples
    --------
    >>> from adaboost_cpp import RandomForestClassifier
    >>> X, y = [[x] for x in range(20)], ["low"] * 10 + ["high"] * 10
    >>> RandomForestClassifier(random_state=0).fit(X, y).predict([[2], [17]]).tolist()
    ['low', 'high']
    """

    _algorithm = "forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool | Callable[[Array, Array], float] = False,
        class_weight: str | Mapping[Any, float] | None = None,
        splitter: str = "exact",
        max_bins: int = 255,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        random_state: int | np.random.RandomState | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.class_weight = class_weight
        self.splitter = splitter
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.random_state = random_state
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees. If this fails or is interrupted, an earlier fit stays whole.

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
        self._grow(X, y, sample_weight)
        return self

    @property
    def oob_decision_function_(self) -> Floats:
        return np.asarray(self._out_of_bag_part(0))

    def raw_score(self, X: TableLike) -> Floats:
        """Return `predict_proba`; with two classes, the second probability minus the first."""
        return self._model_for(X).raw_score(X, n_jobs=self.n_jobs)

    def predict_proba(self, X: TableLike) -> Floats:
        """Return the mean, over the trees, of each class's share of the row's leaf."""
        return self._model_for(X).predict_proba(X, n_jobs=self.n_jobs)

    def predict_log_proba(self, X: TableLike) -> Floats:
        """Return the logarithm of `predict_proba`: minus infinity where no leaf has the class."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class RandomForestRegressor(Regresses, BaseForest):
    """A random forest (Breiman 2001): the mean prediction of trees on bootstrap samples.

    Parameters and attributes that are not listed here are those of `RandomForestClassifier`.

    Parameters
    ----------
    criterion : "squared_error", default="squared_error"
    max_features : int, float, "sqrt", "log2" or None, default=1.0
        All features by default, which makes the forest bagged trees.
    oob_score : bool or callable, default=False
        Score each row with the trees that did not draw it: by R², or ``metric(y, y_pred)``.

    Attributes
    ----------
    oob_prediction_ : ndarray of shape (n_samples,)
        NaN for a row that every tree drew.

    Examples
    --------
    >>> from adaboost_cpp import RandomForestRegressor
    >>> X, y = [[x] for x in range(20)], [1.0] * 10 + [5.0] * 10
    >>> RandomForestRegressor(random_state=0).fit(X, y).predict([[2], [17]])
    array([1., 5.])
    """

    _algorithm = "regression_forest"
    _ranges: ClassVar[ranges.Ranges] = {"criterion": (ranges.one_of("squared_error"),)}

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool | Callable[[Array, Array], float] = False,
        splitter: str = "exact",
        max_bins: int = 255,
        categorical_features: str | Collection[Any] | None = "from_dtype",
        monotonic_cst: Collection[Any] | None = None,
        interaction_cst: str | Collection[Collection[int | str]] | None = None,
        random_state: int | np.random.RandomState | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.splitter = splitter
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.monotonic_cst = monotonic_cst
        self.interaction_cst = interaction_cst
        self.random_state = random_state
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: TableLike, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees, as `RandomForestClassifier.fit` does. `y` holds one number per row."""
        self._grow(X, y, sample_weight)
        return self

    @property
    def oob_prediction_(self) -> Floats:
        return np.asarray(self._out_of_bag_part(0))
