"""Nodes with many classes or sparse rows are sifted before the scan, which must change nothing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier

from oracle import boosting
from support import (
    SPLITTERS,
    assert_agrees_with_oracle,
    assert_identical,
    estimator_for,
    messy,
    smooth,
)


def mostly_zero(rows, features, classes, seed=0):
    """Values of both signs, some tied and some missing, in columns of very different lengths."""
    rng = np.random.default_rng(seed)
    X, y = smooth(rows, features, classes, seed)
    X[:, ::3] = np.round(X[:, ::3], 1)
    X[:, 1::4] = np.abs(X[:, 1::4])
    X[:, 2::5][rng.random(X[:, 2::5].shape) < 0.2] = np.nan
    return np.where(rng.random(X.shape) < np.geomspace(1, 0.01, features), X, 0), y


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("missing", [False, True])
@pytest.mark.parametrize("depth", [1, 7])
def test_thirty_classes_on_ties_and_zero_weights(splitter, missing, depth):
    assert_agrees_with_oracle(
        *messy(300, 30, seed=4, missing=missing), n_estimators=4, max_depth=depth,
        splitter=splitter, grid_steps=100,
    )  # fmt: skip


@pytest.mark.parametrize("depth", [1, 5])
def test_entropy(depth):
    X, y, weights = messy(250, 20, seed=5, missing=True)
    assert_agrees_with_oracle(X, y, weights, n_estimators=4, max_depth=depth, criterion="entropy")


@pytest.mark.parametrize("columns", [[2, 7], [2, 7, 0, 1, 6, 8]], ids=["alone", "with numbers"])
def test_each_of_many_classes_orders_the_categories(columns):
    X, y, weights = messy(300, 19, seed=6, missing=True)
    assert_agrees_with_oracle(
        X[:, columns], y, weights, n_estimators=4, max_depth=3, categorical_features=[0, 1]
    )


@pytest.mark.parametrize(("algorithm", "classes"), [("r2", 0), ("logit", 2), ("gentle", 2)])
def test_a_pair_of_channels_in_deep_sparse_trees(algorithm, classes):
    X, y = mostly_zero(400, 60, classes)
    parameters = {"n_estimators": 2, "max_depth": 7}
    dense = assert_agrees_with_oracle(X, y, None, algorithm, **parameters)
    assert_identical(dense, estimator_for(algorithm, **parameters).fit(sparse.csr_array(X), y))


@pytest.mark.parametrize("limit", [{"min_samples_leaf": 40}, {"min_weight_fraction_leaf": 0.15}])
def test_a_leafs_least_size(limit):
    X, y, _ = messy(300, 30, missing=True)
    assert_agrees_with_oracle(X, y, n_estimators=3, max_depth=2, **limit)


def test_every_threshold_ties_when_each_row_has_its_own_class():
    X, _ = smooth(120, 3)
    assert_agrees_with_oracle(X, np.arange(120), n_estimators=2, max_depth=3)


@given(seed=st.integers(0, 2**31), orders=st.sampled_from([3, 14, 60]), depth=st.integers(1, 3))
def test_weights_that_span_many_orders_of_magnitude(seed, orders, depth):
    X, y = smooth(100, 3, 25, seed)
    weights = 10 ** np.random.default_rng(seed).uniform(-orders, 0, size=len(y))
    if orders < 60 or depth == 1:
        assert_agrees_with_oracle(X, y, weights, n_estimators=2, max_depth=depth)
        return
    # A row under 2^-52 of its class's weight in a node may fall on either side of a split.
    shape = {"n_estimators": 1, "max_depth": depth}
    _, (first,) = boosting.fit(X.tolist(), y.tolist(), weights.tolist(), **shape)
    errors = AdaBoostClassifier(**shape).fit(X, y, weights).estimator_errors_
    assert errors[0] == pytest.approx(first.error, rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_sparse_rows_agree_with_the_oracle(splitter):
    X, y = mostly_zero(200, 25, 20)
    parameters = {"n_estimators": 4, "max_depth": 4, "splitter": splitter}
    dense = assert_agrees_with_oracle(X, y, **parameters)
    assert_identical(dense, AdaBoostClassifier(**parameters).fit(sparse.csr_array(X), y))


@pytest.mark.parametrize("classes", [2, 40])
@pytest.mark.parametrize(
    "estimator",
    [
        AdaBoostClassifier(n_estimators=10),
        AdaBoostClassifier(n_estimators=3, max_depth=12, min_samples_leaf=2),
        AdaBoostClassifier(n_estimators=3, max_depth=5, subsample=0.5, max_features=0.3),
        RandomForestClassifier(2),
    ],
    ids=["stumps", "deep", "drawn", "forest"],
)
def test_neither_sparse_rows_nor_threads_change_a_bit(estimator, classes):
    X, y = mostly_zero(3000, 200, classes)
    alone, shared = (clone(estimator).set_params(random_state=0, n_jobs=jobs) for jobs in (1, 3))
    assert_identical(alone.fit(X, y), shared.fit(sparse.csr_array(X), y))
