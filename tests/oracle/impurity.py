"""How good a split is. Each row has a list of amounts, and each side has their sums.

The best gains are worked out in 120 digits, so that a tiny one is still right.
"""

import math
from decimal import Context, Decimal, localcontext

TOLERANCE = 1e-12


def class_impurity(sums, criterion):
    total = sum(sums)
    if total == 0:
        return 0
    if criterion == "gini":
        return total - sum(s * s for s in sums) / total
    if criterion == "entropy":
        return -sum(s * _log(s / total) for s in sums if s > 0)
    return total - max(sums)


def _log(x):
    return x.ln() if isinstance(x, Decimal) else math.log(x)


def odds(part, rest):
    return part / rest if part < rest * 1e30 else 1e30


class Goal:
    def gains(self, sides):
        """For pairs of left and right sums. Floats rule out the splits far from the best."""
        rough = [self.gain(left, right) for left, right in sides]
        floor = (
            max(rough)
            - 1e-9 * abs(max(rough))
            - 1e-9 * self.size([a + b for a, b in zip(*sides[0], strict=True)])
        )
        with localcontext(Context(prec=120)):
            return [
                float(self.gain(*([Decimal(s) for s in side] for side in own))) if g >= floor else g
                for g, own in zip(rough, sides, strict=True)
            ]

    def gain(self, left, right):
        both = [a + b for a, b in zip(left, right, strict=True)]
        return self.impurity(both) - self.impurity(left) - self.impurity(right)


class Classes(Goal):
    """A row's weight is in the place of its class."""

    def __init__(self, labels, weights, classes, criterion):
        self.outcomes, self.criterion = labels, criterion
        self.amounts = [
            [w if k == label else 0.0 for k in range(classes)]
            for label, w in zip(labels, weights, strict=True)
        ]

    def is_pure(self, rows):
        return len({self.outcomes[row] for row in rows}) < 2

    def weight(self, sums):
        return sum(sums)

    size = weight

    def impurity(self, sums):
        return class_impurity(sums, self.criterion)

    def minority(self, sums):
        return sum(sorted(sums)[:-1])

    def noise(self, rows, sums):
        """The greatest gain that counts as none."""
        minority = self.minority(sums)
        return minority * (1e-18 * minority / sum(sums) if self.criterion == "gini" else TOLERANCE)

    def tolerance(self, rows, sums, best):
        return min(max(1e-6 * best, self.noise(rows, sums)), TOLERANCE * sum(sums))

    def orderings(self, groups):
        """For the sums of some categories, lists of keys to sort them by."""
        present = [k for k, column in enumerate(zip(*groups, strict=True)) if any(column)]
        return [
            [odds(sums[k], sum(sums[:k] + sums[k + 1 :])) for sums in groups]
            for k in (present[1:] if len(present) == 2 else present)
        ]


class OneVersusRest(Classes):
    """For each class, the weight against it and the weight for it."""

    def __init__(self, labels, weights, criterion):
        self.outcomes, self.criterion = labels, criterion
        self.amounts = [
            [part for k, w in enumerate(own) for part in ((0.0, w) if k == label else (w, 0.0))]
            for label, own in zip(labels, weights, strict=True)
        ]

    def impurity(self, sums):
        return sum(class_impurity(sums[k : k + 2], self.criterion) for k in range(0, len(sums), 2))

    def minority(self, sums):
        return sum(map(min, sums[::2], sums[1::2], strict=True))

    def orderings(self, groups):
        return [[odds(s[k + 1], s[k]) for s in groups] for k in range(0, len(groups[0]), 2)]


class Squares(Goal):
    """For each column of targets, w and w y. The constant sum of w y² is left out."""

    criterion = "squared_error"

    def __init__(self, targets, weights, resolution=0):
        self.targets, self.resolution = targets, resolution
        self.amounts = [
            [part for y, w in zip(ys, ws, strict=True) for part in (w, w * y)]
            for ys, ws in zip(targets, weights, strict=True)
        ]

    def is_pure(self, rows):
        columns = zip(*(self.targets[row] for row in rows), strict=True)
        return all(max(column) - min(column) <= self.resolution for column in columns)

    def weight(self, sums):
        return sum(sums[::2])

    def size(self, sums):
        return -self.impurity(sums)

    def impurity(self, sums):
        return -sum(wy * (wy / w) for w, wy in zip(sums[::2], sums[1::2], strict=True) if w > 0)

    def noise(self, rows, sums):
        spread = sum(
            abs(own[k + 1] - own[k] * sums[k + 1] / sums[k])
            for own in (self.amounts[row] for row in rows)
            for k in range(0, len(sums), 2)
        )
        return 1e-20 * spread**2 / self.weight(sums)

    def tolerance(self, rows, sums, best):
        return max(1e-10 * best, self.noise(rows, sums))

    def orderings(self, groups):
        found = []
        for k in range(0, len(groups[0]), 2):
            means = [sums[k + 1] / sums[k] for sums in groups]
            low, high = min(means), max(means)
            found.append([1 + (mean - low) / (high - low + 1e-300) for mean in means])
        return found
