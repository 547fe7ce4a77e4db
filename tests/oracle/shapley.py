"""Shapley values from their definition: a feature's mean effect over every set of the others."""

import math
from itertools import combinations


def expectation(node, row, known, background):
    """A split on an unknown feature goes both ways, as the background's (row, weight) pairs do."""
    if not node.children:
        return list(node.value)
    sides = [
        [pair for pair in background if node.split.goes_left(pair[0]) == side]
        for side in (True, False)
    ]
    if node.split.feature in known:
        own = 0 if node.split.goes_left(row) else 1
        return expectation(node.children[own], row, known, sides[own])
    weights = [math.fsum(weight for _, weight in side) for side in sides]
    left, right = (
        expectation(child, row, known, side)
        for child, side in zip(node.children, sides, strict=True)
    )
    return [
        (weights[0] * a + weights[1] * b) / sum(weights) for a, b in zip(left, right, strict=True)
    ]


def explain(trees, row, background):
    """The base values and each feature's values, for trees whose leaves' values add up."""
    features, worth = range(len(row)), {}
    for size in range(len(row) + 1):
        for known in map(frozenset, combinations(features, size)):
            parts = [expectation(tree, row, known, background) for tree in trees]
            worth[known] = [math.fsum(column) for column in zip(*parts, strict=True)]
    base = worth[frozenset()]
    values = [
        [
            math.fsum(
                (worth[known | {feature}][k] - worth[known][k])
                / (len(row) * math.comb(len(row) - 1, len(known)))
                for known in worth
                if feature not in known
            )
            for k in range(len(base))
        ]
        for feature in features
    ]
    return base, values
