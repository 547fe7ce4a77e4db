"""The thresholds and categories that a feature offers."""

import math
import struct
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise


def single_precision(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def rounded(value, size, digits):
    """To the place of a number's last digit, if it has so many."""
    return Decimal(value).quantize(Decimal(1).scaleb(Decimal(size).adjusted() - digits + 1))


def as_short_decimal(value, size):
    if float(seven := rounded(value, size, 7)) == value:
        return seven
    return six if single_precision(float(six := rounded(value, size, 6))) == value else None


def clear_of(decimal, left, threshold):
    """The nearest threshold that has a decimal on the same side in both precisions."""
    forms = decimal, single_precision(decimal)
    return max(threshold, *forms) if left else min(threshold, math.nextafter(min(forms), -math.inf))


@lru_cache(maxsize=2**17)
def midpoint(a, b):
    middle, size = a / 2 + b / 2, max(abs(a), abs(b))
    if not a <= middle < b:
        return a
    if not 1e-15 <= size < 1e22 or None in (ends := [as_short_decimal(v, size) for v in (a, b)]):
        return middle
    decimal, low, high = float(sum(ends) / 2), single_precision(a), single_precision(b)
    moved = clear_of(decimal, single_precision(decimal) <= low / 2 + high / 2, middle)
    return moved if max(a, low) <= moved < min(b, high) else middle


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
    rest, reached = dict(totals), {}
    # Values that would take most of the quantiles get two edges each; the others share the rest.
    while True:
        total, slack = sum(rest.values()), Fraction(1, 10**9)
        spikes = [value for value in rest if rest[value] > 4 * total / bins * (1 + slack)]
        if sum(rest[value] for value in spikes) <= total * (Fraction(1, 2) + slack):
            break
        for value in spikes:
            reached[value], bins = 2, bins - 2
            del rest[value]
    targets, before = [total * (Fraction(k, bins) - slack) for k in range(1, bins)], 0
    for value, weight in rest.items():
        reached[value] = sum(before < target <= before + weight for target in targets)
        before += weight
    return [midpoint(a, b) for a, b in pairwise(totals) if reached[a] > 0 or reached[b] > 1]


def grid_edges(values, steps):
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    step = (max(finite) - min(finite)) / steps

    def moved(edge):
        if not 1e-15 <= abs(edge) < 1e22 or step < 1e-5 * abs(edge):
            return edge
        decimal = float(rounded(edge, abs(edge), 7))
        return clear_of(decimal, decimal <= edge, edge)

    return [moved(min(finite) + j * step) for j in range(-1, steps + 1)]


def frequent_categories(values, weights):
    totals, rows = weight_by_value(values, weights), Counter(values)
    total = sum(totals.values())
    kept = [c for c in totals if rows[c] >= 10 or (rows[c] >= 2 and totals[c] >= total / 50)]
    return set(sorted(kept, key=lambda c: -totals[c])[:255])
