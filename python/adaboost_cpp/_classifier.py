"""AdaBoost for classes."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Self

import numpy as np

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.adaboost import BaseAdaBoost
from adaboost_cpp._estimator.boosting import BoostingClassifier
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._support.types import TableLike


class AdaBoostClassifier(BoostingClassifier, BaseAdaBoost):
    """AdaBoost for two or more classes. The defaults give scikit-learn's model.

    Parameters
    ----------
    estimator : estimator, default=None
        None grows the built-in trees. So does a ``DecisionTreeClassifier`` that sets only
        options which they have. Any other estimator is boosted through its own ``fit``.
    n_estimators : int, default=50
        The most rounds to run.
    learning_rate : float, default=1.0
        Scales each learner's weight.
    random_state : int or RandomState, default=None
        Matters only with sampling, `max_features`, a validation split, or a random estimator.
    algorithm : {"samme", "real", "gentle", "logit", "samme.r"}, default="samme"
        Discrete AdaBoost, Real AdaBoost, Gentle AdaBoost, LogitBoost or SAMME.R; any letter case.
    criterion : {"gini", "entropy", "error"}, default="gini"
        What a split minimises. "error" is the textbook stump. LogitBoost uses squared error.
    splitter : {"exact", "hist", "grid"}, default="exact"
        Try every threshold, the edges of `max_bins` quantile bins, or `grid_steps` equal steps.
    max_bins : int, default=255
    grid_steps : int, default=10
    max_depth : int, None or "auto", default="auto"
        "auto" is 1 (for regression, 3), or no limit if `max_leaf_nodes` is set.
    max_leaf_nodes : int, default=None
        Grows the best split first. A number given as `max_depth` still applies.
    min_samples_leaf : int or float, default=1
        A number of rows, or a fraction of them.
    min_weight_fraction_leaf : float, default=0.0
        The least share of a round's weight in a leaf.
    max_features : int, float, "sqrt" or "log2", default=None
        How many features to draw at each node.
    categorical_features : "from_dtype", None or list, default="from_dtype"
        A data frame's text, category and enum columns are split on subsets of their values. A
        list of names, positions or flags adds other columns. None makes no column categorical.
    monotonic_cst : list or dict, default=None
        For each feature, or by name or position: 1 if the prediction must not fall as the feature
        rises, -1 if it must not rise, or 0. With two classes, that is the second's probability.
    interaction_cst : list of groups, "pairwise" or "no_interactions", default=None
        The features on a path through a tree must share a group of names or positions. Those in
        no group form one more. The words allow any two features on a path, or only one.
    class_weight : "balanced" or dict, default=None
        Multiplies the rows' first weights.
    sampling : {"bootstrap", "balanced", "gradient"}, default=None
        Fit each learner on rows drawn by weight, or on equally many of each class (RUSBoost).
        "gradient" only chooses the splits on rows drawn by weight, which is faster on large
        tables; `subsample` is their share, and at 1.0 it is chosen from the table's size.
    subsample : float, default=1.0
        The fraction of rows that each learner sees.
    early_stopping : bool, default=False
        Stop when the validation score has not improved for `n_iter_no_change` rounds, and keep
        the best round. Without ``X_val``, a stratified `validation_fraction` is held out.
    validation_fraction : float, default=0.1
    n_iter_no_change : int, default=20
    scoring : {"loss", "error"}, default="loss"
        Early stopping's score: the log loss at its best temperature, or the error rate.
    stop_at_zero_error : bool, default=False
        Stop once every training row is classified correctly.
    warm_start : bool, default=False
        Keep the rounds of the last fit, and add more up to `n_estimators`.
    calibration : {"auto", "logit", "sklearn"}, default="auto"
        Probabilities are the softmax of twice the raw scores times a temperature. "auto" fits it
        on the validation rows, or estimates it without them; "logit" takes 1; "sklearn" gives
        scikit-learn's numbers. No choice changes `predict`.
    n_jobs : int, default=None
        Threads. None and -1 use every core that the process may use. The model does not
        depend on it.
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    model_ : Model
        The immutable predictor.
    classes_, n_classes_ :
        The labels in y, and their number. One without training weight has the probability 0.
    estimators_ : sequence
        The learners; built-in trees as read-only views.
    estimator_weights_, estimator_errors_ : ndarray of shape (n_estimators_,)
    n_estimators_ : int
        The number of rounds kept.
    stop_reason_ : str
    history_ : dict of ndarray
        By round: "error", "alpha", "normalizer" and "temperature"; with validation rows also
        "validation_loss" and "validation_error".
    feature_importances_, n_features_in_, feature_names_in_ :
        As in scikit-learn.

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier
    >>> X, y = [[x] for x in range(10)], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    >>> model = AdaBoostClassifier(n_estimators=3, criterion="error").fit(X, y)
    >>> model.history_["alpha"].round(4)
    array([0.4236, 0.6496, 0.752 ])
    >>> model.score(X, y)
    1.0
    """

    _auto_depth = 1

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: int | np.random.RandomState | None = None,
        algorithm: str = "samme",
        criterion: str = "gini",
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
        class_weight: str | Mapping[Any, float] | None = None,
        sampling: str | None = None,
        subsample: float = 1.0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 20,
        scoring: str = "loss",
        stop_at_zero_error: bool = False,
        warm_start: bool = False,
        calibration: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.algorithm = algorithm
        self.criterion = criterion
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
        self.class_weight = class_weight
        self.sampling = sampling
        self.subsample = subsample
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.scoring = scoring
        self.stop_at_zero_error = stop_at_zero_error
        self.warm_start = warm_start
        self.calibration = calibration
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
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
            A weight of zero leaves the row out, and a whole number repeats it.
        X_val, y_val, sample_weight_val : default=None
            Rows that score each round, calibrate the probabilities and drive early stopping.

        Returns
        -------
        self
        """
        self._boost(X, y, sample_weight, X_val, y_val, sample_weight_val)
        return self

    def _learning_rate_did_harm(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> bool:
        y, weights = supervision.training.y, supervision.training.weights
        labels = np.asarray(model.classes)[y]
        weights = None if weights is None else weights / weights.max()
        return error_has_grown(
            model,
            lambda stage: np.average(stage.predict(X, n_jobs=self.n_jobs) != labels, None, weights),
        )


def error_has_grown(model: Ensemble, error_of: Callable[[Ensemble], Any]) -> bool:
    """Whether the training error is clearly above that of the first round alone."""
    return model.n_estimators > 1 and bool(error_of(model) > error_of(model.truncate(1)) + 0.02)
