"""A tree, grown by trying every split in turn."""

import copy
import math
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from oracle import edges
from oracle.edges import single_precision
from oracle.impurity import TOLERANCE


@dataclass
class Split:
    feature: int
    threshold: float = 0.0
    missing_left: bool = False
    categories: frozenset = frozenset()

    def goes_left(self, row):
        value = row[self.feature]
        if self.categories:
            return value in self.categories
        return self.missing_left if math.isnan(value) else value <= self.threshold


@dataclass
class Node:
    rows: list
    sums: list
    depth: int
    split: Split | None = None
    children: list = field(default_factory=list)
    value: object = None

    def leaf_of(self, row):
        node = self
        while node.children:
            node = node.children[0 if node.split.goes_left(row) else 1]
        return node

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self):
        return [node for node in self.walk() if not node.children]


def add(a, b):
    return [x + y for x, y in zip(a, b, strict=True)]


def place_in_ties(feature, tree, depth):
    """The lowest feature wins a tie, but from depth 3 on, the lowest of a hash."""
    for _ in range(3 if depth >= 3 else 0):
        feature = (feature + 1000 * tree + depth) * 0x9E3779B1 % 2**32
        feature ^= feature >> 15
    return feature


def first_best(goal, node, options):
    """The first split that ties with the best, and its gain; 0 if that is no more than rounding."""
    gains = goal.gains([sides for _, sides in options])
    best = max(0, *gains)
    floor = best - goal.tolerance(node.rows, node.sums, best)
    gain, (split, _) = next(pair for pair in zip(gains, options, strict=True) if pair[0] >= floor)
    return (gain if gain > goal.noise(node.rows, node.sums) else 0), split


class Grower:
    def __init__(
        self, X, weights, *, splitter="exact", max_bins=255, grid_steps=10, max_depth=1,
        max_leaf_nodes=None, min_samples_leaf=1, min_weight_fraction_leaf=0,
        categorical_features=(),
    ):  # fmt: skip
        self.X, self.splitter, self.least = X, splitter, min_samples_leaf
        self.first_weights, self.number = weights, -1
        self.max_depth, self.max_leaves = max_depth or math.inf, max_leaf_nodes or math.inf
        self.least_share = min_weight_fraction_leaf
        columns = list(zip(*X, strict=True))
        self.categories = {
            k: edges.frequent_categories(columns[k], weights) for k in categorical_features
        }
        if splitter == "hist":
            self.edges = [edges.quantile_edges(column, weights, max_bins) for column in columns]
        if splitter == "grid":
            self.edges = [edges.grid_edges(column, grid_steps) for column in columns]

    def grow(self, goal):
        self.goal = goal
        self.number += 1
        root = self.node(list(range(len(self.X))), 0)
        self.least_weight = self.least_share * goal.weight(root.sums)
        pending = self.best_splits([root])
        while pending and len(root.leaves()) < self.max_leaves:
            top = max(pending, key=lambda entry: entry[0])
            floor = top[0] - goal.tolerance(top[1].rows, top[1].sums, top[0])
            _, node, split = pending.pop(
                next(k for k, entry in enumerate(pending) if entry[0] >= floor)
            )
            node.split = split
            for side in (True, False):
                rows = [row for row in node.rows if split.goes_left(self.X[row]) == side]
                node.children.append(self.node(rows, node.depth + 1))
            pending += self.best_splits(node.children)
        return root

    def sums(self, rows):
        amounts = self.goal.amounts
        return [math.fsum(amounts[row][k] for row in rows) for k in range(len(amounts[0]))]

    def node(self, rows, depth):
        return Node(rows, self.sums(rows), depth)

    def best_splits(self, nodes):
        found = []
        for node in nodes:
            if node.depth >= self.max_depth or self.goal.is_pure(node.rows):
                continue
            lightest = self.least_weight - TOLERANCE * self.goal.weight(node.sums)
            options = [
                (split, (left, right))
                for k in self.features_in_order(node.depth)
                for split, count, left, right in (
                    self.subsets(node, k) if k in self.categories else self.thresholds(node, k)
                )
                if self.least <= count <= len(node.rows) - self.least
                and min(self.goal.weight(left), self.goal.weight(right)) >= lightest
            ]
            if not options:
                continue
            gain, split = first_best(self.goal, node, options)
            last_level = node.depth + 1 == self.max_depth
            if gain == 0 and self.goal.criterion == "error" and not last_level:
                gini = copy.copy(self.goal)
                gini.criterion = "gini"
                split = first_best(gini, node, options)[1]
            if not (self.splitter == "grid" and last_level and gain == 0):
                found.append((gain, node, self.with_missing_side(split, node)))
        return found

    def features_in_order(self, depth):
        return sorted(range(len(self.X[0])), key=lambda k: place_in_ties(k, self.number, depth))

    def with_missing_side(self, split, node):
        """A missing value that the node never saw goes with most of the first weights."""
        if split.missing_left is not None:
            return split
        sides = [0.0, 0.0]
        for row in node.rows:
            sides[bool(split.goes_left(self.X[row]))] += self.first_weights[row]
        lead = sides[1] - sides[0] if abs(sides[1] - sides[0]) > TOLERANCE * sum(sides) else 0
        if not split.categories:
            return Split(split.feature, split.threshold, lead >= 0)
        others = frozenset(self.X[row][split.feature] for row in node.rows) - split.categories
        return Split(split.feature, categories=others if lead > 0 else split.categories)

    def thresholds(self, node, k):
        missing = [row for row in node.rows if math.isnan(self.X[row][k])]
        rows = sorted(set(node.rows) - set(missing), key=lambda row: self.X[row][k])
        values = [self.X[row][k] for row in rows]
        amounts, nothing, gap = (
            [self.goal.amounts[r] for r in rows],
            self.sums([]),
            self.sums(missing),
        )
        below = list(accumulate(amounts, add, initial=nothing))
        above = list(accumulate(reversed(amounts), add, initial=nothing))[::-1]
        for threshold in edges.exact_edges(values) if self.splitter == "exact" else self.edges[k]:
            count = bisect_right(values, threshold)
            if count in (0, len(rows)):
                continue
            left, right = below[count], above[count]
            if not missing:
                yield Split(k, threshold, None), count, left, right
            else:
                yield Split(k, threshold, False), count, left, add(right, gap)
                yield Split(k, threshold, True), count + len(missing), add(left, gap), right
        if missing and rows:
            yield Split(k, math.inf, False), len(rows), below[-1], gap

    def subsets(self, node, k):
        unknown, groups = -1, {}
        for row in node.rows:
            value = self.X[row][k]
            groups.setdefault(value if value in self.categories[k] else unknown, []).append(row)
        for keys in self.goal.orderings([self.sums(rows) for rows in groups.values()]):
            order = [c for _, c in sorted(zip(map(single_precision, keys), groups, strict=True))]
            for cut in range(1, len(order)):
                sides = [order[:cut], order[cut:]]
                rows = [[row for c in side for row in groups[c]] for side in sides]
                sums = [self.sums(own) for own in rows]
                # Missing and unseen values go right.
                named = frozenset(sides[unknown in sides[0]])
                split = Split(k, 0.0, False if unknown in groups else None, named)
                yield split, len(rows[0]), *sums
