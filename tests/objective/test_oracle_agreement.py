"""Round by round, the core finds what the oracle finds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle import boosting
from support import ALGORITHMS, SPLITTERS, assert_agrees_with_oracle, estimator_for, messy, smooth

each_criterion = pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
each_splitter = pytest.mark.parametrize("splitter", SPLITTERS)
two_and_many = pytest.mark.parametrize("classes", [2, 4])


@each_criterion
@each_splitter
@two_and_many
def test_stumps_on_ties_and_zero_weights(criterion, splitter, classes):
    X, y, weights = messy(150, classes)
    assert_agrees_with_oracle(
        X, y, weights, n_estimators=25, criterion=criterion, splitter=splitter, max_bins=16
    )


@each_criterion
@two_and_many
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_stumps_with_many_rows_to_a_bin(criterion, classes, dtype):
    X, y = smooth(9000, 2, classes)
    assert_agrees_with_oracle(X.astype(dtype), y, n_estimators=6, criterion=criterion)


def test_stumps_once_the_gains_have_flattened():
    assert_agrees_with_oracle(*smooth(1200, 3), n_estimators=150)


@pytest.mark.parametrize("bins", [2, 7, 255])
def test_quantile_bins_on_skewed_columns(bins):
    X, y, weights = messy(1500)
    assert_agrees_with_oracle(X, y, weights, n_estimators=8, splitter="hist", max_bins=bins)


@each_splitter
@pytest.mark.parametrize("distinct", [20, 21, 3000])
def test_values_in_tight_clusters_far_apart(splitter, distinct):
    rng = np.random.default_rng(distinct)
    steps = rng.integers(distinct, size=(3000, 2))
    X = steps + 1e12 * (steps > distinct / 3)
    y = rng.random(3000) < 0.5 + 0.4 * np.sin(9 * steps.sum(axis=1) / distinct)
    assert_agrees_with_oracle(X, y, n_estimators=8, splitter=splitter, max_bins=20)


@pytest.mark.parametrize("criterion", ["gini", "error"])
def test_5000_rounds_on_separable_data(criterion):
    X = np.random.default_rng(3).normal(size=(60, 2))
    model = assert_agrees_with_oracle(X, X.sum(axis=1) > 0, n_estimators=5000, criterion=criterion)
    assert model.n_estimators_ == 5000


@pytest.mark.parametrize("rate", [0.05, 1.5])
def test_learning_rate(rate):
    assert_agrees_with_oracle(*smooth(200), n_estimators=40, learning_rate=rate)


def test_nearly_perfect_trees_leave_every_row_a_trace_of_weight():
    X, y = smooth(300, 4, 6)
    weights = np.random.default_rng(0).uniform(1, 2, size=len(y))
    model = assert_agrees_with_oracle(X, y, weights, n_estimators=30, max_depth=11)
    shares = model.row_weights(X, y, sample_weight=weights) / (weights / weights.sum())
    assert shares.min() == pytest.approx(1e-9, rel=1e-6, abs=0)


def test_weights_that_span_many_orders_of_magnitude():
    X, y = smooth(400)
    exponents = np.random.default_rng(0).uniform(-1, 0, size=len(y))
    assert_agrees_with_oracle(X, y, 1e12**exponents, n_estimators=15, max_depth=3)
    assert_agrees_with_oracle(X, y, 1e40**exponents, n_estimators=15)


def test_rows_too_light_to_move_a_split_change_no_error():
    """A row under 2^-52 of its class's weight in a node may fall on either side of a split."""
    X, y = smooth(400)
    weights = 10 ** np.random.default_rng(0).uniform(-40, 0, size=len(y))
    _, rounds = boosting.fit(X.tolist(), y.tolist(), weights.tolist(), n_estimators=15, max_depth=3)
    model = estimator_for("samme", n_estimators=15, max_depth=3).fit(X, y, weights)
    np.testing.assert_allclose(model.estimator_errors_, [r.error for r in rounds], rtol=1e-9)


