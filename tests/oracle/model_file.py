"""Predicts from a model file by the rules of docs/model-format.md, and by nothing else."""

import base64
import math
import struct

# The task, leaf, aggregation and link of each algorithm in format 1.
ADABOOST = ("classification", "vector", "sum", "half_logit")
OLD_FORMS = {
    "samme": ("classification", "vote", "sum", "half_logit"),
    "forest": ("classification", "shares", "mean", "identity"),
    "r2": ("regression", "scalar", "median", "identity"),
    "regression_forest": ("regression", "scalar", "mean", "identity"),
}
INTEGERS = (
    *("classes", "weightless", "feature", "left", "right", "categories", "rows", "class_index"),
    *("encoding", "encoding_feature", "encoding_categories", "level_feature", "levels"),
)


def unpacked(document):
    """The same document with every array as a list."""

    def unpack(name, array):
        if not isinstance(array, str):
            return array
        whole = name in INTEGERS or name.endswith("_start")
        code = "<B" if name == "missing_left" else "<i" if whole else "<d"
        return [value for (value,) in struct.iter_unpack(code, base64.b64decode(array))]

    return document | {
        section: {name: unpack(name, array) for name, array in document[section].items()}
        for section in ("history", "trees")
    }


def form_of(document):
    if document["version"] == 1:
        return OLD_FORMS.get(document["algorithm"], ADABOOST)
    return tuple(document["form"][part] for part in ("task", "leaf", "aggregation", "link"))


def encode(document, row):
    values = [math.nan if cell is None else cell for cell in row]
    for column in document["features"]["special"]:
        if column["kind"] in ("category", "ordinal"):
            cell, keys = row[column["index"]], column["categories"]
            values[column["index"]] = keys.index(cell) if cell in keys else math.nan
    return values


def part(trees, name, starts, node):
    return trees[name][trees[starts][node] : trees[starts][node + 1]]


def look_up(trees, encoding, value):
    keys, numbers = (
        part(trees, name, "encoding_start", encoding)
        for name in ("encoding_categories", "encoding_values")
    )
    return numbers[keys.index(value)] if value in keys else trees["encoding_default"][encoding]


def find_leaf(trees, root, values):
    node = root
    while trees["feature"][node] >= 0:
        value = values[trees["feature"][node]]
        if trees.get("encoding") and trees["encoding"][node] >= 0:
            value = look_up(trees, trees["encoding"][node], value)
        if categories := part(trees, "categories", "category_start", node):
            left = value in categories
        elif math.isnan(value):
            left = trees["missing_left"][node]
        else:
            left = value <= float(trees["threshold"][node])
        node = root + trees["left" if left else "right"][node]
    return node


def leaf_output(document, tree, leaf):
    """One number per class, or one for regression."""
    trees, count = document["trees"], len(document["history"]["classes"])
    kind = form_of(document)[1]
    if kind == "vote":
        return [float(k == trees["value"][leaf]) for k in range(count)]
    if kind == "shares":
        shares = [part(trees, name, "class_start", leaf) for name in ("class_index", "class_share")]
        return [dict(zip(*shares, strict=True)).get(k, 0.0) for k in range(count)]
    if count <= 2:
        return [0.0] * (count == 2) + [trees["value"][leaf]]
    if kind == "scalar":
        return [trees["value"][leaf] * (k == tree % count) for k in range(count)]
    return trees["value"][leaf * count : (leaf + 1) * count]


def aggregate(document, leaves):
    history, aggregation = document["history"], form_of(document)[2]
    per_round = len(leaves) // len(history["alpha"])
    alpha = [weight for weight in history["alpha"] for _ in range(per_round)]
    outputs = [leaf_output(document, tree, leaf) for tree, leaf in enumerate(leaves)]
    if aggregation == "median":
        ranked = sorted(zip(outputs, alpha, strict=True))
        while sum(weight for _, weight in ranked[:-1]) >= sum(alpha) * (0.5 - 1e-12):
            ranked.pop()
        return ranked[-1][0]
    base = history.get("base_score", [])
    outputs.append([0.0] * (len(outputs[0]) - len(base)) + base)
    sums = [
        math.fsum(a * h for a, h in zip([*alpha, 1], own, strict=True))
        for own in zip(*outputs, strict=True)
    ]
    return [total / len(leaves) for total in sums] if aggregation == "mean" else sums


def answers(document, row):
    """The document must be `unpacked`."""
    trees, history, values = document["trees"], document["history"], encode(document, row)
    task, _, _, link = form_of(document)
    leaves = [find_leaf(trees, root, values) for root in trees["tree_start"][:-1]]
    sums = odds = aggregate(document, leaves)
    if task == "regression":
        return {"predict": math.exp(sums[0]) if link == "log" else sums[0], "raw_score": sums[0]}
    if link != "identity":
        factor = (2 if link == "half_logit" else 1) * (history["temperature"] or [1])[-1]
        odds = [math.exp(factor * (total - max(sums))) for total in sums]
        odds = [0.0 if k in history.get("weightless", ()) else own for k, own in enumerate(odds)]
    return {
        "predict": document["labels"]["values"][sums.index(max(sums))],
        "raw_score": sums[1] - sums[0] if len(sums) == 2 else sums,
        "predict_proba": [each / sum(odds) for each in odds],
    }
