"""The values that each parameter may take."""

from collections.abc import Callable, Collection, Mapping, Set
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core

LARGEST = 2**31 - 1


class Range(NamedTuple):
    description: str
    types: Any
    holds: Callable[[Any], bool] = lambda _: True


Ranges = dict[str, tuple[Range, ...]]
"""By parameter. A value must lie in one of the ranges."""


def integer(low: int, high: int | None = None) -> Range:
    description = (
        f"an integer of at least {low}" if high is None else f"an integer from {low} to {high}"
    )
    return Range(description, Integral, lambda value: low <= value <= (high or value))


def one_of(*names: str) -> Range:
    listed = ", ".join(map(repr, names))
    return Range(f"one of {listed}" if names[1:] else listed, str, names.__contains__)


def with_methods(*names: str) -> Range:
    return Range(
        f"an object with {' and '.join(names)}",
        object,
        lambda value: all(hasattr(value, name) for name in names) and not isinstance(value, type),
    )


NONE = Range("None", type(None))
_FLAG = Range("True or False", bool | np.bool_)
_FRACTION = Range("a fraction between 0 and 1", Real, lambda value: 0 < value < 1)
_SHARE = Range("a fraction above 0, up to 1", Real, lambda value: 0 < value <= 1)
_NOT_NEGATIVE = Range("a finite number of at least 0", Real, lambda value: 0 <= value < np.inf)
_ALGORITHM = one_of("samme", "real", "gentle", "logit", "samme.r")

SHARED: Ranges = {
    "estimator": (NONE, with_methods("fit", "predict")),
    "n_estimators": (integer(1, LARGEST),),
    "learning_rate": (
        Range(
            "a positive number from 1e-100 to 1e100", Real, lambda value: 1e-100 <= value <= 1e100
        ),
    ),
    "random_state": (NONE, integer(0, 2**32 - 1), Range("a RandomState", np.random.RandomState)),
    "algorithm": (_ALGORITHM._replace(holds=lambda value: _ALGORITHM.holds(value.lower())),),
    "loss": (one_of("linear", "square", "exponential"),),
    "criterion": (one_of("gini", "entropy", "log_loss", "error"),),
    "splitter": (one_of("exact", "hist", "grid"),),
    "max_bins": (integer(2, 255),),
    "grid_steps": (integer(1, _core.MAX_GRID_STEPS),),
    "max_depth": (NONE, integer(1)),
    "max_leaf_nodes": (NONE, integer(2)),
    "min_samples_leaf": (integer(1), _FRACTION),
    "min_samples_split": (integer(2), _SHARE._replace(types=float | np.floating)),
    "min_weight_fraction_leaf": (
        Range("a fraction from 0 to 0.5", Real, lambda value: 0 <= value <= 0.5),
    ),
    "max_features": (NONE, integer(1), _SHARE, one_of("sqrt", "log2")),
    "categorical_features": (
        NONE,
        one_of("from_dtype"),
        Range(
            "a list of names, positions or flags",
            Collection,
            lambda value: not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) == 1,
        ),
    ),
    "monotonic_cst": (
        NONE,
        Range(
            "a list of -1, 0 or 1 for each feature, or a dict of them by feature",
            Collection,
            lambda value: (
                not isinstance(value, str | bytes | Set) and getattr(value, "ndim", 1) == 1
            ),
        ),
    ),
    "interaction_cst": (
        NONE,
        one_of("pairwise", "no_interactions"),
        Range(
            "a list of groups of features",
            Collection,
            lambda value: not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0,
        ),
    ),
    "min_impurity_decrease": (_NOT_NEGATIVE,),
    "ccp_alpha": (_NOT_NEGATIVE,),
    "l2_regularization": (_NOT_NEGATIVE,),
    "tol": (_NOT_NEGATIVE,),
    "alpha": (_FRACTION,),
    "tweedie_power": (Range("a number from 1 to 2", Real, lambda value: 1 <= value <= 2),),
    "class_weight": (NONE, one_of("balanced"), Range("a dict from label to weight", Mapping)),
    "sampling": (NONE, one_of("bootstrap", "balanced", "gradient")),
    "subsample": (_SHARE,),
    "bootstrap": (_FLAG,),
    "oob_score": (_FLAG, Range("a function of y and the predictions", Callable)),
    "max_samples": (
        NONE,
        integer(1, LARGEST),
        Range(
            "a positive float",
            Real,
            lambda value: not isinstance(value, Integral) and 0 < value < np.inf,
        ),
    ),
    "early_stopping": (_FLAG,),
    "validation_fraction": (_FRACTION,),
    "n_iter_no_change": (integer(1, LARGEST),),
    "scoring": (one_of("loss", "error"),),
    "stop_at_zero_error": (_FLAG,),
    "warm_start": (_FLAG,),
    "calibration": (one_of("auto", "logit", "sklearn"),),
    "n_jobs": (
        NONE,
        Range("an integer other than 0", Integral, lambda value: 0 < abs(value) <= LARGEST),
    ),
    "verbose": (_FLAG, integer(0)),
}


class ParameterError(ValueError, TypeError):
    """Like scikit-learn's InvalidParameterError, it can be caught as either type."""


def check_parameters(given: dict[str, Any], defaults: dict[str, Any], own: Ranges) -> None:
    for name, value in given.items():
        if value is not defaults[name]:
            _check_parameter(name, value, own.get(name) or SHARED[name])


def check_tree_parameter(name: str, value: Any) -> None:
    _check_parameter(f"estimator__{name}", value, SHARED[name])


def _check_parameter(name: str, value: Any, ranges: tuple[Range, ...]) -> None:
    for allowed in ranges:
        fits_type = isinstance(value, allowed.types) and (
            allowed is _FLAG or not isinstance(value, bool)
        )
        if fits_type and allowed.holds(value):
            return
    wanted = ", or ".join(allowed.description for allowed in ranges)
    raise ParameterError(f"The {name!r} parameter must be {wanted}, but it is {value!r:.200}.")
