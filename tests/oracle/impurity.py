"""How good a node is. Each row has a list of amounts, and a node has their sums."""

import math

TOLERANCE = 1e-12


def class_impurity(sums, criterion):
    total = sum(sums)
    if total == 0:
        return 0.0
    if criterion == "gini":
        return total - sum(s * (s / total) for s in sums)
    if criterion == "entropy":
        return -sum(s * math.log(s / total) for s in sums if s > 0)
    return total - max(sums)


def odds(part, rest):
    return part / rest if part < rest * 1e30 else 1e30


class Classes:
    """A row's weight is in the place of its class."""

    def __init__(self, labels, weights, classes, criterion):
        self.outcomes, self.criterion = labels, criterion
        self.amounts = [
            [w if k == label else 0.0 for k in range(classes)]
            for label, w in zip(labels, weights, strict=True)
        ]

    def weight(self, sums):
        return sum(sums)

    def impurity(self, sums):
        return class_impurity(sums, self.criterion)

    def tolerance(self, rows, sums):
        return TOLERANCE * self.weight(sums)

    def orderings(self, node_sums):
        """Keys to sort categories by."""
        present = [k for k, s in enumerate(node_sums) if s > 0]
        return [
            lambda sums, k=k: odds(sums[k], sum(sums[:k] + sums[k + 1 :]))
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

    def orderings(self, node_sums):
        return [lambda sums, k=k: odds(sums[k + 1], sums[k]) for k in range(0, len(node_sums), 2)]


class Squares:
    """For each column of targets, w and w y. The constant sum of w y² is left out."""

    def __init__(self, targets, weights, outcomes, span=None):
        self.outcomes, self.span = outcomes, span
        self.amounts = [
            [part for y, w in zip(ys, ws, strict=True) for part in (w, w * y)]
            for ys, ws in zip(targets, weights, strict=True)
        ]

    def weight(self, sums):
        return sum(sums[::2])

    def impurity(self, sums):
        return -sum(wy * (wy / w) for w, wy in zip(sums[::2], sums[1::2], strict=True) if w > 0)

    def tolerance(self, rows, sums):
        own = [self.outcomes[row] for row in rows]
        return TOLERANCE * self.weight(sums) * (self.span or max(own) - min(own)) ** 2 / 2

    def orderings(self, node_sums):
        return [lambda sums, k=k: sums[k + 1] / sums[k] for k in range(0, len(node_sums), 2)]
