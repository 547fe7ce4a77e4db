"""The units in which a model's scores can be shown."""

from typing import NamedTuple

import numpy as np

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._support.links import link_factor
from adaboost_cpp._support.types import Floats


class Scale(NamedTuple):
    name: str
    """For an axis or a sentence."""
    factor: float = 1.0
    """Of the raw scores."""
    multiplies: bool = False
    """Whether the shown score is the exponential of the raw one, so that parts are factors."""


def log_odds_factor(model: Ensemble) -> float:
    if model._classes is None or model._form["aggregation"] != "sum":
        raise ValueError(
            "Log odds are for boosted classifiers, but this model is a forest or a regression."
        )
    return link_factor(model._form["link"], model._rounds["temperature"])


def read_scale(model: Ensemble, scale: str) -> Scale:
    if not isinstance(scale, str) or scale not in ("raw", "log_odds", "target"):
        raise ValueError(f"scale must be 'raw', 'log_odds' or 'target', but it is {scale!r:.80}.")
    if scale == "log_odds":
        return Scale("log odds", log_odds_factor(model))
    if scale == "raw":
        return Scale("score")
    if model._classes is not None:
        raise ValueError("scale='target' is for regression. For classes, pass scale='log_odds'.")
    return Scale("prediction", multiplies=model._form["link"] == "log")


def rescale(scale: Scale, base: Floats, parts: Floats) -> tuple[Floats, Floats]:
    """A base and each row's parts of the raw scores, so that they add up on the other scale.

    Through an exponential, the parts share the change in proportion to their logarithms.
    """
    if not scale.multiplies:
        return (base, parts) if scale.factor == 1 else (base * scale.factor, parts * scale.factor)
    total = parts.sum(axis=1, keepdims=True)
    slope = np.divide(np.expm1(total), total, out=np.ones_like(total), where=total != 0)
    return np.exp(base), parts * slope * np.exp(base)
