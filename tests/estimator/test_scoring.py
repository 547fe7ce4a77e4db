"""`score` and `staged_score` give scikit-learn's metrics."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import accuracy_score, r2_score

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from support import smooth

each_weighting = pytest.mark.parametrize("weights", [None, np.arange(300) % 4])
each_container = pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.Series])


@each_weighting
@each_container
@pytest.mark.parametrize("names", [[7, -1, 3, 0], ["b", "a", "dd", "c"], [2.0, 1.0, 0.0, 5.0]])
def test_accuracy_counts_an_unknown_label_as_an_error(weights, form, names):
    X, codes = smooth(classes=4)
    y = np.array(names)[codes]
    boosted, forest = (
        kind(n_estimators=4).fit(X[codes > 0], form(y[codes > 0]))
        for kind in (AdaBoostClassifier, RandomForestClassifier)
    )
    for model in (boosted, forest):
        expected = accuracy_score(y, model.predict(X), sample_weight=weights)
        assert model.score(X, form(y), weights) == pytest.approx(expected, rel=1e-14)
    stages = [accuracy_score(y, each, sample_weight=weights) for each in boosted.staged_predict(X)]
    assert_allclose(list(boosted.staged_score(X, form(y), weights)), stages, rtol=1e-14)


@each_weighting
@each_container
def test_r_squared(weights, form):
    X, y = smooth(classes=0)
    y += 1e6
    boosted, forest = (
        kind(n_estimators=4).fit(X, y) for kind in (AdaBoostRegressor, RandomForestRegressor)
    )
    for model in (boosted, forest):
        expected = r2_score(y, model.predict(X), sample_weight=weights)
        assert model.score(X, form(y), weights) == pytest.approx(expected, rel=1e-12)
    stages = [r2_score(y, each, sample_weight=weights) for each in boosted.staged_predict(X)]
    assert_allclose(list(boosted.staged_score(X, form(y), weights)), stages, rtol=1e-12)


def test_r_squared_of_a_constant_follows_scikit_learn():
    model = AdaBoostRegressor().fit([[0], [1]], [2.0, 2.0])
    assert [model.score([[0], [1]], [y, y]) for y in (2.0, 3.0)] == [1, 0]
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(model.score([[0]], [2.0]))


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame])
def test_a_column_is_scored_without_a_warning(kind, form):
    X, y = smooth()
    model = kind(n_estimators=2).fit(X, y)
    assert model.score(X, form(y[:, None])) == model.score(X, y)


@pytest.mark.parametrize(
    ("fitted", "given", "message"),
    [
        ([0, 1], ["0", "1"], "has the label '0'.*another type, such as 0"),
        (["0", "1"], [0, 1], "has the label 0.*another type, such as '0'"),
        (["a", "b"], [b"a", b"b"], "another type"),
        ([0, 1], [0.5, 1], "continuous"),
        ([0, 1], [0, None], "missing value"),
        ([0, 1], [0], "inconsistent numbers of samples"),
    ],
)
def test_labels_that_cannot_match_are_refused_and_not_scored_as_errors(fitted, given, message):
    model = AdaBoostClassifier().fit([[0], [1]], fitted)
    for score in (model.score, lambda X, y: list(model.staged_score(X, y))):
        with pytest.raises(ValueError, match=message):
            score([[0], [1]], given)


def test_a_subclass_is_scored_by_its_own_predictions():
    class Contrary(AdaBoostClassifier):
        def __init__(self, rounds=3):
            super().__init__(n_estimators=rounds)
            self.rounds = rounds

        def predict(self, X):
            return 1 - super().predict(X)

    assert Contrary().fit([[0], [1]], [0, 1]).score([[0], [1]], [0, 1]) == 0


@pytest.mark.parametrize("unit", [2.0**-700, 2.0**1015])
def test_the_unit_of_targets_and_weights_leaves_the_score(unit):
    X, y = smooth(classes=0)
    weights = 1.0 + np.arange(300) % 4
    plain, scaled = (
        AdaBoostRegressor(n_estimators=3, random_state=0)
        .fit(X, y * scale)
        .score(X, y * scale, weights * scale)
        for scale in (1, unit)
    )
    assert scaled == pytest.approx(plain, rel=1e-12)
    model = AdaBoostClassifier(n_estimators=3).fit(X, y > 0)
    assert model.score(X, y > 0, weights * unit) == model.score(X, y > 0, weights)
