"""Where thresholds lie, and where values that the fit never saw go."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from adaboost_cpp import AdaBoostClassifier, RandomForestRegressor

from support import ALGORITHMS, SPLITTERS, assert_agrees_with_oracle, estimator_for, smooth


@given(
    low=st.integers(-99_000, 99_000),
    gap=st.integers(1, 400),
    places=st.integers(-3, 8),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_a_decimal_at_the_midpoint_goes_where_scikit_learn_sends_it(low, gap, places, dtype):
    a, middle, b = (float(f"{low + k * gap}e{-places}") for k in range(3))
    X = np.array([[a], [b]], dtype=dtype)
    model = AdaBoostClassifier().fit(X, [0, 1])
    answers = [model.predict(np.array([[middle]], dtype=form))[0] for form in ("f4", "f8")]
    assert answers[0] == answers[1]
    if b - a > 1e-6:  # scikit-learn does not part closer values.
        assert answers[0] == DecisionTreeClassifier().fit(X, [0, 1]).predict([[middle]])[0]


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounded_rows_score_alike_in_both_precisions(splitter, dtype):
    X, y = smooth(3000)
    X = X.round(1)
    model = AdaBoostClassifier(max_depth=6, splitter=splitter).fit(X[:400].astype(dtype), y[:400])
    assert_array_equal(model.raw_score(X), model.raw_score(X.astype(np.float32)))


def test_plain_midpoints_stay_plain():
    forest = RandomForestRegressor(1, bootstrap=False).fit([[1], [4], [4.5]], [0, 5, 6])
    assert forest[0].tree_.threshold[[0, 2]].tolist() == [2.5, 4.25]


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "r2"])
@pytest.mark.parametrize("options", [{}, {"sampling": "bootstrap", "random_state": 0}], ids=str)
def test_a_gap_that_the_fit_never_saw_scores_as_the_median(algorithm, options):
    X, y = smooth(501, 3, 0)
    y = y if algorithm == "r2" else y > 2
    model = estimator_for(algorithm, max_depth=1, **options).fit(X, y).model_
    assert_array_equal(model.raw_score([[np.nan] * 3]), model.raw_score([np.median(X, axis=0)]))


@pytest.mark.parametrize("fillers", [[-9999], [0, 50], [-9999] * 30 + [1e6]])
@pytest.mark.parametrize("weighted", [False, True])
def test_filler_values_leave_the_bins_to_the_others(fillers, weighted):
    rng = np.random.default_rng(0)
    amount = np.where(
        rng.random(20_000) < 0.01, rng.uniform(1, 100, 20_000), rng.choice(fillers, 20_000)
    )
    X, y = amount[:, None], (amount < 100) & (amount > 0) & (amount // 10 % 2 == 0)
    weights = rng.uniform(1, 2, len(y)) if weighted else None
    model = assert_agrees_with_oracle(
        X, y, weights, n_estimators=1, max_depth=None, splitter="hist", max_bins=100
    )
    real = ~np.isin(amount, fillers)
    assert model.score(X[real], y[real]) > 0.9
