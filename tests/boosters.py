"""A gradient booster and a table for each loss."""

import numpy as np
import pytest

from adaboost_cpp import GradientBoostingClassifier, GradientBoostingRegressor, _core

from oracle import gradient_boosting
from support import assert_same_tree, messy, smooth

# A loss that joins the core's registry is tested without being listed here.
LOSSES = ["multinomial", *_core.gradient_losses()]
each_loss = pytest.mark.parametrize("loss", LOSSES)
LOG_LINK = ("poisson", "gamma", "tweedie")


def classes_for(loss):
    return 3 if loss == "multinomial" else 2 * (_core.gradient_losses()[loss][0] != "regression")


def booster(loss, **parameters):
    kind = GradientBoostingClassifier if classes_for(loss) else GradientBoostingRegressor
    return kind(**{"n_estimators": 8, "loss": loss.replace("multinomial", "log_loss")} | parameters)


def target_for(loss, y):
    if loss not in LOG_LINK:
        return y
    return 37 * np.exp(y / 2) * (1 if loss == "gamma" else y > -1)


def table_for(loss, rows=300, seed=0):
    """X, y, and weights that leave no ties between splits."""
    X, y = smooth(rows, 5, classes_for(loss), seed)
    return X, target_for(loss, y), np.random.default_rng(seed).uniform(0.5, 2, rows)


def messy_table_for(loss, rows=80, seed=0):
    X, y, weights = messy(rows, classes_for(loss), seed, missing=True)
    return X, target_for(loss, y), weights


def assert_agrees_with_oracle(loss, X, y, weights, **parameters):
    parameters = {"n_estimators": 3, "learning_rate": 0.4} | parameters
    model = booster(loss, **parameters).fit(X, y, weights)
    base, trees, history = gradient_boosting.fit(X, y, weights, loss=model.loss, **parameters)
    np.testing.assert_allclose(model.model_._rounds["base_score"], base, atol=1e-12)
    for view, tree in zip(model.estimators_.flat, trees, strict=True):
        assert_same_tree(view, tree)
    np.testing.assert_allclose(model.history_["train_loss"], history, rtol=1e-9)
    return model
