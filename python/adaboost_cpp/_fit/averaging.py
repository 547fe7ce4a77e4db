"""Turns the folds' models into one, and calibrates it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._support.links import link_factor
from adaboost_cpp._support.segments import items_of, starts_of
from adaboost_cpp._support.types import Array, Floats

_BY_NODE = (
    *("feature", "threshold", "missing_left", "left", "right", "value"),
    *("gain", "weight", "rows", "cover"),
)
_ENCODINGS = ("encoding_feature", "encoding_default", "encoding_categories", "encoding_values")


def average(models: Sequence[_core.Model], scale: float) -> _core.Model:
    """The model whose raw score is the mean of theirs, with the trees' part times `scale`.

    They have equally many rounds, which are interleaved, so that the first rounds of the result
    are the mean of their first rounds.
    """
    first, count = models[0].history, len(models)
    histories = [model.history.arrays() for model in models]
    rounds = len(histories[0]["alpha"])
    arrays: dict[str, Any] = {
        "classes": histories[0]["classes"],
        "base_score": sum(own["base_score"] for own in histories) / count,
        "alpha": np.repeat(histories[0]["alpha"] * scale / count, count),
    }
    arrays["train_loss"] = np.repeat(sum(own["train_loss"] for own in histories) / count, count)
    arrays["validation_loss"] = np.repeat(histories[0]["validation_score"], count)
    history = _core.History(first.algorithm, first.stop_reason, arrays, first.form, first.loss)
    parts = [model.trees.arrays() for model in models]
    trees = _interleave(parts, rounds) | _levels(parts)
    return _core.Model(models[0].n_features, history, _core.Trees(trees))


def _interleave(parts: list[dict[str, Array]], rounds: int) -> dict[str, Array]:
    def joined(name: str) -> Array:
        return np.concatenate([part[name] for part in parts])

    def lengths(name: str) -> Array:
        return np.concatenate([np.diff(part[name]) for part in parts])

    sizes = lengths("tree_start")
    order = np.arange(len(sizes)).reshape(len(parts), rounds, -1).swapaxes(0, 1).ravel()
    tree_start, nodes = _reorder(sizes, order)
    category_start, categories = _reorder(lengths("category_start"), nodes)
    trees = {name: joined(name)[nodes] for name in _BY_NODE}
    if len(joined("encoding")):
        trees |= {name: joined(name) for name in _ENCODINGS}
        trees["encoding"] = _encodings_of_nodes(parts)[nodes]
        trees["encoding_start"] = starts_of(lengths("encoding_start"))
    return trees | {
        "tree_start": tree_start,
        "category_start": category_start,
        "categories": joined("categories")[categories],
        "class_start": np.zeros(len(nodes) + 1, np.int32),
    }


def _encodings_of_nodes(parts: list[dict[str, Array]]) -> Array:
    """Each model keeps its own encodings, which are numbered after those of the models before."""
    numbers, before = [], 0
    for part in parts:
        own = part["encoding"] if len(part["encoding"]) else np.full(len(part["feature"]), -1)
        numbers.append(np.where(own < 0, -1, own + before))
        before += len(part["encoding_feature"])
    return np.concatenate(numbers)


def _levels(parts: list[dict[str, Array]]) -> dict[str, Array]:
    """The common categories of any model, with their mean shares of the rows."""
    pairs = np.hstack(
        [
            [np.repeat(own["level_feature"], np.diff(own["level_start"])), own["levels"]]
            for own in parts
        ]
    )
    (features, levels), position = np.unique(pairs, axis=1, return_inverse=True)
    shares = np.bincount(position.ravel(), np.concatenate([own["level_share"] for own in parts]))
    # A model lists the levels of only those features that it uses.
    users = np.bincount(np.concatenate([own["level_feature"] for own in parts]))
    listed, starts = np.unique(features, return_index=True)
    return {
        "level_feature": listed,
        "level_start": np.append(starts, [len(levels)]),
        "levels": levels,
        "level_share": np.minimum(shares / users[features], 1),
    }


def _reorder(lengths: Array, order: Array) -> tuple[Array, Array]:
    """For consecutive ranges in a new order: their starts, and where each item comes from."""
    return starts_of(lengths[order]), items_of(starts_of(lengths), order)


def recount(
    model: _core.Model, column: Callable[[int], Array], weights: Floats, schema: Schema
) -> _core.Model:
    """Give the folds' stumps the shares of all rows, so that the shares of their steps agree."""
    trees = model.trees.arrays()
    cover, lists = trees["cover"].copy(), []
    used = np.unique(trees["feature"][trees["feature"] >= 0])
    total = math.fsum(weights)
    for feature in used.tolist():
        values = column(feature)
        missing = np.isnan(values)
        distinct, position = np.unique(values[~missing].astype(float), return_inverse=True)
        shares = np.bincount(position, weights[~missing]) / total
        lacking, levels = math.fsum(weights[missing]) / total, {}
        if feature in schema.categorical:
            common = trees["levels"][
                np.repeat(trees["level_feature"], np.diff(trees["level_start"])) == feature
            ]
            named = np.isin(distinct, common)
            levels = dict(zip(distinct[named], shares[named], strict=True))
        else:
            roots = np.flatnonzero(trees["feature"] == feature)
            below = np.searchsorted(distinct, trees["threshold"][roots], side="right")
            left = np.append([0], np.cumsum(shares))[below] + lacking * trees["missing_left"][roots]
            cover[roots + 1], cover[roots + 2] = np.minimum(left, 1), np.maximum(1 - left, 0)
        lists.append({-1: lacking} | levels)
    counted = {
        "cover": cover,
        "level_feature": used,
        "level_start": np.cumsum([0, *map(len, lists)]),
        "levels": np.array([level for own in lists for level in own]),
        "level_share": np.array([share for own in lists for share in own.values()]),
    }
    return _core.Model(model.n_features, model.history, _core.Trees(trees | counted))


def logits_of(scores: Floats, link: str) -> Floats:
    """A column for each class."""
    scores = scores * link_factor(link)
    return scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores])


def log_loss(logits: Floats, codes: Array, weights: Floats) -> float:
    losses = logsumexp(logits, axis=1) - logits[np.arange(len(codes)), codes]
    return float(np.average(losses, weights=weights))


def calibrating_scale(base: Floats, steps: Floats, codes: Array, weights: Floats) -> float:
    """The factor on the trees' logits that gives held-out rows the least log loss.

    A log-normal prior keeps it near 1 where the rows say little.
    """
    weights = weights / weights.max()
    rows = float(weights.sum() ** 2 / (weights**2).sum())

    def cost(exponent: float) -> float:
        return rows * log_loss(base + np.exp(exponent) * steps, codes, weights) + 12 * exponent**2

    found = minimize_scalar(cost, bounds=(-1.5, 1.5), method="bounded", options={"xatol": 2e-3})
    # Rounding drops the digits that depend on the platform's exp.
    return round(float(np.exp(found.x)), 2)
