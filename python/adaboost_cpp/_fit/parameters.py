"""From an estimator's parameters to the core's options."""

import math
from collections.abc import Mapping
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit.ranges import LARGEST, check_tree_parameter
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._support.warnings import warn_caller

TREE_PARAMETERS = (
    "criterion",
    "max_depth",
    "max_leaf_nodes",
    "min_samples_leaf",
    "min_samples_split",
    "min_weight_fraction_leaf",
    "max_features",
    "min_impurity_decrease",
    "ccp_alpha",
)
_BUILT_IN_ONLY = (
    *("splitter", "max_bins", "grid_steps", "categorical_features"),
    *("monotonic_cst", "interaction_cst"),
)


def own_tree(given: dict[str, Any], auto_depth: int | None = None) -> dict[str, Any]:
    """The ensemble's own tree parameters. `auto_depth` is the depth that "auto" stands for."""
    tree = {name: given[name] for name in TREE_PARAMETERS if name in given}
    if tree["max_depth"] == "auto":
        tree["max_depth"] = auto_depth if tree["max_leaf_nodes"] is None else None
    return tree


def tree_of_estimator(
    given: dict[str, Any], defaults: dict[str, Any], *, regression: bool
) -> dict[str, Any] | None:
    """The parameters of the built-in tree that can replace ``estimator``, or None if none can."""
    estimator = given["estimator"]
    obstacle = _why_not_built_in(estimator, regression)
    native = None if obstacle else _parameters_of_tree(estimator)
    if obstacle and given.get("algorithm", "samme").lower() != "samme":
        raise ValueError(
            f"algorithm={given['algorithm']!r} needs the built-in trees, which cannot stand in for "
            f"{obstacle}. Pass algorithm='samme', or do without it."
        )
    if obstacle and given["sampling"] == "gradient":
        raise ValueError(
            f"sampling='gradient' needs the built-in trees, which cannot stand in for {obstacle}."
        )
    for name in TREE_PARAMETERS + (_BUILT_IN_ONLY if native is None else ()):
        if name in given and _differs(given[name], defaults[name]):
            raise ValueError(
                f"{name}={given[name]!r} is for the built-in trees, and would be ignored with "
                f"estimator={estimator!r}. Set it on the estimator, or pass no estimator."
            )
    return native


def _differs(value: Any, default: Any) -> bool:
    return value is not default and not np.array_equal(value, default)


def sklearn_tree(regression: bool) -> Any:
    """The class of scikit-learn's tree. Importing it takes longer than a small fit."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    return DecisionTreeRegressor if regression else DecisionTreeClassifier


@cache
def _tree_defaults(regression: bool) -> dict[str, Any]:
    return dict(sklearn_tree(regression)().get_params())


def _why_not_built_in(estimator: Any, regression: bool) -> str | None:
    if type(estimator) is not sklearn_tree(regression):
        return f"a {type(estimator).__name__}"
    criteria = ("squared_error",) if regression else ("gini", "entropy", "log_loss")
    if estimator.criterion not in criteria:
        return f"a tree with criterion={estimator.criterion!r}"
    for name, default in _tree_defaults(regression).items():
        value = getattr(estimator, name)
        if name not in (*TREE_PARAMETERS, "random_state") and _differs(value, default):
            return f"a tree with {name}={value!r}"
    return None


def _parameters_of_tree(estimator: Any) -> dict[str, Any]:
    native = {name: getattr(estimator, name) for name in TREE_PARAMETERS}
    for name, value in native.items():
        if name != "criterion":
            check_tree_parameter(name, value)
    return native


def core_options(given: dict[str, Any], algorithm: str, seed: int) -> _core.Options:
    """The options of the parameters that the core knows by the same name."""
    options = _core.Options()
    for name in (
        "n_estimators", "learning_rate", "loss", "splitter", "max_bins", "grid_steps", "subsample",
        "early_stopping", "n_iter_no_change", "scoring", "stop_at_zero_error", "calibration",
        "tweedie_power", "l2_regularization", "tol",
    ):  # fmt: skip
        if name in given:
            setattr(options, name, given[name])
    options.algorithm = algorithm
    sampling = given.get("sampling") or "none"
    options.sampling = "bootstrap" if sampling == "auto" else sampling
    options.n_jobs = given["n_jobs"] or 0
    options.random_state = seed
    return options


def gradient_options(given: dict[str, Any], seed: int) -> _core.Options:
    """The core's own `loss` is that of AdaBoost.R2."""
    shared = {name: value for name, value in given.items() if name != "loss"}
    options = core_options(shared, "gradient_boosting", seed)
    options.gradient_loss = given["loss"]
    options.quantile = given.get("alpha", options.quantile)
    return options


