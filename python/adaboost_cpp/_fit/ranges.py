"""The values that each parameter may take."""

from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core

LARGEST = 2**31 - 1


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
    "n_estimators": (_integer(1, LARGEST),),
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
    "max_samples": (
        _NONE,
        _integer(1, LARGEST),
        _Range(
            "a positive float",
            Real,
            lambda value: not isinstance(value, Integral) and 0 < value < np.inf,
        ),
    ),
    "early_stopping": (_FLAG,),
    "validation_fraction": (_FRACTION,),
    "n_iter_no_change": (_integer(1, LARGEST),),
    "scoring": (_one_of("loss", "error"),),
    "stop_at_zero_error": (_FLAG,),
    "warm_start": (_FLAG,),
    "calibration": (_one_of("auto", "logit", "sklearn"),),
    "n_jobs": (
        _NONE,
        _Range("an integer other than 0", Integral, lambda value: 0 < abs(value) <= LARGEST),
    ),
    "verbose": (_FLAG, _integer(0)),
}
_BOOSTING_RANGES = {"max_depth": (_one_of("auto"), *_RANGES["max_depth"])}
_REGRESSION_RANGES = {
    "criterion": (_one_of("squared_error"),),
    "sampling": (_NONE, _one_of("auto", "bootstrap")),
}


class ParameterError(ValueError, TypeError):
    """Both kinds at once, as scikit-learn's own is."""


def check_parameters(given: dict[str, Any], defaults: dict[str, Any]) -> None:
    regression = "class_weight" not in given
    ranges = _RANGES | _REGRESSION_RANGES if regression else _RANGES
    if "learning_rate" in given:
        ranges = ranges | _BOOSTING_RANGES
    for name, value in given.items():
        if value is not defaults[name]:
            _check_parameter(name, value, ranges[name])
    for name in ("oob_score", "max_samples"):
        if given.get(name) and not given["bootstrap"]:
            raise ValueError(f"{name}={given[name]!r} needs bootstrap=True.")


def check_tree_parameter(name: str, value: Any) -> None:
    _check_parameter(f"estimator__{name}", value, _RANGES[name])


def _check_parameter(name: str, value: Any, ranges: tuple[_Range, ...]) -> None:
    for allowed in ranges:
        fits_type = isinstance(value, allowed.types) and (
            allowed is _FLAG or not isinstance(value, bool)
        )
        if fits_type and allowed.holds(value):
            return
    wanted = ", or ".join(allowed.description for allowed in ranges)
    raise ParameterError(f"The {name!r} parameter must be {wanted}, but it is {value!r:.200}.")
