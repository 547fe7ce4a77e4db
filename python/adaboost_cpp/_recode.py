"""Keeps a model's category codes in step with its dictionaries."""

from dataclasses import replace

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema, is_mixed
from adaboost_cpp._types import Array


def _features_of_categories(trees: dict[str, Array]) -> Array:
    return np.repeat(trees["feature"], np.diff(trees["category_start"]))


def recode(core: _core.Model, old: Schema, new: Schema) -> _core.Model:
    """The same model for dictionaries that hold, in the same order, all categories that it uses."""
    if old.categories == new.categories:
        return core
    trees = core.trees.arrays()
    features, codes = _features_of_categories(trees), trees["categories"].copy()
    for k, keys in old.categories.items():
        code_of = {key: code for code, key in enumerate(new.categories[k])}
        own = features == k
        codes[own] = [code_of[keys[code]] for code in codes[own].tolist()]
    return _core.Model(core.n_features, core.history, _core.Trees(trees | {"categories": codes}))


def drop_unused_categories(core: _core.Model, schema: Schema) -> tuple[_core.Model, Schema]:
    """A category that no split names is as good as unseen, so ids and free text are not kept.

    Where numbers and text are mixed, all stay: they tell a known value from one of the wrong type.
    """
    if not schema.categories:
        return core, schema
    trees = core.trees.arrays()
    features = _features_of_categories(trees)
    used = {
        k: tuple(keys[code] for code in np.unique(trees["categories"][features == k]))
        for k, keys in schema.categories.items()
        if not is_mixed(keys)
    }
    pruned = replace(schema, categories={**schema.categories, **used})
    return recode(core, schema, pruned), pruned
