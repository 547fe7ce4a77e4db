"""A real gain, however small, beats none."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, RandomForestRegressor

from support import assert_agrees_with_oracle, assert_identical, smooth


def stray_label(rows, classes):
    X = np.random.default_rng(0).random((rows, 2))
    y = np.digitize(X[:, 0], [0.9, 0.95][: classes - 1])
    X[7 : 6 + classes], y[7 : 6 + classes] = (
        [[0.45, 0.45], [0.3, 0.6]][: classes - 1],
        [1, 2][: classes - 1],
    )
    return X, y


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weight", [1, 1e-6, 1e-18])
def test_a_stray_label_is_isolated_in_a_few_splits(criterion, classes, weight):
    X, y = stray_label(5000, classes)
    model = AdaBoostClassifier(n_estimators=1, max_depth=None, criterion=criterion)
    model.fit(X, y, np.where(y > 0, weight, 1))
    assert model[0].tree_.max_depth < 10
    assert model.score(X, y) == 1


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("classes", [2, 3, 9])
def test_light_classes_get_the_oracles_splits_in_every_form_of_table(criterion, classes):
    X, y = smooth(600, 3, classes)
    weights = np.where(y > 0, 1e-10, 1)
    options = {"n_estimators": 1, "max_depth": 3, "criterion": criterion}
    model = assert_agrees_with_oracle(X, y, weights, **options)
    assert_identical(model, AdaBoostClassifier(**options).fit(sparse.csr_matrix(X), y, weights))


def test_a_slight_lean_beats_a_perfect_balance():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    weights = [1 + 1e-7, 1 + 1e-7, 1, 1]
    model = AdaBoostClassifier(n_estimators=1, max_depth=2).fit(X, [0, 1, 1, 0], weights)
    assert model[0].tree_.feature[0] == 1


@pytest.mark.parametrize("target", [1e9, 1e13])
def test_a_huge_target_of_tiny_weight_is_as_good_as_left_out(target):
    X, y = smooth(500, 3, 0)
    weights = np.append(1e-60, np.ones(499))
    y[0] = target
    model, without = (AdaBoostRegressor(n_estimators=10, sampling=None) for _ in range(2))
    scores = (
        model.fit(X, y, weights).score(X[1:], y[1:]),
        without.fit(X[1:], y[1:]).score(X[1:], y[1:]),
    )
    assert scores[0] == pytest.approx(scores[1], abs=1e-9)


@pytest.mark.parametrize("splitter", ["exact", "hist"])
@pytest.mark.parametrize("target", [1e9, 1e30, 1e90])
def test_rows_beside_a_huge_target_are_fitted_in_full(splitter, target):
    X, y = smooth(200, 3, 0)
    y[0] = target
    forest = RandomForestRegressor(1, bootstrap=False, splitter=splitter).fit(X, y)
    assert_allclose(forest.predict(X), y)
    assert forest[0].tree_.max_depth < 25


def test_logitboost_leaves_are_exact_for_a_class_of_little_weight():
    X, y = smooth(300, 3, 6)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    weighted, repeated = (
        AdaBoostClassifier(algorithm="logit", n_estimators=200, max_depth=3).fit(*data)
        for data in ((X, y, counts), (X.repeat(counts, 0), y.repeat(counts)))
    )
    assert_allclose(weighted.raw_score(X + 0.1), repeated.raw_score(X + 0.1), atol=1e-6)
