"""The boosting algorithms, each as its paper states it."""

import math
import sys
from dataclasses import dataclass

from oracle.impurity import TOLERANCE, Classes, OneVersusRest, Squares
from oracle.trees import Grower, Node

CHANCE = 1e-10


@dataclass
class Round:
    tree: Node
    error: float
    alpha: float
    normalizer: float


def normalized(weights):
    total = math.fsum(weights)
    return [max(w / total, 1e-250) for w in weights]


def normalized_table(weights):
    total = math.fsum(w for row in weights for w in row)
    return [[max(w / total, 1e-250) for w in row] for row in weights]


def count_distinct(X):
    return len({tuple("nan" if math.isnan(v) else v for v in x) for x in X})


def fit(
    X,
    y,
    weights=None,
    *,
    algorithm="samme",
    n_estimators=50,
    learning_rate=1.0,
    criterion="gini",
    loss="linear",
    **tree,
):
    """Returns the sorted classes and the rounds."""
    weights = weights or [1.0] * len(y)
    X, y, weights = zip(
        *[row for row in zip(X, y, weights, strict=True) if row[2] > 0], strict=True
    )
    grower = Grower(X, weights, **tree)
    classes = [] if algorithm == "r2" else sorted(set(y))
    labels = [classes.index(label) for label in y] if classes else y
    if algorithm == "r2":
        rounds = r2(grower, y, normalized(weights), learning_rate, loss)
    elif algorithm == "samme" or len(classes) == 1:
        rounds = samme(grower, labels, normalized(weights), learning_rate, criterion)
    elif algorithm == "logit":
        rounds = logit(grower, labels, weights, learning_rate)
    elif algorithm == "samme.r":
        rounds = samme_r(grower, labels, normalized(weights), learning_rate, criterion)
    else:
        rounds = real_or_gentle(grower, labels, weights, learning_rate, criterion, algorithm)
    return classes, [found for _, found in zip(range(n_estimators), rounds, strict=False)]


def samme(grower, y, w, rate, criterion):
    classes, first = max(y) + 1, w
    while True:
        tree = grower.grow(Classes(y, w, classes, criterion))
        for leaf in tree.leaves():
            floor = max(leaf.sums) - TOLERANCE * sum(leaf.sums)
            leaf.value = next(k for k, s in enumerate(leaf.sums) if s >= floor)
        wrong = [tree.leaf_of(x).value != label for x, label in zip(grower.X, y, strict=True)]
        error = math.fsum(weight for weight, bad in zip(w, wrong, strict=True) if bad)
        if error == 0:
            odds = (2 * count_distinct(grower.X) + 1) * (classes - 1)
            alpha = 0.5 if w is first else rate * math.log(odds) / 2
            yield Round(tree, 0.0, alpha, math.exp(-alpha))
            return
        if error >= 1 - 1 / classes - CHANCE:
            return
        alpha = rate * (math.log((1 - error) / error) + math.log(classes - 1)) / 2
        w = [
            weight * math.exp(alpha if bad else -alpha)
            for weight, bad in zip(w, wrong, strict=True)
        ]
        if error < 0.01:
            least = 1e-9 * math.fsum(w)
            w = [max(weight, least * start) for weight, start in zip(w, first, strict=True)]
        yield Round(tree, error, alpha, math.fsum(w))
        w = normalized(w)


class Steps:
    """A real-valued learner's weight: the learning rate, or a deciding one for a perfect first."""

    def __init__(self, rate):
        self.rate, self.first, self.finished = rate, True, False

    def alpha(self, tree, error):
        ranked = [
            sorted(v if len(v) > 1 else [0, *v]) for v in (leaf.value for leaf in tree.leaves())
        ]
        narrowest = min(v[-1] - v[-2] for v in ranked)
        self.finished = error == 0 and narrowest > 1e-6
        alpha = 0.5 / narrowest if self.finished and self.first else self.rate
        self.first = False
        return alpha


