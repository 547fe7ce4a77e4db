"""A model's splits on categories, as sets of the caller's values."""

from typing import Any

import numpy as np

from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array


def categories_of(model: Model, feature: int, codes: Any) -> list[Any]:
    keys = model._schema.categories.get(feature)
    return [int(code) if keys is None else keys[int(code)] for code in codes]


def named_side(model: Model, node: int) -> tuple[Array, bool] | None:
    """The codes that go one way while all other values go the other, and whether that way is left.

    None for a leaf, and for a split on numbers.
    """
    trees = model._trees
    if len(trees["encoding"]) and (encoding := trees["encoding"][node]) >= 0:
        own, threshold = slice(*trees["encoding_start"][encoding:][:2]), trees["threshold"][node]
        left = bool(trees["encoding_default"][encoding] > threshold)
        chosen = (trees["encoding_values"][own] <= threshold) == left
        return trees["encoding_categories"][own][chosen], left
    codes = trees["categories"][slice(*trees["category_start"][node:][:2])]
    return (codes, True) if len(codes) else None


def level_shares(model: Model, feature: int) -> dict[int, float]:
    """The share of the training rows for each of the feature's common codes; -1 is missing."""
    trees = model._trees
    for k in np.flatnonzero(trees["level_feature"] == feature):
        own = slice(*trees["level_start"][k:][:2])
        return dict(
            zip(trees["levels"][own].tolist(), trees["level_share"][own].tolist(), strict=True)
        )
    return {}


def common_levels(model: Model, feature: int) -> dict[int, float]:
    """The same without missing values, the largest first."""
    shares = level_shares(model, feature).items()
    return dict(sorted((pair for pair in shares if pair[0] >= 0), key=lambda pair: -pair[1]))
