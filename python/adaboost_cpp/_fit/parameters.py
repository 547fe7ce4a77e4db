"""Each parameter's range, and its way into the core's options."""

import math
from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_random_state

from adaboost_cpp import _core
from adaboost_cpp._warnings import warn_caller

_LARGEST = 2**31 - 1
TREE_PARAMETERS = (
    "criterion",
    "max_depth",
    "max_leaf_nodes",
    "min_samples_leaf",
    "min_samples_split",
    "min_weight_fraction_leaf",
    "max_features",
)
_BINNING_PARAMETERS = ("splitter", "max_bins", "grid_steps", "categorical_features")
_TREE_DEFAULTS = {
    tree: tree().get_params() for tree in (DecisionTreeClassifier, DecisionTreeRegressor)
}


class _Range(NamedTuple):
    description: str
    types: Any
    holds: Callable[[Any], bool] = lambda _: True


def _integer(low: int, high: int | None = None) -> _Range:
    description = (
        f"an integer of at least {low}" if high is None else f"an integer from {low} to {high}"
    )
    return _Range(description, Integral, lambda value: low <= value <= (high or value))


def _one_of(*names: str) -> _Range:
    listed = ", ".join(map(repr, names))
    return _Range(f"one of {listed}" if names[1:] else listed, str, names.__contains__)


_NONE = _Range("None", type(None))
_FLAG = _Range("True or False", bool | np.bool_)
_FRACTION = _Range("a fraction between 0 and 1", Real, lambda value: 0 < value < 1)
_SHARE = _Range("a fraction above 0, up to 1", Real, lambda value: 0 < value <= 1)
_ALGORITHM = _one_of("samme", "real", "gentle", "logit", "samme.r")

_RANGES: dict[str, tuple[_Range, ...]] = {
    "estimator": (
        _NONE,
        _Range(
            "an object with fit and predict",
            object,
            lambda value: (
                hasattr(value, "fit") and hasattr(value, "predict") and not isinstance(value, type)
            ),
        ),
    ),
    "n_estimators": (_integer(1, _LARGEST),),
    "learning_rate": (
        _Range(
            "a positive number from 1e-100 to 1e100", Real, lambda value: 1e-100 <= value <= 1e100
        ),
    ),
    "random_state": (_NONE, _integer(0, 2**32 - 1), _Range("a RandomState", np.random.RandomState)),
    "algorithm": (_ALGORITHM._replace(holds=lambda value: _ALGORITHM.holds(value.lower())),),
    "loss": (_one_of("linear", "square", "exponential"),),
    "criterion": (_one_of("gini", "entropy", "log_loss", "error"),),
    "splitter": (_one_of("exact", "hist", "grid"),),
    "max_bins": (_integer(2, 255),),
    "grid_steps": (_integer(1, _core.MAX_GRID_STEPS),),
    "max_depth": (_NONE, _integer(1)),
    "max_leaf_nodes": (_NONE, _integer(2)),
    "min_samples_leaf": (_integer(1), _FRACTION),
    "min_samples_split": (_integer(2), _SHARE._replace(types=float | np.floating)),
    "min_weight_fraction_leaf": (
        _Range("a fraction from 0 to 0.5", Real, lambda value: 0 <= value <= 0.5),
    ),
    "max_features": (_NONE, _integer(1), _SHARE, _one_of("sqrt", "log2")),
    "categorical_features": (
        _NONE,
        _one_of("from_dtype"),
        _Range(
            "a list of names, positions or flags",
            Collection,
            lambda value: not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) == 1,
        ),
    ),
    "class_weight": (_NONE, _one_of("balanced"), _Range("a dict from label to weight", Mapping)),
    "sampling": (_NONE, _one_of("bootstrap", "balanced")),
    "subsample": (_SHARE,),
    "bootstrap": (_FLAG,),
    "oob_score": (_FLAG, _Range("a function of y and the predictions", Callable)),
    "max_samples": (_NONE, _integer(1), _SHARE),
    "early_stopping": (_FLAG,),
    "validation_fraction": (_FRACTION,),
    "n_iter_no_change": (_integer(1, _LARGEST),),
    "scoring": (_one_of("loss", "error"),),
    "stop_at_zero_error": (_FLAG,),
    "warm_start": (_FLAG,),
    "calibration": (_one_of("auto", "logit", "sklearn"),),
    "n_jobs": (
        _NONE,
        _Range("an integer other than 0", Integral, lambda value: 0 < abs(value) <= _LARGEST),
    ),
    "verbose": (_FLAG, _integer(0)),
}
_REGRESSION_RANGES = {
    "criterion": (_one_of("squared_error"),),
    "sampling": (_NONE, _one_of("bootstrap")),
}


class ParameterError(ValueError, TypeError):
    """Both kinds at once, as scikit-learn's own is."""


def check_parameters(given: dict[str, Any], defaults: dict[str, Any]) -> None:
    regression = "class_weight" not in given
    ranges = _RANGES | _REGRESSION_RANGES if regression else _RANGES
    for name, value in given.items():
        if value is not defaults[name]:
            _check_parameter(name, value, ranges[name])
    for name in ("oob_score", "max_samples"):
        if given.get(name) and not given["bootstrap"]:
            raise ValueError(f"{name}={given[name]!r} needs bootstrap=True.")