def signs(label, classes):
    return [1 if label == k else -1 for k in (range(classes) if classes > 2 else [1])]


def sign_error(tree, X, targets, w):
    return math.fsum(
        weight
        for x, ys, ws in zip(X, targets, w, strict=True)
        for value, y, weight in zip(tree.leaf_of(x).value, ys, ws, strict=True)
        if (value > 0) != (y > 0)
    )


def real_or_gentle(grower, y, first, rate, criterion, algorithm):
    classes, steps = max(y) + 1, Steps(rate)
    targets = [signs(label, classes) for label in y]
    w = [
        [weight / (1 if s > 0 else classes - 1) for s in own]
        for weight, own in zip(first, targets, strict=True)
    ]
    smoothing = 0.5 / (count_distinct(grower.X) * len(targets[0]))
    while not steps.finished:
        w = normalized_table(w)
        two = Classes(y, [own[0] for own in w], 2, criterion)
        tree = grower.grow(two if classes == 2 else OneVersusRest(y, w, criterion))
        for leaf in tree.leaves():
            leaf.value = [
                math.log((b + smoothing) / (a + smoothing)) / 2
                if algorithm == "real"
                else (b - a) / (b + a)
                for a, b in zip(leaf.sums[::2], leaf.sums[1::2], strict=True)
            ]
        error = sign_error(tree, grower.X, targets, w)
        if error >= 0.5 - CHANCE:
            return
        alpha = steps.alpha(tree, error)
        w = [
            [
                weight * math.exp(-alpha * s * h)
                for weight, s, h in zip(ws, own, tree.leaf_of(x).value, strict=True)
            ]
            for x, ws, own in zip(grower.X, w, targets, strict=True)
        ]
        yield Round(tree, error, alpha, math.fsum(map(math.fsum, w)))


def samme_r(grower, y, w, rate, criterion):
    classes, steps = max(y) + 1, Steps(rate)
    while not steps.finished:
        tree = grower.grow(Classes(y, w, classes, criterion))
        for leaf in tree.leaves():
            leaf.logs = [
                math.log(max(s / sum(leaf.sums), sys.float_info.epsilon)) for s in leaf.sums
            ]
            centred = [(log - sum(leaf.logs) / classes) / 2 for log in leaf.logs]
            leaf.value = centred if classes > 2 else [2 * centred[1]]
        logs = [tree.leaf_of(x).logs for x in grower.X]
        rows = list(zip(w, y, logs, strict=True))
        error = math.fsum(weight for weight, label, own in rows if own.index(max(own)) != label)
        if error >= 1 - 1 / classes - CHANCE:
            return
        alpha = steps.alpha(tree, error)
        w = [
            weight
            * math.exp(
                -alpha
                * (classes - 1)
                / classes
                * sum(log * (1 if k == label else -1 / (classes - 1)) for k, log in enumerate(own))
            )
            for weight, label, own in rows
        ]
        yield Round(tree, error, alpha, math.fsum(w))
        w = normalized(w)


def softmax(scores):
    doubled = [2 * s for s in (scores if len(scores) > 1 else [0.0, *scores])]
    powers = [math.exp(s - max(doubled)) for s in doubled]
    return [power / sum(powers) for power in powers]


