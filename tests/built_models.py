"""Models of every form, built from random trees and not by training."""

import json

import numpy as np

from adaboost_cpp import Model, _core
from adaboost_cpp._input.schema import Schema

from oracle import model_file

FEATURES = 4
# Link and number of classes.
FORMS = [("identity", 0), ("log", 0), ("logit", 2), ("half_logit", 2), ("logit", 3), ("logit", 9)]


def random_rows(count, seed=0):
    """The last feature holds categories."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, FEATURES)).round(1)
    X[:, -1] = rng.integers(12, size=count)
    X[rng.random(X.shape) < 0.3] = 0
    X[rng.random(X.shape) < 0.05] = np.nan
    return X


def _random_tree(rng, leaves):
    nodes, open_nodes = [{"weight": 1.0}], [0]
    for _ in range(leaves - 1):
        node = nodes[open_nodes.pop(rng.integers(len(open_nodes)))]
        node |= {"feature": rng.integers(FEATURES), "left": len(nodes), "right": len(nodes) + 1}
        if node["feature"] == FEATURES - 1:
            node["categories"] = sorted(rng.choice(10, rng.integers(1, 6), replace=False))
        else:
            node |= {"threshold": rng.normal() // 0.1 / 10, "missing_left": rng.integers(2)}
        share, node["gain"] = rng.uniform(0.1, 0.9), rng.random()
        open_nodes += [len(nodes), len(nodes) + 1]
        nodes += [{"weight": node["weight"] * part} for part in (share, 1 - share)]
    for leaf in open_nodes:
        nodes[leaf]["value"] = rng.normal()
    return nodes


def summed_model(link, classes, leaves, rounds=6, seed=0):
    """As gradient boosting makes them. Each tree's number of leaves is drawn from `leaves`."""
    rng, outputs = np.random.default_rng(seed), classes if classes > 2 else 1
    grown = [_random_tree(rng, rng.choice(leaves)) for _ in range(rounds * outputs)]
    nodes = [node for tree in grown for node in tree]
    usual = dict.fromkeys(["feature", "left", "right"], -1)
    usual |= dict.fromkeys(["threshold", "missing_left", "value", "gain", "weight", "rows"], 0)
    trees = {name: [node.get(name, value) for node in nodes] for name, value in usual.items()}
    sets = [node.get("categories", []) for node in nodes]
    trees |= {
        "tree_start": np.cumsum([0, *map(len, grown)]),
        "category_start": np.cumsum([0, *map(len, sets)]),
        "categories": [category for own in sets for category in own],
        "class_start": np.zeros(len(nodes) + 1),
    }
    form = {"task": "classification" if classes else "regression", "link": link}
    form |= {"leaf": "scalar", "aggregation": "sum", "decision_scale": "raw"}
    arrays = {
        "classes": np.arange(classes),
        "base_score": rng.normal(size=outputs),
        "alpha": rng.uniform(0.1, 0.5, rounds),
        "train_loss": rng.normal(size=rounds),
    }
    history = _core.History("gradient_boosting", "n_estimators", arrays, form, "some_loss")
    core = _core.Model(FEATURES, history, _core.Trees(trees))
    schema = Schema(FEATURES, kinds={FEATURES - 1: "code"})
    return Model(core, schema, np.arange(classes) * 10 if classes else None)


def with_encodings(model, seed=0):
    """Turns most splits on categories into thresholds on one of three encodings."""
    rng, trees = np.random.default_rng(seed), model._trees
    sizes = np.diff(trees["category_start"])
    encoding = np.where(sizes > 0, rng.integers(-1, 3, len(sizes)), -1)
    tables = [range(10), [1, 4, 5, 11, 5000], []]
    return with_trees(
        model,
        encoding=encoding,
        threshold=np.where(encoding >= 0, rng.normal(size=len(sizes)).round(1), trees["threshold"]),
        categories=trees["categories"][np.repeat(encoding < 0, sizes)],
        category_start=np.cumsum([0, *sizes * (encoding < 0)]),
        encoding_feature=[FEATURES - 1] * 3,
        encoding_default=rng.normal(size=3),
        encoding_start=np.cumsum([0, *map(len, tables)]),
        encoding_categories=[category for table in tables for category in table],
        encoding_values=rng.normal(size=15).round(1),
    )


def with_trees(model, **arrays):
    core = _core.Model(model.n_features, model._core.history, _core.Trees(model._trees | arrays))
    return Model(core, model._schema, model.classes)


def documented_answers(model, rows, folder):
    """By method, what the plain reading of the model's file gives."""
    model.save(folder / "model.json")
    document = model_file.unpacked(json.loads((folder / "model.json").read_text()))
    found = [model_file.answers(document, row) for row in rows]
    return {method: np.array([own[method] for own in found]) for method in found[0]}
