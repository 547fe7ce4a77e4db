"""Predicts from a model file by the rules of docs/model-format.md, and by nothing else."""

import math


def encode(document, row):
    values = [math.nan if cell is None else cell for cell in row]
    for column in document["features"]["special"]:
        if column["kind"] == "category":
            cell, keys = row[column["index"]], column["categories"]
            values[column["index"]] = keys.index(cell) if cell in keys else math.nan
    return values


def part(trees, name, starts, node):
    return trees[name][trees[starts][node] : trees[starts][node + 1]]


def find_leaf(trees, root, values):
    node = root
    while trees["feature"][node] >= 0:
        value = values[trees["feature"][node]]
        if categories := part(trees, "categories", "category_start", node):
            left = value in categories
        elif math.isnan(value):
            left = trees["missing_left"][node]
        else:
            left = value <= float(trees["threshold"][node])
        node = root + trees["left" if left else "right"][node]
    return node


def leaf_output(document, leaf):
    """One number per class."""
    trees, count = document["trees"], len(document["history"]["classes"])
    if document["algorithm"] == "samme":
        return [float(k == trees["value"][leaf]) for k in range(count)]
    if document["algorithm"] == "forest":
        shares = [part(trees, name, "class_start", leaf) for name in ("class_index", "class_share")]
        return [dict(zip(*shares, strict=True)).get(k, 0.0) for k in range(count)]
    if count == 2:
        return [0.0, trees["value"][leaf]]
    return trees["value"][leaf * count : (leaf + 1) * count]


def answers(document, row):
    trees, history, values = document["trees"], document["history"], encode(document, row)
    leaves = [find_leaf(trees, root, values) for root in trees["tree_start"][:-1]]
    alpha = history["alpha"]
    if document["algorithm"] == "regression_forest":
        return {"predict": sum(trees["value"][leaf] for leaf in leaves) / len(leaves)}
    if document["algorithm"] == "r2":
        ranked = sorted(zip((trees["value"][leaf] for leaf in leaves), alpha, strict=True))
        while sum(weight for _, weight in ranked[:-1]) >= sum(alpha) * (0.5 - 1e-12):
            ranked.pop()
        return {"predict": ranked[-1][0]}
    outputs = zip(*(leaf_output(document, leaf) for leaf in leaves), strict=True)
    sums = [math.fsum(a * h for a, h in zip(alpha, own, strict=True)) for own in outputs]
    if document["algorithm"] == "forest":
        sums = odds = [total / len(leaves) for total in sums]
    else:
        odds = [math.exp(2 * history["temperature"][-1] * (total - max(sums))) for total in sums]
        odds = [0.0 if k in history.get("weightless", ()) else own for k, own in enumerate(odds)]
    return {
        "predict": document["labels"]["values"][sums.index(max(sums))],
        "raw_score": sums[1] - sums[0] if len(sums) == 2 else sums,
        "predict_proba": [each / sum(odds) for each in odds],
    }