def logit(grower, y, first, rate):
    classes, steps, limit = max(y) + 1, Steps(rate), 4
    targets = [signs(label, classes) for label in y]
    scores = [[0.0] * len(own) for own in targets]

    def log_loss():
        return math.fsum(
            -w * math.log(softmax(s)[label]) for w, s, label in zip(first, scores, y, strict=True)
        )

    while not steps.finished:
        z, w = [], []
        for weight, own, score in zip(first, targets, scores, strict=True):
            p = softmax(score)[-len(own) :]
            z.append(
                [s * min(limit, 1 / (q if s > 0 else 1 - q)) for s, q in zip(own, p, strict=True)]
            )
            w.append([weight * ((s > 0) - q) / r for s, q, r in zip(own, p, z[-1], strict=True)])
        w = normalized_table(w)
        tree = grower.grow(Squares(z, w, resolution=1e-9))
        for leaf in tree.leaves():
            means = [wz / total for total, wz in zip(leaf.sums[::2], leaf.sums[1::2], strict=True)]
            centred = [(m - sum(means) / classes) * (classes - 1) / classes for m in means]
            leaf.value = [m / 2 for m in (centred if classes > 2 else means)]
        if all(abs(v) <= CHANCE for leaf in tree.leaves() for v in leaf.value):
            return
        error = sign_error(tree, grower.X, targets, w)
        alpha, before = steps.alpha(tree, error), log_loss()
        scores = [
            [s + alpha * h for s, h in zip(own, tree.leaf_of(x).value, strict=True)]
            for x, own in zip(grower.X, scores, strict=True)
        ]
        yield Round(tree, error, alpha, log_loss() / before)


def r2(grower, y, w, rate, loss):
    shape = {
        "linear": lambda r: r,
        "square": lambda r: r * r,
        "exponential": lambda r: 1 - math.exp(-r),
    }
    counted = [weight > 1e-12 * max(w) for weight in w]
    largest_alpha, centre = 0.0, sorted(y)[len(y) // 2]
    while True:
        tree = grower.grow(Squares([[t - centre] for t in y], [[weight] for weight in w]))
        for leaf in tree.leaves():
            own = {y[row] for row in leaf.rows}
            leaf.value = own.pop() if len(own) == 1 else centre + leaf.sums[1] / leaf.sums[0]
        residuals = [abs(tree.leaf_of(x).value - t) for x, t in zip(grower.X, y, strict=True)]
        largest = max(r for r, counts in zip(residuals, counted, strict=True) if counts)
        losses = [shape[loss](min(r / largest, 1)) if largest else 0.0 for r in residuals]
        error = math.fsum(weight * own for weight, own in zip(w, losses, strict=True))
        last = error == 0 or error >= 0.5 - CHANCE
        if last and error > 0 and largest_alpha > 0:
            return
        alpha = (2 * largest_alpha or 0.5) if last else rate * math.log((1 - error) / error) / 2
        w = [
            weight * math.exp(-2 * alpha * (1 - own)) for weight, own in zip(w, losses, strict=True)
        ]
        yield Round(tree, error, alpha, math.fsum(w))
        if last:
            return
        w, largest_alpha = normalized(w), max(largest_alpha, alpha)


def raw_score(classes, rounds, row):
    values = [(found.alpha, found.tree.leaf_of(row).value) for found in rounds]
    if not classes:
        return weighted_median(values)
    if not isinstance(values[0][1], list):
        votes = [math.fsum(a for a, vote in values if vote == k) for k in range(len(classes))]
        return [votes[1] - votes[0]] if len(classes) == 2 else votes
    return [math.fsum(a * v[k] for a, v in values) for k in range(len(values[0][1]))]


def weighted_median(weighted):
    half, reached = math.fsum(a for a, _ in weighted) * (0.5 - TOLERANCE), 0.0
    for alpha, value in sorted(weighted, key=lambda pair: pair[1]):
        reached += alpha
        if reached >= half:
            return value
    raise AssertionError


def best_prefix(rounds, X, y, weights):
    """How many rounds a regressor keeps."""

    def squared_error(count):
        return math.fsum(
            w * (raw_score([], rounds[:count], x) - t) ** 2
            for x, t, w in zip(X, y, weights, strict=True)
        )

    whole = squared_error(len(rounds))
    best, least, count = len(rounds), min(whole / 1.05, whole - squared_error(1) / 50), 1
    while count < len(rounds):
        if squared_error(count) < least * (1 - 1e-9):
            best, least = count, squared_error(count)
        count += max(1, count // 2)
    return best
