"""What a forest's trees must be like. Chance settles ties, so a tree is checked and not regrown."""

import math

from oracle.impurity import Classes, Squares
from oracle.trees import Grower


class Judge:
    """For a tree that was grown on these weights, with every feature on offer at each node."""

    def __init__(self, X, y, weights, classes, criterion="gini", **tree):
        self.X, self.y, self.weights, self.classes = X, y, weights, classes
        self.grower = Grower(X, weights, max_depth=None, **tree)
        self.grower.least_weight = 0
        self.grower.goal = self.goal = (
            Classes(y, weights, classes, criterion)
            if classes
            else Squares([[target] for target in y], [[weight] for weight in weights])
        )

    def best_gain(self, rows):
        """None if the rows cannot be split."""
        buds = self.grower.best_splits([self.grower.node(rows, 0)])
        return buds[0][0] if buds else None

    def gain(self, left, right):
        whole, *parts = (
            self.goal.impurity(self.grower.sums(own)) for own in (left + right, left, right)
        )
        return whole - sum(parts)

    def leaf_value(self, rows):
        """The classes' shares, or the mean target."""
        sums = self.grower.sums(rows)
        return [part / math.fsum(sums) for part in sums] if self.classes else [sums[1] / sums[0]]


def mean(predictions):
    """Of one list of numbers per tree; NaN if there are no trees."""
    return [math.fsum(column) / len(predictions) for column in zip(*predictions, strict=True)] or [
        math.nan
    ]
