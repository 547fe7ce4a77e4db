"""Keeps a model's category codes in step with its dictionaries."""

from dataclasses import replace

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.cells import Key, twin_of
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._support.types import Array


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
    """A category that no split names is as good as unseen, so ids and free text are not kept."""
    if not schema.categories:
        return core, schema
    trees = core.trees.arrays()
    features = _features_of_categories(trees)
    mixed = tuple(k for k, kinds in schema.category_kinds.items() if len(kinds) > 1)
    kept = {}
    for k, keys in schema.categories.items():
        used = tuple(keys[code] for code in np.unique(trees["categories"][features == k]))
        kept[k] = _with_twins(used, keys) if k in mixed else used
    pruned = replace(schema, categories=kept, mixed=mixed)
    return recode(core, schema, pruned), pruned


def _with_twins(used: tuple[Key, ...], keys: tuple[Key, ...]) -> tuple[Key, ...]:
    """If fit saw both 1 and "1", neither may later pass for the other in the wrong type."""
    named = set(used)
    return tuple(key for key in keys if key in named or twin_of(key) in named)
