"""The thresholds and categories that a feature offers."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise


def midpoint(a, b):
    middle = a / 2 + b / 2
    return middle if a <= middle < b else a


def weight_by_value(values, weights):
    totals = Counter()
    for value, weight in zip(values, weights, strict=True):
        if not math.isnan(value):
            totals[value] += Fraction(weight)
    return dict(sorted(totals.items()))


def exact_edges(values):
    return [midpoint(a, b) for a, b in pairwise(sorted({v for v in values if not math.isnan(v)}))]


def quantile_edges(values, weights, bins):
    """After each weighted quantile, and also before a value that is two of them."""
    totals = weight_by_value(values, weights)
    if len(totals) <= bins:
        return exact_edges(values)
    total = sum(totals.values())
    targets = [total * (Fraction(k, bins) - Fraction(1, 10**9)) for k in range(1, bins)]
    reached, before = {}, 0
    for value, weight in totals.items():
        reached[value] = sum(before < target <= before + weight for target in targets)
        before += weight
    return [midpoint(a, b) for a, b in pairwise(totals) if reached[a] > 0 or reached[b] > 1]


def grid_edges(values, steps):
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    step = (max(finite) - min(finite)) / steps
    return [min(finite) + j * step for j in range(-1, steps + 1)]


def frequent_categories(values, weights):
    totals, rows = weight_by_value(values, weights), Counter(values)
    total = sum(totals.values())
    kept = [c for c in totals if rows[c] >= 10 or (rows[c] >= 2 and totals[c] >= total / 50)]
    return set(sorted(kept, key=lambda c: -totals[c])[:255])
