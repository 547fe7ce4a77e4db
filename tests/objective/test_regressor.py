"""AdaBoost.R2."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from adaboost_cpp import AdaBoostRegressor

from support import arrays_of, assert_identical, smooth


class OwnTree(DecisionTreeRegressor):
    """A subclass fits itself."""


@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e200, 0), (1, 2.0**40), (-3, -1e9)])
def test_the_unit_and_offset_of_the_target_do_not_matter(scale, shift, loss):
    X, y = smooth(classes=0)
    y = np.round(y * 1024)
    plain = AdaBoostRegressor(n_estimators=8, loss=loss, random_state=0).fit(X, y)
    moved = AdaBoostRegressor(n_estimators=8, loss=loss, random_state=0).fit(X, y * scale + shift)
    assert_array_equal(arrays_of(moved)["threshold"], arrays_of(plain)["threshold"])
    assert_allclose(moved.feature_importances_, plain.feature_importances_, atol=1e-6)
    assert_allclose((moved.predict(X) - shift) / scale, plain.predict(X), atol=1e-3)


def test_targets_may_span_the_whole_range_of_floats():
    X, y = np.arange(6.0)[:, None], np.repeat([-1.7e308, 0, 1.7e308], 2)
    assert_array_equal(AdaBoostRegressor(sampling=None).fit(X, y).predict(X), y)


def heavy_tail():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    return X, X[:, 0] + rng.lognormal(size=1000)


@pytest.mark.parametrize("learner", [None, OwnTree(max_depth=3), LinearRegression()])
def test_rounds_that_chase_outliers_are_cut_off(learner):
    X, y = heavy_tail()
    model = AdaBoostRegressor(learner, n_estimators=30, random_state=0).fit(X, y)
    assert model.stop_reason_ == "best_prefix"
    assert len(model) == len(model.estimator_weights_) == len(model.estimators_) < 30
    assert model.score(X, y) >= model.truncate(1).score(X, y)


def test_rounds_that_help_are_all_kept():
    X, y = smooth(classes=0)
    model = AdaBoostRegressor(n_estimators=20, random_state=0).fit(X, y)
    scores = list(model.staged_score(X, y))
    assert (model.stop_reason_, len(scores)) == ("n_estimators", 20)
    assert scores[0] + 0.1 < scores[-1] == model.score(X, y)


def test_only_a_bootstrap_depends_on_the_seed():
    X, y = smooth(classes=0)
    assert_identical(*(AdaBoostRegressor(sampling=None, random_state=k).fit(X, y) for k in (0, 1)))
    first, again, other = (AdaBoostRegressor(random_state=seed).fit(X, y) for seed in (0, 0, 1))
    assert_identical(first, again)
    assert_identical(AdaBoostRegressor().fit(X, y), AdaBoostRegressor().fit(X, y))
    assert first.estimator_errors_[0] != other.estimator_errors_[0]
    # A bootstrap draws about 1 - 1/e of the rows.
    assert first[0].tree_.n_node_samples[0] == pytest.approx(0.632 * len(y), rel=0.1)
    assert first.score(X, y) > 0.6


@pytest.mark.parametrize("y", [np.full(20, 0.1), np.arange(20.0) % 2])
def test_nothing_to_learn_gives_the_mean_and_no_importance(y):
    model = AdaBoostRegressor(sampling=None).fit(np.ones((20, 2)), y)
    assert_allclose(model.predict([[0, 5]]), y.mean())
    assert model.feature_importances_.tolist() == [0, 0]


@pytest.mark.parametrize("depth", [8, None])
def test_deep_trees_are_as_good_as_scikit_learns(depth):
    X, y = smooth(1300, classes=0)
    train, test = (X[:300], y[:300]), (X[300:], y[300:])
    tree = DecisionTreeRegressor(max_depth=depth)
    ours, theirs = (
        np.mean([make(tree, random_state=k).fit(*train).score(*test) for k in range(5)])
        for make in (AdaBoostRegressor, ensemble.AdaBoostRegressor)
    )
    assert ours > theirs - 0.02