@each_splitter
@two_and_many
@pytest.mark.parametrize(
    "shape",
    [
        {"max_depth": 4},
        {"max_depth": None},
        {"max_depth": None, "max_leaf_nodes": 9},
        {"max_depth": 5, "min_samples_leaf": 7, "criterion": "entropy"},
        {"max_depth": 3, "criterion": "error"},
    ],
    ids=str,
)
def test_trees(splitter, classes, shape):
    assert_agrees_with_oracle(
        *messy(400, classes, seed=1), n_estimators=5, splitter=splitter, max_bins=32, **shape
    )


@pytest.mark.parametrize(
    ("algorithm", "classes"), [("samme", 2), ("samme", 3), ("gentle", 3), ("logit", 2), ("r2", 0)]
)
def test_trees_with_many_rows_to_a_bin(algorithm, classes):
    X, y = smooth(5000, 3, classes)
    X[::9, 0] = np.nan
    assert_agrees_with_oracle(
        X, y, None, algorithm, n_estimators=2, max_depth=6, min_samples_leaf=3
    )


@each_splitter
@two_and_many
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("depth", [1, 3])
def test_each_algorithm_with_missing_values_and_categories(algorithm, splitter, classes, depth):
    assert_agrees_with_oracle(
        *messy(250, classes, seed=2, missing=True), algorithm, n_estimators=6, learning_rate=0.5,
        max_depth=depth, splitter=splitter, max_bins=20, categorical_features=[2, 7],
    )  # fmt: skip


@each_splitter
@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
@pytest.mark.parametrize("missing", [False, True])
def test_r2(splitter, loss, missing):
    X, y, weights = messy(300, 0, seed=3, missing=missing)
    assert_agrees_with_oracle(
        X,
        y,
        weights,
        "r2",
        n_estimators=10,
        loss=loss,
        splitter=splitter,
        max_bins=20,
        categorical_features=[2],
    )


def test_r2_with_an_outlier_and_a_leaf_budget():
    X, y = smooth(500, 3, 0)
    y[0] = 1e7
    assert_agrees_with_oracle(X, y, None, "r2", n_estimators=3, max_depth=None, max_leaf_nodes=12)


EXTREMES = [
    *[0.0, -0.0, 5e-324, -5e-324, 1e-320, 1.0, np.nextafter(1.0, 2), np.nextafter(1.0, 0), 2.0],
    *[1.7e9, 1.7e9 + 1, 1.7976931348623157e308, -1.7976931348623157e308, np.inf, -np.inf, np.nan],
]


@given(
    seed=st.integers(0, 2**31),
    rows=st.integers(2, 400),
    classes=st.integers(2, 4),
    depth=st.integers(1, 3),
    splitter=st.sampled_from(["exact", "hist"]),
    criterion=st.sampled_from(["gini", "entropy", "error"]),
    bins=st.sampled_from([4, 255]),
)
def test_extreme_values(seed, rows, classes, depth, splitter, criterion, bins):
    rng = np.random.default_rng(seed)
    X, y = rng.choice(EXTREMES, size=(rows, 3)), rng.integers(classes, size=rows)
    assert_agrees_with_oracle(
        X, y, n_estimators=4, max_depth=depth, splitter=splitter, criterion=criterion, max_bins=bins
    )


@given(
    seed=st.integers(0, 2**31),
    rows=st.integers(2, 40),
    classes=st.integers(2, 3),
    splitter=st.sampled_from(SPLITTERS),
    depth=st.integers(1, 3),
)
def test_small_tables_full_of_ties(seed, rows, classes, splitter, depth):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(4, size=(rows, 3)), rng.integers(classes, size=rows)
    weights = np.append(1.0, rng.integers(3, size=rows - 1))
    assert_agrees_with_oracle(
        X, y, weights, n_estimators=6, max_depth=depth, splitter=splitter, categorical_features=[1]
    )