def forest_options(
    given: dict[str, Any], algorithm: str, seed: int, supervision: Supervision
) -> _core.Options:
    options = core_options(given, algorithm, seed)
    options.sampling = "bootstrap" if given["bootstrap"] else "none"
    options.subsample = _count_draws(given, supervision) / supervision.training.count()
    return options


def _count_draws(given: dict[str, Any], supervision: Supervision) -> int:
    """As in scikit-learn, a float is a multiple of the rows' total weight."""
    training, class_weight = supervision.training, given.get("class_weight")
    wanted, rows = given["max_samples"], training.count()
    if wanted is None or isinstance(wanted, Integral):
        return rows if wanted is None else int(wanted)
    weights = supervision.sample_weight
    # Balancing moves weight between the classes, and leaves the total as it is.
    if isinstance(class_weight, Mapping) and training.weights is not None:
        weights = training.weights * supervision.weight_unit(class_weight)
    total = rows if weights is None else float(weights.sum())
    draws = float(wanted) * total
    cause = f"max_samples={wanted} times the rows' total weight, {total:.6g},"
    remedy = "Pass the number of draws as an integer."
    if draws > LARGEST:
        raise ValueError(f"{cause} is more than the {LARGEST:,} draws a tree may have. {remedy}")
    count = max(1, int(draws))
    if count < max(10, rows ** (1 / 3)):
        warn_caller(f"{cause} results in a low number ({count}) of bootstrap samples. {remedy}")
    return count


def set_tree_options(
    options: _core.Options, tree: dict[str, Any], rows: int, features: int
) -> None:
    criterion = tree.get("criterion", "gini")
    # For squared error, by any of scikit-learn's names, the core takes its default criterion.
    squared = criterion in ("squared_error", "friedman_mse", "deprecated")
    options.criterion = "gini" if squared else {"log_loss": "entropy"}.get(criterion, criterion)
    options.max_depth = min(tree["max_depth"] or 0, LARGEST)
    options.max_leaf_nodes = min(tree["max_leaf_nodes"] or 0, LARGEST)
    least = tree["min_samples_leaf"]
    options.min_samples_leaf = min(least if least >= 1 else math.ceil(least * rows), LARGEST)
    least = tree.get("min_samples_split", 2)
    least = int(least) if isinstance(least, Integral) else math.ceil(least * rows)
    options.min_samples_split = min(max(2, least), LARGEST)
    options.min_weight_fraction_leaf = tree.get("min_weight_fraction_leaf", 0.0)
    options.min_impurity_decrease = tree.get("min_impurity_decrease", 0.0)
    options.ccp_alpha = tree.get("ccp_alpha", 0.0)
    drawn = count_features(tree["max_features"], features)
    options.max_features = 0 if drawn >= features else drawn


def count_features(max_features: Any, features: int) -> int:
    """How many features a node draws."""
    if max_features is None or isinstance(max_features, Integral):
        return int(max_features or features)
    if isinstance(max_features, str):
        return max(1, int(math.sqrt(features) if max_features == "sqrt" else math.log2(features)))
    return max(1, int(max_features * features))
