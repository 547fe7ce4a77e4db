"""An estimator's parameters as plain JSON values, and back."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from adaboost_cpp._fit.parameters import TREE_PARAMETERS, sklearn_tree


def write_parameters(given: dict[str, Any]) -> dict[str, Any]:
    saved = dict(given)
    # The seed that was drawn from a generator is saved on its own.
    if isinstance(given["random_state"], np.random.RandomState):
        saved["random_state"] = None
    if given.get("estimator") is not None:
        tree = given["estimator"].get_params()
        saved["estimator"] = {name: tree[name] for name in TREE_PARAMETERS if name in tree}
        if isinstance(tree.get("random_state"), int | np.integer):
            saved["estimator"]["random_state"] = tree["random_state"]
    if not isinstance(given["categorical_features"], str | None):
        saved["categorical_features"] = list(given["categorical_features"])
    # JSON keys are text, and labels need not be.
    if isinstance(given.get("class_weight"), Mapping):
        saved["class_weight"] = list(given["class_weight"].items())
    directions, groups = given["monotonic_cst"], given["interaction_cst"]
    if directions is not None:
        by_feature = hasattr(directions, "items")
        saved["monotonic_cst"] = list(directions.items() if by_feature else directions)
    if not isinstance(groups, str | None):
        saved["interaction_cst"] = [
            sorted(group, key=str) if isinstance(group, Set) else list(group) for group in groups
        ]
    return saved


def read_parameters(saved: dict[str, Any], *, regression: bool) -> dict[str, Any]:
    given = dict(saved)
    if given.get("estimator") is not None:
        given["estimator"] = sklearn_tree(regression)(**given["estimator"])
    if isinstance(given.get("class_weight"), list):
        given["class_weight"] = dict(given["class_weight"])
    directions = given.get("monotonic_cst")
    if isinstance(directions, list) and all(isinstance(pair, list) for pair in directions):
        given["monotonic_cst"] = dict(directions)
    return given