def _check_parameter(name: str, value: Any, ranges: tuple[_Range, ...]) -> None:
    for allowed in ranges:
        fits_type = isinstance(value, allowed.types) and (
            allowed is _FLAG or not isinstance(value, bool)
        )
        if fits_type and allowed.holds(value):
            return
    wanted = ", or ".join(allowed.description for allowed in ranges)
    raise ParameterError(f"The {name!r} parameter must be {wanted}, but it is {value!r:.200}.")


def tree_parameters(given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any] | None:
    """Those of the built-in tree to grow, or None if the estimator must do its own fitting."""
    estimator = given.get("estimator")
    if estimator is None:
        own = {name: given[name] for name in TREE_PARAMETERS if name in given}
        depth, leaves = own["max_depth"], own["max_leaf_nodes"]
        if depth and leaves and depth == defaults["max_depth"] and leaves > 2**depth:
            warn_caller(
                f"max_leaf_nodes={leaves} has no effect, because max_depth={depth} allows only "
                f"{2**depth} leaves. Pass max_depth=None too."
            )
        return own
    native = _parameters_of_tree(estimator, regression="loss" in given)
    for name in TREE_PARAMETERS + (_BINNING_PARAMETERS if native is None else ()):
        if name in given and _differs(given[name], defaults[name]):
            raise ValueError(
                f"{name}={given[name]!r} is for the built-in trees, and would be ignored with "
                f"estimator={estimator!r}. Set it on the estimator, or pass no estimator."
            )
    return native


def _differs(value: Any, default: Any) -> bool:
    return value is not default and not np.array_equal(value, default)


def _parameters_of_tree(estimator: Any, regression: bool) -> dict[str, Any] | None:
    tree_class = DecisionTreeRegressor if regression else DecisionTreeClassifier
    if type(estimator) is not tree_class:
        return None
    defaults = _TREE_DEFAULTS[tree_class]
    given = {name: getattr(estimator, name) for name in defaults}
    if given["criterion"] not in (
        ("squared_error",) if regression else ("gini", "entropy", "log_loss")
    ):
        return None
    others = given.keys() - {*TREE_PARAMETERS, "random_state"}
    if any(_differs(given[name], defaults[name]) for name in others):
        return None
    native = {name: given[name] for name in TREE_PARAMETERS}
    for name, value in native.items():
        if name != "criterion":
            _check_parameter(f"estimator__{name}", value, _RANGES[name])
    return native


def draw_seed(given: dict[str, Any], tree: dict[str, Any] | None) -> int:
    """A fit that involves no chance leaves NumPy's global generator alone."""
    state = given["random_state"]
    if isinstance(state, int | np.integer):
        return int(state)
    by_chance = (
        tree is None
        or "bootstrap" in given
        or tree["max_features"] is not None
        or given["sampling"]
        or given["subsample"] < 1
        or given.get("early_stopping")
    )
    return int(check_random_state(state).randint(2**31 - 1)) if by_chance else 0


def boosting_options(given: dict[str, Any], seed: int) -> _core.Options:
    options = _core.Options()
    for name in (
        "n_estimators", "learning_rate", "loss", "splitter", "max_bins", "grid_steps", "subsample",
        "early_stopping", "n_iter_no_change", "scoring", "stop_at_zero_error", "calibration",
    ):  # fmt: skip
        if name in given:
            setattr(options, name, given[name])
    options.algorithm = given.get("algorithm", "r2").lower()
    options.sampling = given["sampling"] or "none"
    options.n_jobs = given["n_jobs"] or 0
    options.random_state = seed
    return options


def forest_options(given: dict[str, Any], seed: int, rows: int) -> _core.Options:
    algorithm = "forest" if "class_weight" in given else "regression_forest"
    sampling = "bootstrap" if given["bootstrap"] else None
    options = boosting_options(given | {"algorithm": algorithm, "sampling": sampling}, seed)
    drawn = given["max_samples"] or 1.0
    if isinstance(drawn, Integral) and int(drawn) > rows:
        raise ValueError(f"max_samples must be at most the {rows} rows of X, but it is {drawn}.")
    options.subsample = int(drawn) / rows if isinstance(drawn, Integral) else drawn
    return options


def set_tree_options(
    options: _core.Options, tree: dict[str, Any], rows: int, features: int
) -> None:
    criterion = tree.get("criterion", "gini")
    # The core's squared error is Gini's gain on a pair of weights.
    options.criterion = {"log_loss": "entropy", "squared_error": "gini"}.get(criterion, criterion)
    options.max_depth = min(tree["max_depth"] or 0, _LARGEST)
    options.max_leaf_nodes = min(tree["max_leaf_nodes"] or 0, _LARGEST)
    least = tree["min_samples_leaf"]
    options.min_samples_leaf = min(least if least >= 1 else math.ceil(least * rows), _LARGEST)
    least = tree.get("min_samples_split", 2)
    least = int(least) if isinstance(least, Integral) else math.ceil(least * rows)
    options.min_samples_split = min(max(2, least), _LARGEST)
    options.min_weight_fraction_leaf = tree.get("min_weight_fraction_leaf", 0.0)
    drawn = tree["max_features"]
    if isinstance(drawn, str):
        drawn = max(1, int(math.sqrt(features) if drawn == "sqrt" else math.log2(features)))
    elif drawn is not None and not isinstance(drawn, Integral):
        drawn = max(1, int(drawn * features))
    options.max_features = 0 if drawn is None or drawn >= features else int(drawn)
