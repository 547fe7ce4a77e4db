"""Gradient boosting as Friedman (2001) gives it, and with Newton trees (Chen and Guestrin 2016)."""

import numpy as np

from oracle import losses
from oracle.constraints import ConstrainedGrower, Steps


def fit(
    X, y, weights=None, *, loss, n_estimators, learning_rate=0.1, criterion="squared_error",
    l2_regularization=0.0, alpha=0.9, tweedie_power=1.5, max_depth=3, **tree,
):  # fmt: skip
    """Returns the base score, the trees, and the training loss after each round."""
    if weights is not None:
        X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    function, newton = losses.by_name(loss, y, alpha, tweedie_power), criterion == "newton"
    base = np.array(function.start(y, weights))
    weights = np.ones(len(y)) if weights is None else weights
    grower = ConstrainedGrower(
        X.tolist(), weights.tolist(), max_depth=max_depth, needs_gain=newton, **tree
    )
    limit = 10 if newton and loss == "log_loss" else np.inf
    scores, trees, history = np.tile(base, (len(y), 1)), [], []
    for _ in range(n_estimators):
        function.adapt(y, scores, weights)
        residuals, hessians = function.residuals(y, scores), function.hessians(y, scores)
        for k, (residual, hessian) in enumerate(zip(residuals.T, hessians.T, strict=True)):
            curvature = hessian if newton else 1
            goal = Steps(residual / curvature, weights * curvature, l2_regularization)
            trees.append(grower.grow(goal))
            for leaf in trees[-1].leaves():
                rows, own = leaf.rows, weights[leaf.rows]
                step = own @ residual[rows] / (own @ hessian[rows] + l2_regularization)
                value = function.leaf(step, y[rows] - scores[rows, k], own)
                leaf.value = np.clip(value, -limit, limit)
            grower.clip_leaves()
            for leaf in trees[-1].leaves():
                scores[leaf.rows, k] += learning_rate * leaf.value
        history.append(np.average(function.losses(y, scores), weights=weights))
    return base, trees, history
