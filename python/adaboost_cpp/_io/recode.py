"""Keeps a model's category codes in step with its dictionaries."""

from dataclasses import replace

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.cells import Key, twin_of
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._support.types import Array

# Each array of codes, with the array that cuts it into lists and the one of the lists' features.
_CODE_LISTS = {
    "categories": ("category_start", "feature"),
    "encoding_categories": ("encoding_start", "encoding_feature"),
    "levels": ("level_start", "level_feature"),
}


def _features_of_codes(trees: dict[str, Array]) -> dict[str, Array]:
    """The level -1, which stands for missing values, gets the feature -1."""
    return {
        name: np.where(trees[name] < 0, -1, np.repeat(trees[features], np.diff(trees[starts])))
        for name, (starts, features) in _CODE_LISTS.items()
    }


def codes_in_use(core: _core.Model, schema: Schema) -> dict[int, Array]:
    """By feature that has unordered categories, ascending."""
    trees = core.trees.arrays()
    features = _features_of_codes(trees)
    return {
        k: np.unique(np.concatenate([trees[name][own == k] for name, own in features.items()]))
        for k in schema.unordered
    }


def recode(core: _core.Model, old: Schema, new: Schema) -> _core.Model:
    """The same model for dictionaries that hold, in the same order, all categories that it uses."""
    changed = [k for k in old.unordered if old.categories[k] != new.categories[k]]
    if not changed:
        return core
    trees = core.trees.arrays()
    features, codes = _features_of_codes(trees), {name: trees[name].copy() for name in _CODE_LISTS}
    for k in changed:
        code_of = {key: code for code, key in enumerate(new.categories[k])}
        moved = np.array([code_of.get(key, -1) for key in old.categories[k]], dtype=np.int32)
        for name, own in features.items():
            codes[name][own == k] = moved[trees[name][own == k]]
    return _core.Model(core.n_features, core.history, _core.Trees(trees | codes))


def drop_unused_categories(core: _core.Model, schema: Schema) -> tuple[_core.Model, Schema]:
    """A category that the model does not name is as good as unseen, so ids are not kept."""
    if not schema.categories:
        return core, schema
    mixed = tuple(k for k, kinds in schema.category_kinds.items() if len(kinds) > 1)
    kept = dict(schema.categories)
    for k, codes in codes_in_use(core, schema).items():
        if len(codes) < len(kept[k]):
            used = tuple(map(kept[k].__getitem__, codes.tolist()))
            kept[k] = _with_twins(used, kept[k]) if k in mixed else used
    if ordered := kept.keys() - schema.unordered:
        kept |= dict.fromkeys(ordered.difference(np.unique(core.trees.arrays()["feature"])), ())
    pruned = replace(schema, categories=kept, mixed=mixed)
    return recode(core, schema, pruned), pruned


def _with_twins(used: tuple[Key, ...], keys: tuple[Key, ...]) -> tuple[Key, ...]:
    """If fit saw both 1 and "1", neither may later pass for the other in the wrong type."""
    named = set(used)
    return tuple(key for key in keys if key in named or twin_of(key) in named)
