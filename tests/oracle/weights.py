"""The rows' weights in closed form: from the scores so far, and not round by round."""

import math

from oracle.boosting import normalized


def from_scores(algorithm, scores, labels, first):
    """`scores` has a list per row: one score for two classes, or else one per class."""
    return normalized(
        [
            weight * factor(algorithm, own, label)
            for own, label, weight in zip(scores, labels, first, strict=True)
        ]
    )


def factor(algorithm, scores, label):
    two = len(scores) == 1
    if algorithm == "logit":
        odds = [math.exp(2 * score) for score in ([0, *scores] if two else scores)]
        misses = [abs((k == label) - own / sum(odds)) for k, own in enumerate(odds)]
        return sum(miss * max(1 - miss, 1 / 4) for miss in (misses[1:] if two else misses))
    if two:
        return math.exp(-scores[0] if label else scores[0])
    if algorithm in ("samme", "samme.r"):
        return math.exp(-2 * scores[label])
    others = sum(math.exp(score) for k, score in enumerate(scores) if k != label)
    return math.exp(-scores[label]) + others / (len(scores) - 1)


def from_residuals(residuals, alphas, first):
    """AdaBoost.R2 with the linear loss. `residuals` has a list per round."""
    exponents = [0.0] * len(first)
    for own, alpha in zip(residuals, alphas, strict=True):
        largest = max(abs(r) for r, weight in zip(own, first, strict=True) if weight > 0)
        exponents = [e + 2 * alpha * abs(r) / largest for e, r in zip(exponents, own, strict=True)]
    return normalized([weight * math.exp(e) for weight, e in zip(first, exponents, strict=True)])
