"""A regression tree under monotonic and interaction constraints, and its pruning."""

import math

from oracle.impurity import Squares
from oracle.trees import Grower

EVERYTHING = (-math.inf, math.inf)


def clip(value, limits):
    return min(max(value, limits[0]), limits[1])


def divide(limits, direction, left_mean, right_mean):
    """The limits of a node's two children."""
    if not direction:
        return limits, limits
    middle = (clip(left_mean, limits) + clip(right_mean, limits)) / 2
    return ((limits[0], middle), (middle, limits[1]))[::direction]


class Steps(Squares):
    """With sums H and G, a leaf of value v within the limits costs (H + l2) v² - 2 G v."""

    limits = EVERYTHING

    def __init__(self, responses, hessians, l2=0.0):
        super().__init__([[z] for z in responses], [[h] for h in hessians], 1e-14)
        self.l2 = l2

    def mean(self, sums):
        return sums[1] / (sums[0] + self.l2)

    def impurity(self, sums):
        value = clip(self.mean(sums), self.limits)
        return (sums[0] + self.l2) * value**2 - 2 * sums[1] * value

    def gains(self, sides):
        return [self.gain(left, right) for left, right in sides]


class ConstrainedGrower(Grower):
    """With `needs_gain`, a split that gains nothing is not made."""

    def __init__(
        self, X, weights, *, monotonic_cst=None, interaction_cst=None, min_impurity_decrease=0,
        ccp_alpha=0, needs_gain=False, **shape,
    ):  # fmt: skip
        super().__init__(X, weights, **shape)
        self.directions = monotonic_cst or [0] * len(X[0])
        self.groups, self.needs_gain = interaction_cst, needs_gain
        self.least_gain, self.leaf_price = min_impurity_decrease, ccp_alpha

    def grow(self, goal):
        self.root = None
        super().grow(goal)
        goal.limits = EVERYTHING
        if self.leaf_price:
            prune(self.root, self.leaf_price * self.root.sums[0])
        return self.root

    def paths(self, mean_of):
        """Each node, with its limits and the features above it."""
        stack = [(self.root, EVERYTHING, frozenset())]
        while stack:
            yield (own := stack.pop())
            node, limits, used = own
            if node.children:
                feature = node.split.feature
                sides = divide(limits, self.directions[feature], *map(mean_of, node.children))
                stack += zip(node.children, sides, [used | {feature}] * 2, strict=True)

    def best_splits(self, nodes):
        self.root = self.root or nodes[0]
        paths = {id(node): rest for node, *rest in self.paths(lambda own: self.goal.mean(own.sums))}
        found = []
        for node in nodes:
            self.goal.limits, self.used = paths[id(node)]
            for gain, _, split in super().best_splits([node]):
                if gain >= self.least_gain * self.root.sums[0] and (gain or not self.needs_gain):
                    node.gain = gain
                    found.append((gain, node, split))
        return found

    def may_meet(self, features):
        if not isinstance(self.groups, list):
            return len(features) <= {"pairwise": 2, "no_interactions": 1}.get(self.groups, math.inf)
        others = set(range(len(self.directions))).difference(*self.groups)
        return any(features <= set(group) for group in [*self.groups, others])

    def thresholds(self, node, k):
        for option in super().thresholds(node, k) if self.may_meet(self.used | {k}) else ():
            left, right = (clip(self.goal.mean(sums), self.goal.limits) for sums in option[2:])
            at_one_limit = left == right and left in self.goal.limits
            harmful = self.goal.l2 > 0 and self.goal.gain(*option[2:]) < 0
            if (right - left) * self.directions[k] >= 0 and not at_one_limit and not harmful:
                yield option

    def clip_leaves(self):
        """A loss gives its leaves other values than the means that chose the splits."""

        def mean_of(node):
            return sum(leaf.value * leaf.sums[0] for leaf in node.leaves()) / node.sums[0]

        for node, limits, _ in list(self.paths(mean_of)):
            if not node.children:
                node.value = clip(node.value, limits)


def prune(root, leaf_price):
    """Breiman's method: cut the weakest link for as long as it is not worth its leaves."""

    def gain_per_leaf(node):
        gains = [below.gain for below in node.walk() if below.children]
        return sum(gains) / len(gains)

    while root.children:
        weakest = min((node for node in root.walk() if node.children), key=gain_per_leaf)
        if gain_per_leaf(weakest) > leaf_price:
            return
        weakest.children = []
